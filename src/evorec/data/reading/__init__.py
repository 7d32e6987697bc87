"""Reading the files that people bring, and saying what was understood."""

from evorec.data.reading.options import ReadOptions
from evorec.data.reading.ratings_file import Reading, inspect_file, read_history, read_ratings
from evorec.data.reading.titles_file import read_titles

__all__ = ["ReadOptions", "Reading", "inspect_file", "read_history", "read_ratings", "read_titles"]
