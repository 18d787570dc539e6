"""A run's journal, and the folder that keeps it."""
