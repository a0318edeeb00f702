"""Hydra composition and building; the only package that knows Hydra."""
