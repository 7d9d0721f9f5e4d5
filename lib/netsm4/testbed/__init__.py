"""Describe and run a lab: its file, its keys, its switches and the wires between them."""
