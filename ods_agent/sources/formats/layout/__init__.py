"""From words at positions on a page, printed or recognised, to paragraphs."""
