"""Searching, a photo's history, and acting on a selection."""

import uuid

import pytest
from PIL import Image, ImageOps

from reviewer.messages import worded
from reviewer.review.decisions import RefusedError
from reviewer.services import browse, review, tags
from reviewer_db.queries import known_answers


class Lead:
    def __init__(self, job):
        self.job, self.handle = job, job.project._handle
        self.ids = {path: id for id, path in job.paths().items()}

    def finds(self, **wanted):
        return [each.path for each in browse.find(self.handle, "lead", browse.Search(**wanted)).photos]

    def acts(self, kind, *paths, key=None, **details):
        self.key = key or uuid.uuid4().hex
        action = browse.BulkAction(self.key, kind, tuple(self.ids[path] for path in paths), **details)
        return worded(browse.act(self.handle, "lead", action).text, "page")

    def undoes(self):
        browse.undo(self.handle, self.key)

    def reads(self, path):
        return [worded(entry.text, "page") for entry in browse.story(self.handle, "lead", self.ids[path]).history]


def test_words_and_filters_narrow_one_another_and_follow_decisions(job):
    lead = Lead(job.usual())
    assert lead.finds(q="TOMATO rings") == lead.finds(q='"dark rings"') == lead.finds(q="a.JPG") == ["a.jpg"]
    assert lead.finds(q='"rings dark"') == lead.finds(q="%") == lead.finds(q="_") == []
    assert lead.finds(crop="apple", metadata=(("split", "test"),)) == ["c.jpg", "d.jpg"]
    assert lead.finds(source="model", said_crop="apple", said_problem="rust") == ["c.jpg"]

    key = job.decide("a.jpg", "Ana", disease="late blight", caption="Soaked.", about={"note": "ÉCHANTILLON 50%"})
    job.reject("c.jpg", reviewer="Ben")
    assert lead.finds(q="échantillon") == lead.finds(q="%") == lead.finds(q="soaked") == ["a.jpg"]
    assert lead.finds(problem="late blight") == ["a.jpg", "b.jpg"]
    assert lead.finds(status="settled") == lead.finds(reviewer="ana", verdict="revise") == ["a.jpg"]
    assert lead.finds(status="rejected") == lead.finds(verdict="reject") == ["c.jpg"]
    assert lead.finds(reviewer="Ana", verdict="reject") == []
    job.undo(key, "Ana")
    assert lead.finds(q="échantillon") == lead.finds(status="settled") == []
    job.project.withdraw("Ben")
    assert lead.finds(status="rejected") == []
    with pytest.raises(RefusedError, match="column"):
        lead.finds(metadata=(("farm", "x"),))


def test_likeness_uses_fingerprints_until_there_are_embeddings(job):
    for n, name in enumerate("abc"):
        picture = Image.effect_mandelbrot((96, 96), (-2 + n / 2, -1.2, 0.2 + n / 3, 0.4 * n + 0.5), 20 + 30 * n)
        picture.save(job.folder / f"{name}.jpg")
    ImageOps.mirror(Image.open(job.folder / "a.jpg")).save(job.folder / "d.jpg")
    lead = Lead(job.usual())

    def like_a():
        found = browse.find(lead.handle, "lead", browse.Search(like=lead.ids["a.jpg"]))
        return found.compared_by, [each.path for each in found.photos][:2]

    assert like_a() == ("nothing", [])
    job.project.check()
    assert like_a() == ("fingerprints", ["a.jpg", "d.jpg"])
    rows = 'image,embedding\na.jpg,"[1,0,0]"\nb.jpg,"[0,1,0]"\nc.jpg,"[1,0.2,0]"\nd.jpg,"[0,0,1]"'
    job.project.import_labels(job.table("vectors.csv", rows))
    assert like_a() == ("embeddings", ["a.jpg", "c.jpg"])


def test_a_history_tells_what_was_undone_too(job):
    lead = Lead(job.usual())
    job.skip("c.jpg", "Ana")
    job.undo(job.reject("c.jpg", reviewer="Ana"), "Ana")
    job.decide("c.jpg", "Ben", disease="rust", about={"note": "{x} <b>"})
    job.project.withdraw("Ben")
    tags.define(lead.handle, "collage")
    lead.acts("tag", "c.jpg", tag="collage")
    lead.acts("confirm", "c.jpg")
    lead.undoes()
    assert lead.reads("c.jpg") == [
        "Import 1 brought the photo, from model.csv.",
        "model proposed apple, rust, with 50% confidence.",
        "council proposed apple, scab, with 100% confidence. Its caption was “Apple leaf with olive patches.”",
        "Ana skipped the photo.",
        "Ana rejected the photo: symptoms unclear.",
        "Ana undid their decision.",
        "Ben changed the label to apple, rust. Their note: “{x} <b>”",
        "A lead withdrew the decision by Ben.",
        "lead tagged it “collage”.",
        "lead ruled that it is apple, scab. That was among thumbnails.",
        "The ruling by lead was undone.",
    ]


