"""Documents, books and slides, which two native libraries parse."""
