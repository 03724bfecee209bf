import json

import pytest

from tests.scripted import completion, error, in_turn
from tests.support import run


@pytest.mark.slow
def test_a_member_is_put_through_leafbench_and_cddm_once(job, provider):
    photo = str(job.usual().photo("Rice,Blast/1.jpg"))
    rows = [
        {"image": photo, "task": "DI", "question": f"Q{n}", "A": "Blast", "B": "Smut", "answer": "A"} for n in range(4)
    ]
    rows += [
        {"image": image, "question": "What is it?", "answer": "Rice with Blast."}
        for image in (photo, "x/Rice,Blast/no.jpg")
    ]
    file = job.table("asked.jsonl", "\n".join(map(json.dumps, rows)))
    replies = {
        "Q0": "A",
        "Q1": "B",
        "Q2": completion(None, refusal="A"),
        "Q3": in_turn(error(400), "A"),
        "Wh": "Rice, not blast.",
    }
    provider.set_members(
        job.project, one=lambda seen: reply(seen) if callable(reply := replies[seen.text[:2]]) else reply
    )
    assert "5 requests to send" in run(job.project.folder, "evaluate", file, "--member", "one", "--dry-run").stderr
    first = job.project.evaluate_member(file).scores
    assert (first["leafbench"]["all"]["right"], first["leafbench"]["all"]["n"], first["empty_replies"]) == (1, 3, 1)
    assert [problem["reason"][:15] for problem in first["left_out"]][1:] == ["it got no reply"]
    assert [part["strict"]["right"] for part in first["cddm"].values()] == [1, 0]
    second = json.loads(run(job.project.folder, "evaluate", file, "--member", "one", "--yes", "--json").stdout)
    assert (second["leafbench"]["all"]["right"], len(provider.seen)) == (2, 6)
    assert not any("response_format" in request.body for request in provider.seen)
