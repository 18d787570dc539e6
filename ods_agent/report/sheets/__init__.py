"""Tables as CSV and XLSX, in which text is never anything but text."""
