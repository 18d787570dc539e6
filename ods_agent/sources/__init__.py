"""Where text comes from: search providers, web pages and the user's files."""
