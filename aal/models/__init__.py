"""Classifiers as torch modules, and their solvers."""
