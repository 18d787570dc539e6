"""A report as a document on pages: a Word file or a PDF."""
