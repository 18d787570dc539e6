"""Reading HTML. Start with `reader`."""
