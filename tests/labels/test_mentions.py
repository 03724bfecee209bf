"""One table of model-written cases, which the reader passes in Python and in the browser."""

import json
from pathlib import Path

import pytest

from reviewer.labels import vocabulary
from reviewer.labels.mentions import MentionFinder
from reviewer_db.records import Label
from tests.support import free_port

CASES = json.loads(Path(__file__).with_name("mention_cases.json").read_text(encoding="utf-8"))
IN_BROWSER = """async (cases) => {
  const { contradicting, mentions } = await import("/reviewer/static/state/mentions.js");
  const { choices } = await (await fetch("/reviewer/session")).json();
  return cases.map(({ text, label }) => {
    const [crop, disease, pest = null] = label;
    const words = (denied) => mentions(choices.mentions, text).filter((m) => m.denied === denied).map((m) => m.words);
    const against = contradicting(choices, text, { crop, disease, pest, further: [] })?.words ?? null;
    return { text, label, asserted: words(false), denied: words(true), contradicting: against };
  });
}"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["text"][:40])
def test_python_reads_each_case(case):
    finder = MentionFinder(vocabulary.load_without_changes(None))
    label = Label(**dict(zip(("crop", "disease", "pest"), case["label"], strict=False)))
    mentions, against = list(finder.find(case["text"])), finder.contradicting(case["text"], label)
    assert [mention.words for mention in mentions if not mention.denied] == case["asserted"]
    assert [mention.words for mention in mentions if mention.denied] == case["denied"]
    assert (against and against.words) == case["contradicting"]


def test_javascript_reads_each_case(job, visit):
    screen = visit(job.rusty(1).project.launch(port=free_port()))
    assert screen.page.evaluate(IN_BROWSER, CASES) == CASES


def test_a_name_that_was_merged_away_still_fits_its_class(job):
    rows = "a.jpg,teff,smudge,Teff with head smut.\nb.jpg,teff,head smut,\nc.jpg,teff,fleck,Teff with head smut."
    job.source("council", f"image,crop,disease,caption\n{rows}")
    job.project.merge_names("head smut", "smudge")
    assert job.project.queue().query("why.str.contains('the caption names')").image.tolist() == ["c.jpg"]
