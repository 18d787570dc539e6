"""From passages to a report: the two writers, the check of a model's draft, and the Markdown."""
