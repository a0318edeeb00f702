"""The simulation loop, its metrics, recorders and reports."""
