"""Compare runs: curves, a table and paired tests."""
