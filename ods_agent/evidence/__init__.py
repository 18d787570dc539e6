"""Pure functions over text: sentences, passages, ranking, packing and claim checks."""
