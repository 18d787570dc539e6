"""Before a report is shown: its risks, its secrets and what has changed."""
