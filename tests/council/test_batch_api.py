"""The Batch API, through the real SDK and a server on loopback."""

import pytest

import reviewer
from reviewer.council import provider_batch
from reviewer.services import council, council_setup, jobs
from reviewer.services.project import ProjectHandle
from reviewer_models import openai_batches
from tests.scripted import Http, error, in_turn, vote
from tests.scripted_batches import BatchServer

PRICED = "input_price = 10\noutput_price = 100\nmax_tokens = 100\n"
BATCHED = PRICED + "batch = true\n"
EACH = (1000 * 10 + 50 * 100) / 1e6


class KilledError(BaseException):
    """Ends a run with nothing cancelled or recorded, as a kill does."""


@pytest.fixture
def server(job):
    with BatchServer() as server:
        server.set_members(job.rusty(7, "dataset").project, BATCHED, gpt=vote(caption="Dark\u2028rings."))
        yield server


@pytest.fixture
def handle(job):
    handle = ProjectHandle(job.project.folder)
    yield handle
    handle.close()


def paid(server):
    return len(server.seen) + len(server.charged)


def run_until_waiting(handle, ending, **settings):
    def progress(step, done, total):
        if str(step).startswith("Waiting for 127.0.0.1, which can take up to 24 hours: "):
            assert total is None  # so no time left is guessed
            raise ending

    with pytest.raises(ending):
        jobs.run(handle, council.Diagnose(**settings), "python", progress)
    return jobs.recent(handle, ["council"])[0].number


def test_batches_cost_half_share_the_cache_and_leave_no_file(job, server):
    halved = job.project.council(dry_run=True)
    result = job.project.council()
    assert (result.requests, len(server.seen), len(server.charged), server.files) == (7, 1, 6, {})
    assert result.cost == pytest.approx(EACH + 6 * EACH / 2)
    assert "answered 6 requests in batches" in str(result)
    server.set_members(job.project, PRICED, gpt=vote())
    assert job.project.council().requests == 0
    server.set_members(job.project, PRICED, other=vote())
    assert job.project.council(dry_run=True).cost == pytest.approx(2 * halved.cost)
    assert "at half price" in str(halved)


def test_results_in_any_order_reach_their_own_photos(job, server):
    def by_photo(seen):
        return vote(caption=f"Size {len(seen.files[0])} and {hash(seen.files[0])}.")

    server.set_members(job.project, BATCHED, gpt=by_photo)
    job.project.council()
    server.set_members(job.project, PRICED, direct=by_photo)
    job.project.council()
    replies = {(row["member"], row["image"]): row["reply"] for row in job.project.replies().to_dict("records")}
    assert len(set(replies.values())) == 7
    assert all(text == replies["direct", image] for (_, image), text in replies.items())


def test_a_batch_takes_the_fields_that_the_first_request_showed_to_be_right(job, server):
    refusal = error(400, "Use 'max_completion_tokens' instead.")
    server.script["gpt"] = lambda seen: refusal if "max_tokens" in seen.body else vote()
    assert (job.project.council().requests, len(server.charged)) == (7, 6)


