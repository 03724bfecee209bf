"""Texts in one block, and letting go of what searches and shared edits have read."""

import random
import weakref

import numpy as np

from reviewer import memory_cache, packed_texts
from reviewer.packed_texts import DistinctTexts
from reviewer.review import caption_choices, caption_index
from reviewer.services import browse, captions


def test_packed_texts_answer_as_a_dictionary_of_strings_does(monkeypatch):
    monkeypatch.setattr(packed_texts, "hash", lambda text: hash(text) % 50 - 25, raising=False)  # so that many collide
    draw, expected, texts = random.Random(0), {"": 0}, DistinctTexts()
    for _ in range(500):
        text = "".join(draw.choices("aßÉ病🍅\0", k=draw.randrange(5)))
        assert (texts.number(text), text in texts) == (expected.get(text), text in expected)
        assert texts.add(text) == expected.setdefault(text, len(expected))
    assert list(texts) == [texts[number] for number in range(len(texts))] == list(expected)
    for phrase in ("a", "ss", "é病", "🍅\0a", "\ud83c"):  # none is found across two texts, or in part of a letter
        holds = [phrase in text.casefold() for text in expected]
        assert texts.folded.holding(phrase).tolist() == holds
        assert texts.folded.holding(phrase, np.array([9, 2])).tolist() == [holds[9], holds[2]]
    other = texts.copy()
    assert (other.add("new"), other.number("a"), other.folded[len(texts)]) == (len(texts), expected["a"], "new")
    assert "new" not in texts
    assert list(packed_texts.PackedTexts(["Brown SPOTS.", "", "Rust"]).folded) == ["brown spots.", "", "rust"]


def found(job, words):
    return browse.find(job.project._handle, "lead", browse.Search(q=words)).count


def captions_in_memory(job):
    with job.store.read() as conn:
        return weakref.ref(caption_index.as_arrived(conn).texts)


def test_captions_are_let_go_only_when_unused_and_the_review_screen_does_not_read_them_again(job, monkeypatch):
    def usual():
        with job.store.read() as conn:
            return [text for each in caption_choices.by_class(conn, "expert") for text in each.usual]

    job.rusty(3)
    assert (found(job, "pustules"), usual()) == (3, ["Orange pustules."])
    kept = captions_in_memory(job)
    memory_cache.release_unused()
    assert kept()

    monkeypatch.setattr(memory_cache, "UNUSED_S", 0)
    memory_cache.release_unused()
    assert kept() is None
    with monkeypatch.context() as patch:
        patch.delattr(caption_index, "_read")
        assert usual() == ["Orange pustules."]
    job.project.edit_captions("pustules", "spots")
    assert (found(job, "pustules"), found(job, "spots"), usual()) == (0, 3, ["Orange spots."])


def test_a_request_is_right_though_all_is_let_go_in_the_middle_of_it(job, monkeypatch):
    def let_go_at_once():
        cache = large()
        memory_cache.release_unused()
        return cache

    large = memory_cache.large
    monkeypatch.setattr(memory_cache, "UNUSED_S", 0)
    monkeypatch.setattr(memory_cache, "large", let_go_at_once)
    job.rusty(3).decide("0.jpg", caption="Two lesions.")
    assert job.project.edit_captions("pustules", "spots").photos == 2
    assert [(each.text, each.photos) for each in captions.texts(job.project._handle, "SPOTS", 0).texts] == [
        ("Orange spots.", 2)
    ]
    assert [found(job, words) for words in ("pustules", "lesions", "2.jpg spots")] == [0, 1, 1]
