"""A finished run in forms that can be sent to someone: one HTML page, Markdown or JSON."""
