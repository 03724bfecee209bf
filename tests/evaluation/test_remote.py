import json

from tests.scripted import completion, error, in_turn
from tests.support import run


def test_a_member_is_put_through_leafbench_and_cddm_once(job, provider):
    photo = str(job.usual().photo("Rice,Blast/1.jpg"))
    rows = [
        {"image": photo, "task": "DI", "question": f"Q{n}", "A": "Blast", "B": "Smut", "answer": "A"} for n in range(4)
    ]
    rows += [
        {"image": its, "question": "What is it?", "answer": "Rice with Blast."}
        for its in (photo, "x/Rice,Blast/no.jpg")
    ]
    file = job.table("asked.jsonl", "\n".join(map(json.dumps, rows)))
    replies = {
        "Q0": "A",
        "Q1": "B",
        "Q2": completion(None, refusal="A"),
        "Q3": in_turn(error(400), "A"),
        "Wh": "Rice, not blast.",
    }
    provider.seat(job.project, one=lambda seen: its(seen) if callable(its := replies[seen.text[:2]]) else its)
    assert "5 requests to send" in run(job.project.folder, "evaluate", file, "--member", "one", "--dry-run").stderr
    first = job.project.evaluate_member(file).scores
    assert (first["leafbench"]["all"]["right"], first["leafbench"]["all"]["n"], first["empty_replies"]) == (1, 3, 1)
    assert [its["reason"][:15] for its in first["left_out"]][1:] == ["it got no reply"]
    assert [its["strict"]["right"] for its in first["cddm"].values()] == [1, 0]
    second = json.loads(run(job.project.folder, "evaluate", file, "--member", "one", "--yes", "--json").stdout)
    assert (second["leafbench"]["all"]["right"], len(provider.seen)) == (2, 6)
    assert not any("response_format" in its.body for its in provider.seen)
