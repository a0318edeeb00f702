"""Seconds per question."""
