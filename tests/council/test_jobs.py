"""Members' work as stored jobs: stopping, resuming, and what that may cost."""

import hashlib
import json
import threading
from pathlib import Path

import pytest

import reviewer
from reviewer.jobs.records import JobLog
from reviewer.services import council, jobs, models
from reviewer_db import schema
from tests.council.test_spending import EACH, PRICED, started
from tests.scripted import completion, vote
from tests.tiny import Interrupting

SHARED = (("one",), "ours", ("train",), 3, 1.5, True)


def stopped(job, after, step="Asking", **settings):
    """Return the number of a council's job that was stopped once it had done so many of a step."""
    with pytest.raises(KeyboardInterrupt):
        job.project.council(**settings, progress=Interrupting(step, after))
    return job.project.jobs().number.max()


def resume_and_stop(job, number, after):
    with pytest.raises(KeyboardInterrupt):
        job.project.resume_job(number, progress=Interrupting("Asking", after))


@pytest.mark.parametrize(
    "settings",
    [
        council.Diagnose(*SHARED, quorum=1, fallback="model", examples=2),
        council.WriteCaptions(*SHARED, stale=True, examples=1),
        council.WriteQuestions(*SHARED),
        council.Judge(*SHARED, subjects=("answers",), reviewed=True),
        council.EvaluateMember(*SHARED, path=Path("/bench.csv"), images=Path("/photos")),
        models.Predict(None, "owner/model", None, "ours", ("test",), models.PredictOptions("What?", False, 2)),
        models.Train(Path("/export"), Path("/out"), "owner/base", models.TrainOptions(loss_weights=[1, 2, 3, 4])),
    ],
    ids=lambda settings: settings.kind,
)
def test_each_kind_resumes_with_its_own_settings(job, monkeypatch, settings):
    attempts = []

    def stop(self, *_):
        attempts.append(self)
        raise KeyboardInterrupt

    job.usual()
    monkeypatch.setattr(type(settings), "run", stop)
    with pytest.raises(KeyboardInterrupt):
        jobs.run(job.project._handle, settings, "python")
    record = next(JobLog(job.project.folder).latest_first())
    with pytest.raises(KeyboardInterrupt):
        job.project.resume_job(record.number)
    assert attempts == [settings, settings.resumed(job.project._handle, record)]


def test_a_resumed_job_does_not_ask_afresh_again(job, provider):
    provider.set_members(job.rusty(8, "dataset").project, "concurrency = 1", good=vote(), bad="It is a leaf.")
    job.project.council()
    number = stopped(job, 2, afresh=True)
    resume_and_stop(job, number, 1)
    assert 8 < len(provider.asked("bad")) < 16
    job.project.resume_job(number)
    assert (len(provider.asked("good")), len(provider.asked("bad"))) == (8, 16)
    with pytest.raises(reviewer.ReviewerError, match="answered 8 requests"):
        job.project.council(afresh=True)


def test_a_budget_is_for_all_the_attempts_of_a_job(job, provider):
    provider.set_members(job.rusty(30, "dataset").project, f"{PRICED}\nconcurrency = 1", one=vote())
    job.project.council(limit=4)  # another job's, and so not counted
    number = stopped(job, 3, budget=0.2)
    resume_and_stop(job, number, 3)
    assert "of its budget had been spent" in str(job.project.resume_job(number))
    assert 0.2 - 2 * EACH < (len(provider.seen) - 4) * EACH <= 0.2
    assert len(job.project.labels("council")) == len(provider.seen)


def test_a_resumed_job_remembers_that_a_photo_costs_more_than_was_guessed(job, provider):
    dear = completion('{"crop": "maize", "category": "healthy"}', tokens=(25_000, 50))  # 0.255 each
    provider.set_members(job.rusty(10, "dataset").project, f"{PRICED}\nconcurrency = 1", dear=dear)
    result = job.project.resume_job(stopped(job, 0, "Storing", budget=1))
    assert (len(provider.seen), result.requests, result.source) == (3, 0, "council@1")


def test_a_budget_that_cannot_be_accounted_for_is_not_resumed(job, provider):
    provider.set_members(job.rusty(10, "dataset").project, f"{PRICED}\nconcurrency = 1", one=vote())
    number = stopped(job, 2, budget=1)
    provider.set_members(job.project, PRICED, two=vote())
    with pytest.raises(reviewer.ReviewerError, match="what is left of the budget is not known"):
        job.project.resume_job(number)
    assert not provider.asked("two")


@pytest.mark.slow
def test_a_stop_from_another_process_reaches_a_run_that_waits_for_a_slow_reply(job, provider):
    release = threading.Event()
    provider.set_members(job.usual().project, one=lambda _: release.wait(60) and vote())
    with started(job, provider, 1) as process:
        try:
            number = job.project.jobs().number.max()
            assert str(jobs.stop(job.project._handle, number)).startswith("Stopped.")
        finally:
            release.set()
        process.communicate()
    assert (process.returncode, len(provider.seen)) == (1, 1)


def test_paid_replies_keep_the_keys_that_the_first_release_gave_them(job, provider):
    def key(value):
        return int.from_bytes(hashlib.blake2b(json.dumps(value).encode(), digest_size=8).digest()) >> 1

    job.source("dataset", "image,crop,disease,stage,severity,caption\na.jpg,teff,smudge,late,2,Sooty.")
    job.project.import_descriptions(job.table("texts.csv", "crop,problem,late\nteff,smudge,Black."))
    provider.set_members(job.project, One="No JSON.")
    for task in (job.project.council, job.project.caption, job.project.write_questions, job.project.judge):
        with pytest.raises(reviewer.ReviewerError, match="malformed"):
            task()
    sha256, smudge = hashlib.sha256((job.folder / "a.jpg").read_bytes()).hexdigest(), ["teff", "smudge"]
    identities = [
        ["council", sha256, 0],
        ["caption", sha256, smudge, "late", 0],
        ["conversation", ["teff", "smudge", None, [], "late", None, None], "Sooty.", 0],
        ["knowledge", smudge],
        ["judge description", smudge, "late", "Black."],
        ["judge caption", sha256, "Sooty.", smudge],
    ]
    with job.store.read() as conn:
        stored = {row.key for row in conn.execute(schema.replies.select())}
    assert stored == {key(["one", "One", key(identity)]) for identity in identities}
