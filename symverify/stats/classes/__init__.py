"""Theorems about unspecified classes and functions: suprema, infima and minimizers that need not be attained."""
