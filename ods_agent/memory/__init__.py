"""Long-term memory. `store` is the only code that reads or writes it."""
