"""From raw CSVs to figures, tables, claims and the report."""
