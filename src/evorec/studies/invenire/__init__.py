"""Invenire: evolving a mix of recommendation lists."""
