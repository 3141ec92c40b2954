"""Whetstone for Python."""
