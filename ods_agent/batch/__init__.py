"""Many questions at once: a table in, a table out, and between them a ledger and a runner."""
