"""Count the wrong labels that the queue finds in its first 10, 20 and 30% of PlantDoc, and print them as JSON.

python -m benchmarks.doubt DATA

published.csv stands in for the expert, and the audit is off.
"""

import json
import sys
import tempfile
from pathlib import Path

import reviewer
from tests.experts import Expert, truth_of
from tests.support import read_csv

FIRST = (178, 357, 535)
# The table under review, whose errors are counted, and the other.
LINEUPS = (
    ("council.csv", "model_probabilities.csv"),
    ("council.csv", "model_top5.jsonl"),
    ("council.csv", "model.csv"),
    ("model.csv", "council.csv"),
)


def found(order, wrong):
    return [sum(path in wrong for path in order[:count]) for count in FIRST]


def baselines(folder, wrong):
    """cleanlab's self-confidence is the model's probability for the given label."""
    council = {row["image"]: row for row in read_csv(folder / "council.csv")}
    backing = {}
    for row in read_csv(folder / "model_probabilities.csv"):
        column = "{crop}|{disease}".format(**council[row["image"]])
        backing[row["image"]] = float(row[column])
    return {
        "self_confidence": found(sorted(backing, key=backing.get), wrong),
        "plain_sum": found(sorted(backing, key=lambda path: backing[path] + float(council[path]["confidence"])), wrong),
    }


def main():
    folder = Path(sys.argv[1]).resolve() / "plantdoc"
    truth = truth_of(folder / "published.csv")
    wrong = {
        table: {path for path, said in truth_of(folder / table).items() if said != truth[path]} for table, _ in LINEUPS
    }
    out = {"first": FIRST, **baselines(folder, wrong["council.csv"])}
    for reviewed, other in LINEUPS:
        with tempfile.TemporaryDirectory() as work, reviewer.open(work) as project:
            project.import_labels(folder / reviewed, source="reviewed")
            project.import_labels(folder / other, source="other")
            project.set_reference("reviewed")
            project.settings(audit_share=0)
            unlearned = list(project.queue().image)
            served = [path for path, _ in Expert(project, truth).review(FIRST[-1])]
        out[f"{reviewed} beside {other}"] = {
            "errors": len(wrong[reviewed]),
            "before_any_decision": found(unlearned, wrong[reviewed]),
            "learning": found(served, wrong[reviewed]),
        }
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
