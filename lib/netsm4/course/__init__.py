"""Diagrams, widgets and exercises for the notebooks."""
