"""Spreadsheets and CSV: first grids of text, then the tables in them."""
