"""Any history of decisions, undos, merges and imports gives the labels and rates of a simple model of the rules."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import reviewer
from reviewer.review.decisions import RefusedError
from tests.db.simple_model import COUNTS, PARTS, WRONG, Act, Model
from tests.support import Job

# The starter vocabulary knows none of these, so only a merge makes two of them one.
CROPS, DISEASES = ("teff", "fonio"), ("smudge", "speckle", "fleck", "smear")
FIRST = {
    "council": {"0.jpg": ("teff", "smudge"), "1.jpg": ("teff", "speckle"), "2.jpg": ("fonio", "fleck")},
    "model": {"0.jpg": ("teff", "smudge"), "1.jpg": ("teff", "smear")},
}
SETTINGS = settings(
    max_examples=6,
    stateful_step_count=30,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)

# Hypothesis favours small and repeated values, which in so few histories would leave most outcomes unvisited.
chance = st.randoms(use_true_random=True)


class Histories(RuleBasedStateMachine):
    def __init__(self, folder, postgres):
        super().__init__()
        if postgres:
            postgres.name_in(folder / "project")
        self.project = reviewer.open(folder / "project")
        self.job = Job(self.project, folder / "photos")

    def teardown(self):
        self.project.close()

    @initialize(rng=chance)
    def begin(self, rng):
        self.model = Model(overlap=rng.choice((1, 2)))
        for name, table in FIRST.items():
            self.import_table(name, table)
        self.project.settings(overlap=self.model.overlap)
        self.save(rng, "0.jpg", "ann", "answer")

    def import_table(self, name, table):
        versions = self.model.versions.setdefault(name, [])
        versions.append(table)
        rows = (f"{photo},{crop},{disease},{1 / len(versions)}" for photo, (crop, disease) in table.items())
        self.job.source(name, "\n".join(("image,crop,disease,confidence", *rows)))

    def save(self, rng, photo, who, role):
        started = self.model.start(photo)
        others = [act.saved for act in self.model.standing() if act.photo == photo]
        saved = rng.choice([started, (started[0], rng.choice(DISEASES)), any_diagnosis(rng), *others])
        reason = rng.choice((None, None, None, None, "symptoms unclear", WRONG, WRONG))
        own = [act.key for act in self.model.standing() if (act.photo, act.who, act.role) == (photo, who, role)]
        about = {"role": role, "reason": reason, "replaces": own[0] if own else None}
        answer = self.job.answer(photo, who, about=about, crop=saved[0], disease=saved[1])
        self.job.send(answer, who)
        if rng.random() < 0.2:
            self.job.send(answer, who)
        self.model.add(Act(answer.key, photo, who, role, started, saved, reason))

    @rule(rng=chance)
    def decide(self, rng):
        photo = rng.choice(self.model.photos)
        for who in rng.sample(("ann", "bo", "cy", "di"), rng.randint(1, 3)):
            self.save(rng, photo, who, "answer")

    @precondition(lambda self: self.model.acts)
    @rule(rng=chance)
    def amend(self, rng):
        act = rng.choice(self.model.standing())
        self.save(rng, act.photo, act.who, act.role)

    @precondition(lambda self: self.model.acts)
    @rule(rng=chance)
    def settle(self, rng):
        self.save(rng, rng.choice(self.model.acts).photo, rng.choice(("lead", "ann")), "ruling")

    @precondition(lambda self: self.model.acts)
    @rule(rng=chance)
    def undo(self, rng):
        act = rng.choice(self.model.acts)
        if act in self.model.standing():
            self.job.undo(act.key, act.who)
            self.model.acts.remove(act)
        else:
            with pytest.raises(RefusedError, match="amended since"):
                self.job.undo(act.key, act.who)

    @precondition(lambda self: len(self.model.merged) < 2)
    @rule(rng=chance)
    def merge_names(self, rng):
        kinds = ([name for name in names if name not in self.model.merged] for names in (CROPS, DISEASES, DISEASES))
        name, into = rng.sample(rng.choice([names for names in kinds if len(names) > 1]), 2)
        self.project.merge_names(name, into)
        self.model.merged[name] = into

    @rule(rng=chance)
    def import_again(self, rng):
        name = rng.choice(list(FIRST))
        versions = self.model.versions[name]
        if len(versions) > 2 or rng.random() < 0.4:
            self.project.import_labels(self.job.folder / f"{name}.csv")
        else:
            new = [f"{len(self.model.photos)}.jpg"] if name == "council" else []
            changes = {photo: any_diagnosis(rng) for photo in (rng.choice(self.model.photos), *new)}
            self.import_table(name, versions[-1] | changes)

    @invariant()
    def final_labels_are_the_models(self):
        rows = self.project.labels().fillna("").itertuples()
        assert {row.image: (row.status, row.crop, row.disease) for row in rows} == self.model.labels()

    @invariant()
    def rates_are_the_models(self):
        report = self.project.report()
        rates = {
            title: {field: {name: source[field][name] for name in (*COUNTS, "rate")} for field in PARTS}
            for title, source in report["sources"].items()
        }
        assert rates == self.model.rates()
        assert report["verdicts"] == self.model.verdicts()


def any_diagnosis(rng):
    return rng.choice(CROPS), rng.choice(DISEASES)


@pytest.mark.slow
def test_any_history_gives_the_labels_and_rates_of_the_simple_model(backend, tmp_path, request):
    postgres = request.getfixturevalue("postgres") if backend == "postgresql" else None
    run_state_machine_as_test(lambda: Histories(Path(tempfile.mkdtemp(dir=tmp_path)), postgres), settings=SETTINGS)
