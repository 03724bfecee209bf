"""An export's README: a dataset card for people, with the header that the Hub and `datasets` read."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from reviewer.export import manifest as manifests
from reviewer.export.formats.base import Format
from reviewer.export.licences import Licence
from reviewer.export.manifest import Manifest
from reviewer.export.rows import FLAGS
from reviewer.review.pseudonyms import Pseudonyms

_HOLDS = {
    "settled": "the photos that experts settled",
    "all": "all photos, with experts' corrections applied over the machine's labels",
    "changed": "the photos that changed since an earlier export",
}


def with_pseudonyms(licences: Iterable[Licence], pseudonyms: Pseudonyms) -> list[Licence]:
    """Rename the folders, sources and files that are named after a person, as the export's rows do."""

    def renamed(licence: Licence) -> Licence:
        given = [names[licence.name] for names in (pseudonyms.folders, pseudonyms.sources) if licence.name in names]
        if not given and not (licence.covers == "vocabulary" and pseudonyms.hides(licence.name)):
            return licence
        file = "a file beside it" if licence.found_in else None
        return licence._replace(name=" and ".join(given) or "unnamed-vocabulary", found_in=file)

    return list(map(renamed, licences))


def write(manifest: Manifest, format: Format, licences: Sequence[Licence]) -> str:
    return "\n\n".join(_blocks(manifest, format, licences)) + "\n"


def _blocks(manifest: Manifest, format: Format, licences: Sequence[Licence]) -> Iterator[str]:
    files = [{"split": split, "path": path} for split, path in format.data_files(manifest.splits).items()]
    features = [{"name": name, "dtype": "bool" if name in FLAGS else "string"} for name in format.columns]
    typed = {"features": features, "keep_default_na": False} if features else {}
    configs = json.dumps([{"config_name": "default", "data_files": files, **typed}], ensure_ascii=False)
    yield f"---\nlicense: {_hub_name(licences)}\ntags: [agriculture, plant-disease]\nconfigs: {configs}\n---"
    yield "# Crop disease photos and their labels"
    if manifest.simulated:
        yield f"**{manifests.SIMULATED}**"
    yield (
        f"This export holds {_HOLDS[manifest.options['include']]}, as of {manifest.as_of['at'][:10]}. It has "
        f"{_plain(manifest.in_brief())}. Experts settled {manifest.settled:,} of them, and corrected the machine's "
        f"diagnosis on {manifest.corrected:,}. The columns that end in `_source` say who or what gave each field."
        + ("" if manifest.options["name_experts"] else " Each expert has a pseudonym, the same in every export.")
    )
    yield f"## Format: {format.title}"
    yield f"{format.about} From this folder:"
    yield f"```\n{format.loading}\n```"
    yield "## Classes"
    counts = (
        [its["crop"], its["problem"], *(its["photos"].get(split, 0) for split in manifest.splits)]
        for its in manifest.classes
    )
    yield _table(["Crop", "Problem", *manifest.splits], counts)
    if manifest.left_out:
        yield "## Left out"
        yield _table(["Cause", "Photos"], manifest.left_out.items()) + "\n\n`left_out.csv` names each."
    if manifest.notes:
        yield "## Notes"
        yield "\n".join(f"- {_plain(note)}" for note in manifest.notes)
    yield "## Sources and licences"
    stated = (
        (its.name, its.covers, its.licence or "not known: ask before you share this", its.found_in) for its in licences
    )
    yield _table(["Name", "Covers", "Licence", "Found in"], stated)
    for text in dict.fromkeys(its.text for its in licences if its.text):
        yield "### Licence of " + _plain(", ".join(its.name for its in licences if its.text == text))
        yield "\n".join(f"    {line}".rstrip() for line in text.splitlines())
    yield "## Checking it"
    yield (
        f"`sha256sum -c checksums.txt` checks every file. With the project that it came from, {manifest.made_with} or "
        "later makes it again: `reviewer remake ID NEW_FOLDER`, with the `id` in `manifest.json`."
    )


def _hub_name(licences: Sequence[Licence]) -> str:
    names = {(its.licence or "unknown").lower().replace(" ", "-") for its in licences}
    known = re.fullmatch(r"unknown|mit|apache-2\.0|cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-[234]\.0", min(names))
    return min(names) if known and len(names) == 1 else "other"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [" | ".join(_plain("" if cell is None else str(cell)) for cell in row) for row in (headings, *rows)]
    return "\n".join(f"| {line} |" for line in (lines[0], " | ".join(["---"] * len(headings)), *lines[1:]))


def _plain(text: str) -> str:
    """Users' words, so that Markdown shows them as they are."""
    return re.sub(r"[\\`*\[\]<>|&~$]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))
