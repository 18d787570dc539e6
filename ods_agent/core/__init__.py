"""What every folder shares: records, errors, settings, threads, safe files and keys."""

__version__ = "0.2.0"
