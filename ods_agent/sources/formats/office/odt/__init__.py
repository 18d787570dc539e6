"""ODT, read from its XML: the parsers at hand drop numbers and signs, and run comments into the text."""
