"""Claims, and the rules that give them a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from evorec.evaluation import Interval

Verdict = Literal["reproduced", "partly", "not reproduced", "not testable"]


@dataclass(frozen=True)
class Claim:
    """A row of the ledger. A `timed` claim's measured figures change from run to run."""

    claim: str
    published: str
    measured: str
    verdict: Verdict
    rule: str
    timed: bool = False


def all_of(checks: Iterable[object]) -> Verdict:
    """Reproduced if every check holds, and partly if some do."""
    held = [bool(check) for check in checks]
    return "reproduced" if held and all(held) else "partly" if any(held) else "not reproduced"


def most_of(checks: Iterable[object]) -> Verdict:
    """For many like checks, of which a few can hold by chance: partly if over half do."""
    held = [bool(check) for check in checks]
    return all_of(held) if sum(held) > len(held) / 2 else "not reproduced"


def gain_claim(claim: str, published: float, gain: Interval, basis: str) -> Claim:
    """A claim of a relative gain of some size."""
    verdict: Verdict = "not reproduced"
    if gain.low > 0:
        verdict = "reproduced" if gain.high >= published else "partly"
    rule = (
        f"{basis} Reproduced if the interval lies above zero and reaches the published gain; "
        "partly if it lies above zero and falls short."
    )
    return Claim(claim, f"{published:.1%}", f"{gain:z.1%}", verdict, rule)
