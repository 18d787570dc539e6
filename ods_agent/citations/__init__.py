"""Is this sentence in that source? Code checks first, then a model as the judge."""
