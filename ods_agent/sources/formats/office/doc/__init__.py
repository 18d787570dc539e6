"""DOC. anydoc reads its main text, and the rest is read from its tables as [MS-DOC] lays them out."""
