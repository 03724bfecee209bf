"""The scripts and the skeletons against the catalogue, and against what they may depend on."""

import re
from typing import get_args

from reviewer.labels import descriptions, reasons
from reviewer.messages import catalog
from reviewer.ranking.filters import STATUSES
from reviewer.ui.components.html import TEMPLATES
from reviewer.ui.scripts import STATIC
from reviewer_db.records import Label, Verdict

ENTRIES = {key.removeprefix("screen."): entry for key, entry in catalog.entries().items() if key.startswith("screen.")}
SCRIPTS = {
    file.relative_to(STATIC).as_posix(): file.read_text(encoding="utf-8")
    for file in STATIC.rglob("*.js")
    if file.parent.name != "pages"
    and file.stem not in ("invitation", "notebook_frame", "service_worker")  # no part of the screen
}
SKELETONS = [
    (TEMPLATES / f"{name}.html").read_text(encoding="utf-8") for name in ("review", "caption_box", "grid", "screen")
]
SOURCE = "".join([*SCRIPTS.values(), *SKELETONS])


def stored_keys(family):
    return {key.removeprefix(f"{family}.") for key in ENTRIES if key.startswith(f"{family}.")}


def test_every_key_in_use_is_in_the_catalogue_and_none_is_unused():
    used = set(re.findall(r'"([a-z_]+\.(?!html")[a-z_.]*[a-z_])"', SOURCE))
    first_arguments = " ".join(re.findall(r"(?<!function )wordFor\(([^,]+),", SOURCE))
    families = set(re.findall(r'"([\w.]+)"', first_arguments))
    assert all(map(stored_keys, families))
    begun = (*(f"{family}." for family in families), *re.findall(r"`([a-z_]+\.[a-z_.]*)\$\{", SOURCE))
    assert used - families - ENTRIES.keys() == set()
    assert [key for key in ENTRIES if key not in used and not key.startswith(begun)] == []


def test_every_stored_key_and_every_shortcut_has_a_wording():
    commands = re.findall(r"(\w+): \{\s+keys:", SCRIPTS["input/commands.js"] + SCRIPTS["input/caption_commands.js"])
    expected = {
        "reject_reason": {*reasons.REJECT_REASONS, reasons.NOT_STATED},
        "caption_verdict": set(reasons.CAPTION_VERDICTS),
        "photo_status": set(STATUSES),
        "verdict": set(get_args(Verdict)),
        "field": set(Label._fields) - {"caption"},
        "field_name": {*Label._fields, "answers"},
        "description_part": set(descriptions.PARTS),
        "key_help": {*commands, *Label._fields, "escape"},
    }
    assert {family: stored_keys(family) for family in expected} == expected


def test_the_entries_use_only_the_notation_that_the_browser_knows():
    for key, entry in ENTRIES.items():
        assert isinstance(entry, str) or "other" in entry, key
        for name, _, noun in (field.partition(":") for field in re.findall(r"\{(\S+?)\}", str(entry))):
            assert name.isidentifier(), key
            assert not noun or f"noun.{noun}" in catalog.entries(), key


def test_the_skeletons_hold_no_words_but_the_names_of_keys():
    text = re.sub(r"\{[#%].*?[#%]\}|<(kbd|title).*?</\1>|<[^>]*>", "", "".join(SKELETONS))
    assert re.findall(r"\w+", text) == []


def test_only_the_http_backend_knows_the_server_and_nothing_knows_gradio():
    # Browse keeps its search in the address, and a choice of language reloads the page.
    reaches_out = r"(?<![#.\w])(?<!async )fetch\(|location\.(?!reload|hash|pathname|search)"
    assert [name for name, text in SCRIPTS.items() if re.search(reaches_out, text)] == ["api.js"]
    assert "gradio_config" not in SOURCE
    of_the_lead = ("frame.css", "pages.css", "import.css", "models.css")  # which style Gradio's own pages
    sheets = [file for file in (STATIC / "css").iterdir() if file.name not in of_the_lead]
    style = "".join(file.read_text(encoding="utf-8") for file in sheets)
    assert set(re.findall(r"var\((--[\w-]+)", style)) - set(re.findall(r"(--[\w-]+):", style)) == {"--columns"}
