"""The named data sets, and splits."""
