"""The software switch: it executes P4 for TNA, and knows no cipher."""
