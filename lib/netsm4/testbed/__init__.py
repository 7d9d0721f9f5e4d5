"""Testbed files, the controller, wires, keys and the SDE's tools."""