@pytest.mark.parametrize(
    ("kind", "details", "wanted"),
    [
        ("send", {}, {"status": "awaiting review"}),
        ("tag", {"tag": "collage"}, {"tag": "collage"}),
        ("relabel", {"crop": "apple", "problem": "rust"}, {"status": "settled", "problem": "rust"}),
        ("reject", {"reason": "not a plant"}, {"status": "rejected"}),
    ],
)
def test_an_action_is_harmless_twice_and_can_be_undone(job, kind, details, wanted):
    lead = Lead(job.usual())
    tags.define(lead.handle, "collage")
    for path in lead.ids:
        job.decide(path)
    labels = job.project.labels()
    said, key = lead.acts(kind, "a.jpg", "c.jpg", **details), lead.key
    assert lead.finds(**wanted) == ["a.jpg", "c.jpg"]
    stored = job.dump()
    assert lead.acts(kind, "a.jpg", "c.jpg", **details) == "Nothing was changed. 2 photos needed no change."
    assert lead.acts(kind, "a.jpg", "c.jpg", key=key, **details) == said
    assert job.dump() == stored
    lead.undoes()
    lead.undoes()
    assert lead.acts(kind, "a.jpg", "c.jpg", key=key, **details).endswith("That has since been undone.")
    assert lead.finds(**wanted) == []
    assert job.project.labels().equals(labels)


def test_a_settled_photo_that_is_sent_needs_another_expert_and_a_ruling_keeps_the_firsts_caption(job):
    lead = Lead(job.usual())
    for path in ("a.jpg", "b.jpg"):
        job.decide(path, "Ana", caption="Her own words.")
    lead.acts("send", "a.jpg", "b.jpg")
    assert sorted(job.queue("Ben")[:2]) == ["a.jpg", "b.jpg"]
    assert "a.jpg" not in job.queue("Ana")
    job.decide("b.jpg", "Ben")
    lead.acts("confirm", "a.jpg")
    assert lead.finds(status="settled") == ["a.jpg", "b.jpg"]
    assert job.final("a.jpg").caption == "Her own words."


def test_known_answers_and_random_checks_are_left_alone(job):
    lead = Lead(job.rusty(6))
    job.decide("0.jpg", "lead")
    with job.store.write() as conn:
        known_answers.mark(conn, "lead", [lead.ids["0.jpg"]])
    job.project.settings(audit_share=1)
    [blind] = job.deal("Ana").cards
    assert "1 photo with a known answer" in lead.acts("send", "0.jpg")
    said = lead.acts("reject", *lead.ids, reason="duplicate")
    assert said.startswith("lead rejected 4 photos")
    assert "1 photo that an expert has as a random check" in said
    assert [lead.ids[path] for path in lead.finds(status="awaiting review")] == [blind.photo]
    lead.undoes()
    lead.finds()
    assert job.deal("lead").cards[0].role == "answer"  # they have seen its class


def test_a_tag_that_an_undo_brings_back_is_still_the_experts(job):
    lead = Lead(job.usual())
    job.decide("a.jpg", "Ana")
    tags.define(lead.handle, "collage")
    [tag] = tags.in_use(lead.handle)
    review.tag(lead.handle, review.Reviewer("Ana", None), "key", lead.ids["a.jpg"], tag.id, "put on")
    lead.acts("untag", "a.jpg", tag="collage")
    lead.undoes()
    assert lead.finds(tag="collage") == ["a.jpg"]
    assert lead.reads("a.jpg")[-1] == "What lead did with the tag “collage” was undone."
    job.project.withdraw("Ana")
    assert lead.finds(tag="collage") == []


def test_a_history_tells_of_the_shared_edits_that_reached_its_caption(job):
    lead = Lead(job.usual())
    untouched = lead.reads("a.jpg")
    job.project.edit_captions("olive", "sooty")
    job.project.edit_captions("sooty patches", "sooty spots")
    job.project.undo_caption_edit(2)
    first, second, undo = lead.reads("c.jpg")[-3:]
    assert first.endswith("became “Apple leaf with sooty patches.”")
    assert second.endswith("became “Apple leaf with sooty spots.”")
    assert undo.endswith("was undone.")
    assert lead.reads("a.jpg") == untouched


def test_words_are_found_in_other_sources_captions_but_not_once_edited_away(job):
    lead = Lead(job.usual())
    assert lead.finds(q="velvety") == []
    job.source("other", "image,crop,disease,caption\nb.jpg,tomato,leaf mould,A Velvety coat.")
    job.project.set_reference("council", captions=True)
    assert lead.finds(q="velvety") == ["b.jpg"]
    job.project.edit_captions("olive", "sooty")
    assert lead.finds(q="olive") == []
    job.project.undo_import(3)
    assert lead.finds(q="velvety") == []
