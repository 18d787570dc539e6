"""DOCX, read from its XML: the parsers at hand drop signs, numbers and form entries, and show hidden text."""
