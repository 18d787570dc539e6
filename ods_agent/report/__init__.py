"""The two writers, and a report as Markdown or as an HTML page."""
