"""A skill's input: its schema, and turning what was typed into arguments."""
