"""The `cmaes` library's strategy, with draws that a seed repeats on any machine."""

from cmaes import CMA

from evorec.core.arrays import Floats


class RepeatableCMA(CMA):  # type: ignore[misc]
    """Draws m + σ·B·D·Bᵀ·z, where C = B·D²·Bᵀ.

    The library's m + σ·B·D·z has the same distribution, but depends on which eigenvectors B holds.
    With more genes than a generation has points, C has equal eigenvalues, and rounding picks those.
    """

    def _sample_solution(self) -> Floats:
        axes, lengths = self._eigen_decomposition()
        noise = self._rng.randn(self.dim)
        return self.mean + self._sigma * (axes @ (lengths * (axes.T @ noise)))
