"""Which skill a question is for, and what to do when it fails."""
