"""How two versions of a document differ, from their outlines."""
