"""The two writers, and every form that a report takes."""
