"""The only code that opens connections. All timeouts and retries live here."""
