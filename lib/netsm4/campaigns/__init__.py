"""Run a switch and write raw CSVs."""
