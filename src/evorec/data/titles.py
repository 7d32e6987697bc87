"""Names to show for items."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from evorec.data.ids import id_key


@dataclass(frozen=True)
class Titles:
    """Call it with an item id for the title, or for the id as text where there is no title."""

    by_id: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, item: Any) -> str:
        return self.by_id.get(id_key(item)) or str(item)

    def __len__(self) -> int:
        return len(self.by_id)
