"""One file a language. `english.py` says what a file may hold; CODE is all that it must."""
