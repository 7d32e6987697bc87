"""Refusing work that cannot fit in memory, before it starts."""

import os

import psutil

from evorec.core.errors import InputError, TooLargeError


def require_memory(needed: float, subject: str) -> None:
    """Refuse `needed` bytes beyond `EVOREC_MEMORY_GB`, or beyond what the machine has free."""
    limit = os.environ.get("EVOREC_MEMORY_GB")
    try:
        available = float(limit) * 1e9 if limit else psutil.virtual_memory().available
    except ValueError:
        raise InputError(f"EVOREC_MEMORY_GB must be a number, not {limit!r}.") from None
    if needed > available:
        raise TooLargeError(
            f"{subject} needs about {needed / 1e9:,.2f} GB of memory for this data, "
            f"and {available / 1e9:,.2f} GB is available."
        )
