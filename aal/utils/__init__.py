"""Plumbing that knows nothing of active learning."""
