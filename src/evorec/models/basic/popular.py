"""The same list for everyone."""

from typing import ClassVar

from evorec.data import Histories
from evorec.models.base import Model
from evorec.models.reasons import Reason
from evorec.models.serving import Lists, Rules, Scores, best_of


class SameForAll(Model):
    """Everyone's list follows `popularity`, which is sorted once however many people ask."""

    def score_histories(self, histories: Histories) -> Scores:
        return self.popularity

    def _lists(self, histories: Histories, n: int, rules: Rules) -> Lists:
        return best_of(self.score_histories(histories), histories, n, rules)


class Popular(SameForAll):
    """Ranks items by how many users liked them, and then by how many rated them."""

    in_short: ClassVar = "The bestsellers: the same most liked items for everyone."
    state: ClassVar = {}

    def reason(self, history: Histories, item: int) -> Reason | None:
        values = self.ratings.by_item.row(item)[1]
        fans = int((values >= self.ratings.scale.liked).sum())
        verb = "picked" if self.ratings.clicks else "liked"
        return Reason(f"{fans} people {verb} it", supporters=fans) if fans else None
