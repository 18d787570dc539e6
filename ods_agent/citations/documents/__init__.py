"""A report in a Word file, a PDF or a web page, as Markdown that keeps its citations.

The readers of sources give plain text. These keep what a check needs beside it: links, raised marks and footnotes.
Each gives HTML, and `markdown.py` writes that out. Only what the document shows is read, so an edit to it is checked.
"""
