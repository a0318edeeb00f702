"""Simulated annotators and their calibration."""
