"""An export's README: a dataset card for people, with the header that the Hub and `datasets` read."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from reviewer.export import classes
from reviewer.export.formats.base import Format
from reviewer.export.licences import Licence
from reviewer.export.manifest import SIMULATED, LearnedCount, Manifest, file_text
from reviewer.export.review_figures import ReviewFigures
from reviewer.export.rows import BOOLEAN_COLUMNS, columns

_HOLDS = {
    "settled": "the photos that experts settled",
    "all": "all photos, with experts' corrections applied over the machine's labels",
    "changed": "the photos that changed since an earlier export",
}


def write(manifest: Manifest, format: Format) -> str:
    return "\n\n".join(_blocks(manifest, format, manifest.licences)) + "\n"


def _blocks(manifest: Manifest, format: Format, licences: Sequence[Licence]) -> Iterator[str]:
    files = [{"split": split, "path": path} for split, path in format.data_files(manifest.splits).items()]
    typed = _declared_types(manifest, format)
    configs = json.dumps([{"config_name": "default", "data_files": files, **typed}], ensure_ascii=False)
    yield f"---\nlicense: {_hub_licence(licences)}\ntags: [agriculture, plant-disease]\nconfigs: {configs}\n---"
    yield "# Crop disease photos and their labels"
    if manifest.simulated:
        yield f"**{SIMULATED}**"
    yield (
        f"This export holds {_HOLDS[manifest.options.include]}, as of {manifest.as_of['at'][:10]}. It has "
        f"{escaped(file_text(manifest.contents()))}. Experts settled {manifest.settled:,} of them, and corrected the "
        f"machine's diagnosis on {manifest.corrected:,}. The columns that end in `_source` say who or what gave each "
        "field." + ("" if manifest.options.name_experts else " Each expert has a pseudonym, the same in every export.")
    )
    if manifest.learned:
        yield from _about_learned(manifest.learned)
    if manifest.review:
        yield from _about_review(manifest.review, has_learned=manifest.learned is not None)
    yield f"## Format: {file_text(format.title)}"
    yield f"{file_text(format.about)} From this folder:"
    yield f"```\n{format.loading}\n```"
    yield "## Classes"
    splits = manifest.splits
    counts = ([row.crop, row.problem, *(row.photos.get(split, 0) for split in splits)] for row in manifest.classes)
    yield _table(["Crop", "Problem", *splits], counts)
    if manifest.left_out:
        yield "## Left out"
        yield _table(["Cause", "Photos"], manifest.left_out.items()) + "\n\n`left_out.csv` names each."
    if manifest.notes:
        yield "## Notes"
        yield "\n".join(f"- {escaped(note)}" for note in manifest.notes)
    yield "## Sources and licences"
    unknown = "not known: ask before you share this"
    rows = ((entry.name, entry.covers, entry.licence or unknown, entry.found_in) for entry in licences)
    yield _table(["Name", "Covers", "Licence", "Found in"], rows)
    for text in dict.fromkeys(entry.text for entry in licences if entry.text):
        yield "### Licence of " + escaped(", ".join(entry.name for entry in licences if entry.text == text))
        yield "\n".join(f"    {line}".rstrip() for line in text.splitlines())
    yield "## Checking it"
    yield (
        f"`sha256sum -c checksums.txt` checks every file. With the project that it came from, {manifest.made_with} or "
        "later makes it again: `reviewer remake ID NEW_FOLDER`, with the `id` in `manifest.json`."
    )


def _declared_types(manifest: Manifest, format: Format) -> dict[str, object]:
    """Return what `datasets` cannot tell from the files."""

    def features(names: Iterable[str]) -> list[dict[str, object]]:
        return [{"name": name, "dtype": "bool" if name in BOOLEAN_COLUMNS else "string"} for name in names]

    if format.columns:
        return {"features": features(format.columns(manifest.options)), "keep_default_na": False}
    if format.declares_label and (names := classes.names(manifest.facts)):
        label = {"name": classes.COLUMN, "dtype": {"class_label": {"names": dict(enumerate(names.values()))}}}
        photo = {"name": "image", "dtype": "image"}
        return {"features": [photo, *features(columns(manifest.options, "source_path")), label]}
    return {}


def _about_review(review: ReviewFigures, *, has_learned: bool) -> Iterator[str]:
    yield "## How right the labels are"
    if review.sources:
        yield (
            f"A random audit had drawn {review.audited:,} of the project's photos. Experts answered {review.blind:,} "
            f"of those before they saw any label, and {review.owed:,} were unanswered. The table estimates how often "
            "experts agree with each source over all the project's photos, before any correction. Photos that are "
            "unusable, or on which an expert could not tell, are in no rate."
        )
        shares = (
            (one.source, one.field, _with_interval(one.estimate, one.low, one.high, ".1%"), one.photos)
            for one in review.sources
        )
        yield _table(["Source", "Field", "Agreement (95% interval)", "Audited photos"], shares)
        yield (
            "These are not the figures of this export's rows. A settled row has the experts' label, and the unreviewed "
            "rows can be better or worse than their source's figure, since review does not take photos at random."
            + (" None of them is a figure for the learned labels." if has_learned else "")
        )
    else:
        yield f"The random audit had {review.audited:,} of the project's photos, too few to estimate any source."
    if review.experts:
        yield "Experts agreed with each other as follows, on independent answers. 0 is chance, and 1 is always."
        rows = (
            (
                *(one.field, one.photos),
                _with_interval(one.alpha, one.alpha_low, one.alpha_high, ".2f"),
                _with_interval(one.kappa, one.kappa_low, one.kappa_high, ".2f"),
            )
            for one in review.experts
        )
        yield _table(["Field", "Photos", "Krippendorff's alpha (95% interval)", "Fleiss' kappa (95% interval)"], rows)
    else:
        yield "The experts' agreement with each other was not measured, for lack of independent second answers."


def _with_interval(value: float | None, low: float | None, high: float | None, style: str) -> str:
    ends = None if low is None or high is None else f"{low:{style}} to {high:{style}}"
    if value is None:
        return ends or "not defined"
    return f"{value:{style}} ({ends or 'no interval'})"


def _about_learned(learned: LearnedCount) -> Iterator[str]:
    basis = learned.learned_from
    yield "## Learned labels"
    yield (
        f"{file_text(learned.message())} Their rows have `learned` set, and `confidence` is the probability that the "
        "learner gave the diagnosis. That is its own opinion, which can be too high. Where the diagnosis differs, the "
        "old label's further problems, stage and severity are left out, with the text that was written for it."
    )
    sources = escaped(", ".join(basis.sources)) or "none"
    rows = (("Photos that experts reviewed", basis.reviewed), ("Photos with an embedding", basis.embedded))
    yield "\n".join(("They were learned from:\n", f"- Sources: {sources}", *(f"- {what}: {n:,}" for what, n in rows)))
    yield (
        f"The test split and its copies ({basis.withheld:,} in all) taught the learner nothing, and have no learned "
        "labels. A validation split is treated like train: it has learned labels, and the experts' answers on it "
        "helped to label train. So report a model's score on the test split, and not on validation."
    )


def _hub_licence(licences: Sequence[Licence]) -> str:
    names = {(entry.licence or "unknown").lower().replace(" ", "-") for entry in licences} or {"unknown"}
    known = re.fullmatch(r"unknown|mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-[234]\.0", min(names))
    return min(names) if known and len(names) == 1 else "other"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(escaped("" if cell is None else str(cell)) for cell in row) for row in (headings, *rows)]
    return "\n".join(f"| {line} |" for line in (lines[0], " | ".join(["---"] * len(headings)), *lines[1:]))


def escaped(text: str) -> str:
    """Return users' words so that Markdown shows them as they are."""
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
