"""The expected ids are those that the first release gave, most of them in formats/0005.sql."""

import json
import sqlite3
from collections import namedtuple
from contextlib import closing

from reviewer_db.queries import label_values, questions
from reviewer_db.records import Diagnosis, Exchange, Label
from tests.db.formats import make


def released_rows(query):
    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript((make.HERE / "0005.sql").read_text(encoding="utf-8"))
        rows = db.execute(query).fetchall()
    assert rows
    return rows


def with_a_new_first_field(record):
    return namedtuple("Wider", ("new", *record._fields))(new=None, **record._asdict())


def test_a_label_keeps_its_id_whatever_its_caption_and_when_a_field_is_added():
    query = "SELECT id, crop, disease, pest, further, stage, severity FROM findings"
    for id, crop, disease, pest, further, stage, severity in released_rows(query):
        problems = {"disease": disease, "pest": pest, "further": tuple(json.loads(further))}
        label = Label(crop=crop, **problems, stage=stage, severity=severity, caption="Any caption.")
        assert label_values.id_of(label) == label_values.id_of(with_a_new_first_field(label)) == id


def test_a_label_with_every_field_keeps_its_id():
    label = Label(crop="maïs", disease="rust", pest="aphid", further=("drought",), stage="early", severity="2")
    assert label_values.id_of(label) == 3909301611622717861


def test_every_field_of_a_label_is_stored():
    assert {*label_values.STORED_FIELDS, "caption"} == set(Label._fields)


def test_an_exchange_keeps_its_id_when_a_field_is_added():
    query = "SELECT id, question, answer, options, task, crop, problem, general FROM exchanges"
    for id, question, answer, options, task, crop, problem, general in released_rows(query):
        options = tuple(json.loads(options or "[]"))
        exchange = Exchange(question, answer, options, task, Diagnosis(crop, problem), bool(general))
        assert questions.id_of(exchange) == questions.id_of(with_a_new_first_field(exchange)) == id
