"""What the review had measured when an export was made, for its manifest and its card. Intervals are of 95%."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class SourceEstimate:
    """The share of a source's labels that experts would agree with, over all the project's photos."""

    source: str
    field: str
    estimate: float | None
    """None where so many checks are unresolved that a single figure would mislead."""
    low: float
    high: float
    photos: int
    """The audited photos that count in it."""


@dataclass(frozen=True)
class ExpertAgreement:
    """Krippendorff's alpha and Fleiss' kappa, on the `photos` that two or more experts answered independently."""

    field: str
    photos: int
    alpha: float | None
    alpha_low: float | None
    alpha_high: float | None
    kappa: float | None
    kappa_low: float | None
    kappa_high: float | None


@dataclass(frozen=True)
class ReviewFigures:
    audited: int = 0
    blind: int = 0
    owed: int = 0
    sources: Sequence[SourceEstimate] = ()
    experts: Sequence[ExpertAgreement] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ReviewFigures":
        sources = [SourceEstimate(**fields) for fields in stored["sources"]]
        experts = [ExpertAgreement(**fields) for fields in stored["experts"]]
        return cls(stored["audited"], stored["blind"], stored["owed"], sources, experts)
