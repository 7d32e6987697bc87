"""Evolutionary and combined collaborative filtering."""

from evorec.core.errors import EvorecError
from evorec.data import Ratings, load_dataset
from evorec.models import make_model

__all__ = ["EvorecError", "Ratings", "load_dataset", "make_model"]
