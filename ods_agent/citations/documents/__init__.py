"""A report in a Word file, a PDF or a web page, as Markdown that keeps its citations.

The readers of sources give an outline, here with the markup that a check needs, and `markdown.py` writes that out.
Only what the document shows is read, so an edit to it is checked.
"""
