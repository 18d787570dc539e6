"""During the rounds: which pages to read, what to keep, what is missing and when to stop."""
