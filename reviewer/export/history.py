"""The exports that a project has made, and what a new one takes over from them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from reviewer.errors import ReviewerError
from reviewer.export.manifest import Manifest
from reviewer.export.options import INCLUDES, LAYOUT, UNREVIEWED_LABELS, ExportOptions
from reviewer_db import Connection
from reviewer_db.queries import exports


@dataclass(frozen=True)
class PastExport:
    number: int
    at: datetime
    folder: str
    checksum: str
    manifest: Manifest
    manifest_json: Mapping[str, Any]
    """The manifest as it was written, whatever fields have been added since."""


def load(conn: Connection) -> list[PastExport]:
    """Return the project's exports, the earliest first."""
    return [
        PastExport(row.number, row.at, row.folder, row.checksum, Manifest.from_json(row.manifest), row.manifest)
        for row in exports.list_all(conn)
    ]


def find(earlier: Sequence[PastExport], which: int | str) -> PastExport:
    """Return the export that has this number, or this id in its manifest."""
    for export in earlier:
        if str(which).strip() in (str(export.number), export.manifest.id):
            return export
    raise ReviewerError("export.not_found", which=str(which))


def chain(earlier: Sequence[PastExport], last: PastExport) -> list[PastExport]:
    """Return an export and those that it changes, back to a whole one."""
    links = [last]
    while since := links[-1].manifest.options.since:
        links.append(find(earlier, since))
    return links


def in_format(earlier: Sequence[PastExport], format: str) -> list[PastExport]:
    return [export for export in earlier if export.manifest.options.format == format]


def complete_options(asked: ExportOptions, earlier: Sequence[PastExport]) -> tuple[ExportOptions, PastExport | None]:
    """Return the options with what they leave open taken from earlier exports, and the export to compare with."""
    if asked.unreviewed_label not in (None, *UNREVIEWED_LABELS):
        raise ReviewerError("export.learned.unknown", name=asked.unreviewed_label, choices=UNREVIEWED_LABELS)
    asked = replace(asked, include=asked.include or ("all" if asked.learned else "settled"))
    if asked.learned and asked.include == "settled":
        raise ReviewerError("export.learned.with_settled")
    if asked.include not in INCLUDES:
        raise ReviewerError("export.unknown_include", name=asked.include, choices=INCLUDES)
    if asked.since is not None and asked.include != "changed":
        raise ReviewerError("export.since_without_changed")
    last = earlier[-1].manifest.options if earlier else ExportOptions(asked.format, seed=0)
    options = replace(
        asked,
        split=list(asked.split or last.shares),
        seed=last.seed if asked.seed is None else asked.seed,
        group=last.group if asked.group is None else asked.group.strip() or None,
        unreviewed=asked.include == "all",
        caption_columns=True,
        layout=LAYOUT,
    )
    if asked.include != "changed":
        alike = [export for export in earlier if export.manifest.options.unreviewed == options.unreviewed]
        return options, (in_format(alike, asked.format) or alike)[-1] if alike else None
    if not earlier:
        raise ReviewerError("export.nothing_to_compare")
    base = (in_format(earlier, asked.format) or earlier)[-1] if asked.since is None else find(earlier, asked.since)
    if asked.learned and not base.manifest.options.unreviewed:
        raise ReviewerError("export.learned.since_settled", number=base.number)
    return replace(
        options,
        since=base.number,
        unreviewed_label=asked.unreviewed_label or base.manifest.options.unreviewed_label,
        unreviewed=base.manifest.options.unreviewed,
        fallbacks=asked.fallbacks and base.manifest.options.fallbacks,
        settled_test=asked.settled_test or base.manifest.options.settled_test,
        captions_only=asked.captions_only or base.manifest.options.captions_only,
        generic_captions=asked.generic_captions and base.manifest.options.generic_captions,
    ), base
