"""Strategies that decide on each passing row."""
