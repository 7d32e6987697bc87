"""Formal concept analysis. Users and items are row and column numbers.

>>> context = Context.from_matrix([[1, 1, 0], [1, 1, 1], [0, 1, 1]])
>>> context.concept_of_items([0])
Concept(extent=(0, 1), intent=(0, 1))
>>> len(lattice(context))
4
"""

from evorec.fca.context import Concept, Concepts, Context
from evorec.fca.cxt import read_cxt, write_cxt
from evorec.fca.enumeration import covers, lattice
from evorec.fca.genetic import Breeding, acga, crossover, extent_similarity, mutate
from evorec.fca.heuristic import grhc
from evorec.fca.racs import best_confidences, confidence
from evorec.fca.robustness import stability

__all__ = [
    "Breeding",
    "Concept",
    "Concepts",
    "Context",
    "acga",
    "best_confidences",
    "confidence",
    "covers",
    "crossover",
    "extent_similarity",
    "grhc",
    "lattice",
    "mutate",
    "read_cxt",
    "stability",
    "write_cxt",
]
