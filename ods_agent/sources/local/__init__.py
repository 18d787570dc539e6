"""The user's own files, and their index."""
