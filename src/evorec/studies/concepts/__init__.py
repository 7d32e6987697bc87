"""Concepts: genetic approximate concepts (ACGA)."""
