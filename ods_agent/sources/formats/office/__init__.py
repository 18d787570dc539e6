"""Documents, books and slides."""
