"""The step between choosing a photo and writing it, in which a format makes its rows."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from reviewer.export.options import ExportOptions
from reviewer.export.rows import Item
from reviewer.export.text.distractors import Confusions
from reviewer.labels.vocabulary import Vocabulary
from reviewer_db.records import Label


@dataclass(frozen=True)
class Setting:
    options: ExportOptions
    vocabulary: Vocabulary
    labels: Collection[Label]
    """Each different one among the chosen photos, less its caption."""
    confusions: Confusions
    facts: Mapping[str, Any]
    """Those of the last export in this format."""


class Composer:
    """This one adds nothing. What a composer makes is stored, so it must survive JSON."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def compose(self, item: Item) -> Item | str:
        """The item with its `rows`, or the reason that it has none."""
        return item

    def detail(self, item: Item) -> object:
        """Return what decides a photo's rows besides its label and texts, or something false if nothing does.

        An export of changes holds the photo when this differs. It must be the same before and after `compose`.
        """
        return None

    def notes(self) -> Sequence[str]:
        """For the user, once every item has been composed."""
        return ()

    def facts(self) -> Mapping[str, Any]:
        """What the format needs in order to write, beside the items."""
        return {}

    def chance(self, item: Item) -> random.Random:
        """The same for a photo in every export with this seed."""
        return random.Random(f"{self.setting.options.seed}:{item.sha256}")
