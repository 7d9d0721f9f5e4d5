"""Syntax trees to closures over columns. Types and widths are checked on the way."""