def test_files_keep_to_their_limits_and_to_a_queue_that_is_full(job, server, monkeypatch):
    monkeypatch.setattr(openai_batches, "MOST_REQUESTS", 4)
    server.most_queued = 2
    assert (job.project.council().requests, paid(server), server.files) == (7, 7, {})
    assert max(batch["request_counts"]["total"] for batch in server.batches.values()) == 4
    monkeypatch.setattr(openai_batches, "MOST_BYTES", most := server.sizes[0] // 3)
    server.sizes.clear()
    server.set_members(job.project, BATCHED, other=vote())
    assert job.project.council().requests == 7
    assert max(server.sizes) <= most


def test_what_expired_or_met_a_server_error_goes_again_and_what_was_rejected_does_not(job, server):
    server.endings = [("expired", 3)]
    server.script["gpt"] = in_turn(vote(), vote(), error(500), error(400, "Bad photo."), vote())
    result = job.project.council()
    assert (result.requests, result.failed, paid(server), server.files) == (6, 1, 6, {})
    assert "1 failed: error 400: Bad photo" in str(result)
    assert (job.project.council().requests, paid(server)) == (1, 7)


@pytest.mark.parametrize("call", ["POST files", "POST batches", "GET batches", "GET content", "DELETE files"])
def test_a_lost_reply_costs_nothing(job, server, call):
    server.faults[call] = ["lost"]
    assert job.project.council().requests == 7
    job.project.council()
    assert (paid(server), len(server.batches), server.files) == (7, 1, {})


def test_a_batch_that_was_never_made_is_sent_again_once_it_cannot_appear(job, server, monkeypatch):
    monkeypatch.setattr(provider_batch, "SETTLE_S", 0.2)
    server.faults["POST batches"] = [error(502)]
    assert (job.project.council().requests, paid(server), server.files) == (7, 7, {})
    assert server.calls["GET batches"] > 3


@pytest.mark.parametrize("step", ["upload", "create", "download", "delete"])
def test_a_kill_after_any_call_costs_nothing(job, server, handle, monkeypatch, step):
    real = getattr(openai_batches.BatchApi, step)

    def then_killed(*arguments):
        real(*arguments)
        raise KilledError

    with monkeypatch.context() as patch:
        patch.setattr(openai_batches.BatchApi, step, then_killed)
        with pytest.raises(KilledError):
            job.project.council()
    for n in range(3):  # other people's, which put it on a later page of the list
        server.batches[f"x{n}"] = {"id": f"x{n}", "input_file_id": "x", "created_at": 2**31, "status": "failed"}
    jobs.resume(handle, jobs.recent(handle, ["council"])[0].number, "python")
    assert (len(job.project.replies()), paid(server), server.files) == (7, 7, {})


def test_a_direct_run_collects_what_is_with_the_provider_and_another_key_loses_nothing(job, server, handle):
    run_until_waiting(handle, KilledError)
    server.set_members(job.project, PRICED, gpt=vote())
    estimate = job.project.council(dry_run=True)
    assert estimate.requests == 0
    assert "gpt has 6 requests at 127.0.0.1 from an earlier run" in str(estimate)
    server.faults["GET batches"] = [error(404, "No such batch.")]
    with pytest.raises(reviewer.ReviewerError, match="They stay there, and nothing is sent again"):
        job.project.council()
    assert "still has 6 requests" in str(job.project.council(budget=0))
    assert (job.project.council().requests, paid(server), len(server.seen)) == (6, 7, 1)


def test_stop_cancels_and_resuming_pays_only_for_the_rest(job, server, handle):
    number = run_until_waiting(handle, KeyboardInterrupt)
    assert [batch["status"] for batch in server.batches.values()] == ["cancelling"]
    assert jobs.resume(handle, number, "python").requests == 6
    assert (len(job.project.replies()), paid(server), server.files) == (7, 7, {})


def test_a_budget_counts_what_is_in_flight_and_a_mixed_council_ends_on_whole_votes(job, server, handle):
    server.set_members(job.project, PRICED, direct=vote(), gpt=vote())
    file = job.project.folder / "reviewer.toml"
    file.write_text(file.read_text() + "batch = true\n")
    number = run_until_waiting(handle, KilledError, budget=0.125)
    in_flight = sum(batch["request_counts"]["total"] for batch in server.batches.values())
    assert 0 < len(server.seen) * EACH + in_flight * (1000 * 10 + 100 * 100) / 2e6 <= 0.125
    result = jobs.resume(handle, number, "python")
    assert 0.09 < len(server.seen) * EACH + len(server.charged) * EACH / 2 <= 0.125
    assert len(server.asked("direct")) == len(server.asked("gpt")) + len(server.charged) < 7
    assert "The budget left" in str(result)


@pytest.mark.parametrize(
    ("endings", "faults", "words"),
    [
        ([("failed", 0)], {}, "This model takes no batches"),
        ([("cancelled", 2)], {}, "the batch was cancelled"),
        ([], {"POST files": [Http(404, b"Not found")]}, "If this server has no Batch API"),
    ],
)
def test_batches_that_do_not_go_through_make_no_version_and_never_fall_back_on_the_full_price(
    job, server, endings, faults, words
):
    server.endings, server.faults = list(endings), {call: list(replies) for call, replies in faults.items()}
    with pytest.raises(reviewer.ReviewerError, match=f"(?s)No version was made.*{words}"):
        job.project.council()
    assert (len(server.seen), server.files) == (1, {})
    job.project.council()
    assert paid(server) == 7


def test_captions_go_in_batches_too(job, server):
    server.script["gpt"] = {"caption": "Orange pustules cover the leaf."}
    assert (job.project.caption().requests, len(server.charged)) == (7, 6)


def test_batches_are_not_stranded_by_a_new_address_or_a_removal(job, server, handle):
    run_until_waiting(handle, KilledError)
    seen, moved = council_setup.member_form(handle, "gpt"), server.url.replace("127.0.0.1", "localhost")
    with pytest.raises(reviewer.ReviewerError, match="gpt has 6 requests in batches"):
        council_setup.save_member(handle, "gpt", seen | {"base_url": moved}, seen)
    with pytest.raises(reviewer.ReviewerError, match="gpt has 6 requests in batches"):
        council_setup.remove_member(handle, "gpt", seen)
    file = handle.folder / "reviewer.toml"
    file.write_text(file.read_text().replace(server.url, moved))
    with pytest.raises(reviewer.ReviewerError, match="paid for twice"):
        job.project.council()
    council_setup.save_member(handle, "gpt", seen, seen | {"base_url": moved})
    assert (job.project.council().requests, paid(server)) == (6, 7)
    council_setup.remove_member(handle, "gpt", seen)


def test_the_estimate_names_a_key_that_is_needed_only_to_collect(job, server, handle):
    run_until_waiting(handle, KilledError)
    server.set_members(job.project, BATCHED + 'api_key_env = "REVIEWER_KEY_UNSET"', gpt=vote())
    estimate = job.project.council(dry_run=True)
    assert (estimate.requests, estimate.lacks_key) == (0, True)


def test_a_new_job_makes_no_version_without_the_votes_that_a_stop_cancelled(job, server, handle):
    server.set_members(job.project, BATCHED, gpt=vote(), other=vote())
    server.is_slow = True
    run_until_waiting(handle, KeyboardInterrupt)
    server.is_slow = False
    with pytest.raises(reviewer.ReviewerError, match="Run it again to send the rest"):
        job.project.council()
    assert (job.project.council().source, paid(server)) == ("council@1", 14)


def test_a_job_is_not_resumed_with_a_model_that_no_estimate_showed(job, server, handle):
    number, seen = run_until_waiting(handle, KeyboardInterrupt), council_setup.member_form(handle, "gpt")
    council_setup.save_member(handle, "gpt", seen | {"model": "dearer"}, seen)
    with pytest.raises(reviewer.ReviewerError, match="Make a new estimate"):
        jobs.resume(handle, number, "python")
    assert not server.asked("dearer")
