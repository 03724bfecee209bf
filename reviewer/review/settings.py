"""How a project is reviewed. Each change is an event, so the settings are known as of any decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

from reviewer.ranking.filters import IN_QUEUE
from reviewer.ranking.orders import Order
from reviewer.review.known_answers.schedule import DEFAULT_SHARE
from reviewer_db import Connection
from reviewer_db.queries import project
from reviewer_db.queries.queue import Overlap

MAX_OVERLAP = 10
CROP_CHECKS = "crop checks"
"""The setting whose values give, by crop, the photos that a lead has asked to have checked. No photos ends that."""


@dataclass(frozen=True)
class Settings:
    changes: Sequence[tuple[int, str, Any]] = ()
    """The event, name and value of each change, oldest first."""

    @property
    def audit_share(self) -> float:
        """The share of the photos served that are blind audits."""
        return cast(float, self._latest("audit_share", 0.2))

    @property
    def known_share(self) -> float:
        """The share of a reviewer's photos that are known ones, once the first few are behind them."""
        return float(self._latest("known_share", DEFAULT_SHARE))

    @property
    def practice(self) -> int:
        """How many known photos each reviewer gets first, with the answer shown."""
        return int(self._latest("practice", 0))

    @property
    def crop_checks(self) -> dict[str, list[int]]:
        """The requests for more random checks that stand: by crop, the photos in the random order."""
        return {crop: photos for crop, photos in dict(self.all_crop_checks).items() if photos}

    @property
    def all_crop_checks(self) -> list[tuple[str, list[int]]]:
        """Every such request, oldest first. The checks of one that was replaced or taken back still count."""
        return [request for _, name, value in self.changes if name == CROP_CHECKS for request in value.items()]

    @property
    def photos_to_check(self) -> list[int]:
        return [photo for photos in self.crop_checks.values() for photo in photos]

    @property
    def overlap(self) -> int:
        """How many experts are to answer on a photo that none has begun, if it is in the overlap's share."""
        return self.current_overlap.experts

    @property
    def overlap_share(self) -> float:
        """The random share of the photos that the overlap applies to. The others need one answer."""
        return self.current_overlap.share

    @property
    def answers_each(self) -> float:
        """How many answers a photo needs on average."""
        return 1 + (self.overlap - 1) * self.overlap_share

    @property
    def current_overlap(self) -> Overlap:
        return self.overlaps[-1][1]

    @property
    def order(self) -> Order:
        """The order that the queue deals by."""
        return cast(Order, self._latest("order", "doubt"))

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("audit_share", "overlap", "order", "overlap_share")}

    def order_for(self, status: str) -> Order:
        """Return the order of the photos with a status. Those that are decided have nothing left to teach."""
        is_caption_work = self.order == "captions" and status.endswith("captions")
        return self.order if status in IN_QUEUE or is_caption_work else "doubt"

    @cached_property
    def overlaps(self) -> list[tuple[int, Overlap]]:
        """Each overlap that the project has had, with the event that began it."""
        history = [(0, Overlap())]
        for at, name, value in self.changes:
            if name == "overlap":
                history.append((at, history[-1][1]._replace(experts=int(value))))
            elif name == "overlap_share":
                history.append((at, history[-1][1]._replace(share=value)))
        return history

    @property
    def has_sampled_overlap(self) -> bool:
        """Whether an overlap has ever applied to only a share of the photos."""
        return any(overlap.experts > 1 and overlap.share < 1 for _, overlap in self.overlaps)

    def overlap_since(self, seq: int, draw: int) -> int:
        """Return the overlap of a photo first answered at `seq`: the lowest since, so raising it reopens nothing."""
        then = max(sum(at < seq for at, _ in self.overlaps) - 1, 0)
        return min(overlap.of(draw) for _, overlap in self.overlaps[then:])

    def _latest(self, wanted: str, default: object) -> Any:
        return next((value for _, name, value in reversed(self.changes) if name == wanted), default)


def load(conn: Connection) -> Settings:
    return Settings(project.settings(conn))
