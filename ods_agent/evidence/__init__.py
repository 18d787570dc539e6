"""From pages to the excerpts that bear on a question: cutting, ranking, choosing and packing. All is pure."""
