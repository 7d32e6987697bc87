"""Claims, and the rules that give them a verdict.

A rule is a function from evidence to (what was measured, verdict). `judge` applies one rule to
the method, to a control that should fail it, and to each other reading of the paper.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from evorec.evaluation import Interval

Verdict = Literal["reproduced", "partly", "inconclusive", "not reproduced", "not testable"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
Evidence = TypeVar("Evidence")
Check = bool | None  # None: the evidence allows either answer

GAIN_RULE = (
    "Reproduced if the interval lies above zero and reaches the published gain; partly if it lies "
    "above zero and falls short; inconclusive if it holds both zero and the published gain."
)
_SUPPORT = {"reproduced": 2, "partly": 1}


class Outcome(NamedTuple):
    """What a claim's rule made of a control, or of another reading of the paper."""

    name: str
    measured: str
    verdict: Verdict

    def __str__(self) -> str:
        return f"{self.name}: {self.measured} ({self.verdict})"


@dataclass(frozen=True)
class Claim:
    """A row of the ledger. `judge`, `untestable` and `timing` make one."""

    claim: str
    published: str
    measured: str
    verdict: Verdict
    rule: str
    control: Outcome | None = None
    """The same rule on a case in which the claim is false. If it does as well, the rule has shown
    nothing, and the verdict becomes `inconclusive`."""
    readings: tuple[Outcome, ...] = ()
    """The same rule under the other readings that the paper leaves open."""
    ours: bool = False
    """Our own hypothesis or variant, which is kept out of the authors' ledger."""
    timed: bool = False
    """The measured figures change from run to run."""

    def __post_init__(self) -> None:
        if self.control is None:
            return
        bar = _SUPPORT.get(self.control.verdict, 0)
        if 0 < _SUPPORT.get(self.verdict, 0) <= bar:
            object.__setattr__(self, "verdict", "inconclusive")
            object.__setattr__(self, "measured", f"{self.measured}; the control does as well")

    def row(self) -> dict[str, Any]:
        """The claim as flat columns."""
        control = self.control
        return {
            "claim": self.claim,
            "published": self.published,
            "measured": self.measured,
            "verdict": self.verdict,
            "rule": self.rule,
            "control": f"{control.name}: {control.measured}" if control else "",
            "control verdict": control.verdict if control else "",
            "other readings": ". ".join(map(str, self.readings)),
        }


def judge(
    claim: str,
    published: str,
    rule: str,
    test: Callable[[Evidence], tuple[str, Verdict]],
    evidence: Evidence,
    *,
    control: tuple[str, Evidence],
    readings: Mapping[str, Evidence] | None = None,
    ours: bool = False,
) -> Claim:
    """Apply `test`, which `rule` puts in words, to the evidence, the control and each reading."""
    measured, verdict = test(evidence)
    control_name, control_evidence = control
    return Claim(
        claim,
        published,
        measured,
        verdict,
        rule,
        control=Outcome(control_name, *test(control_evidence)),
        readings=tuple(Outcome(name, *test(other)) for name, other in (readings or {}).items()),
        ours=ours,
    )


def untestable(claim: str, published: str, measured: str, why: str) -> Claim:
    return Claim(claim, published, measured, "not testable", why)


def timing(claim: str, published: str, measured: str) -> Claim:
    why = "A time belongs to the authors' program and machine, which we do not have."
    return Claim(claim, published, measured, "not testable", why, timed=True)


def above(found: Interval, bar: float = 0.0) -> Check:
    """Whether an interval lies above the bar, or None if it lies on both sides."""
    if found.low > bar:
        return True
    return False if found.high <= bar else None


def below(found: Interval, bar: float = 0.0) -> Check:
    if found.high < bar:
        return True
    return False if found.low >= bar else None


def all_of(checks: Iterable[object]) -> Verdict:
    """Reproduced if every check holds, and partly if some hold and some fail.

    Inconclusive if none fails and some are undecided (None).
    """
    held, failed, undecided = _count(checks)
    if failed:
        return "partly" if held else "not reproduced"
    return "reproduced" if held and not undecided else "inconclusive"


def most_of(checks: Iterable[object]) -> Verdict:
    """For many like checks, of which a few can hold by chance: partly only if over half do."""
    checks = list(checks)
    held, failed, _ = _count(checks)
    if held > len(checks) / 2:
        return all_of(checks)
    return "not reproduced" if failed and failed >= len(checks) / 2 else "inconclusive"


def gain_test(published: float) -> Callable[[Interval], tuple[str, Verdict]]:
    """The test, put in words by `GAIN_RULE`, for a relative gain of a published size."""

    def test(gain: Interval) -> tuple[str, Verdict]:
        falls_short = gain.high < published
        if gain.low > 0:
            return f"{gain:z.1%}", "partly" if falls_short else "reproduced"
        return f"{gain:z.1%}", "not reproduced" if falls_short else "inconclusive"

    return test


def _count(checks: Iterable[object]) -> tuple[int, int, int]:
    """How many checks hold, fail, and are undecided."""
    answers = [None if check is None else bool(check) for check in checks]
    return answers.count(True), answers.count(False), answers.count(None)
