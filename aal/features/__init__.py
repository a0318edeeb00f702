"""Turn items into numbers, and cut documents into views."""
