"""The command line: arguments, settings, cache and reports."""
