"""Sources as references: in a source list, plain or in a style."""
