"""Strategies that choose from a pool."""
