"""Count the wrong labels that the queue finds in its first 10, 20 and 30% of PlantDoc, and print them as JSON.

python -m benchmarks.doubt DATA

published.csv stands in for the expert, and the audit is off.
"""

import json
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd

import reviewer
from tests.experts import Expert, truth_of

FIRST = (178, 357, 535)
# The table under review, whose errors are counted, and the other.
PAIRINGS = (
    ("council.csv", "model_probabilities.csv"),
    ("council.csv", "model_top5.jsonl"),
    ("council.csv", "model.csv"),
    ("model.csv", "council.csv"),
)


def errors_among_first(order, wrong):
    return [sum(path in wrong for path in order[:count]) for count in FIRST]


def council_and_model(folder):
    """Return the council's table, its labels as column numbers, and the model's probabilities, row for row."""
    council = pd.read_csv(folder / "council.csv", index_col="image")
    model = pd.read_csv(folder / "model_probabilities.csv", index_col="image").loc[council.index]
    labels = np.array([model.columns.get_loc(name) for name in council.crop + "|" + council.disease])
    return council, labels, model.to_numpy()


def cleanlab_orders(folder):
    """Return the photos, the most doubtful first, by each of cleanlab's scores and by its confident learning."""
    from cleanlab.filter import find_label_issues  # only the dev extra has it
    from cleanlab.rank import get_label_quality_scores

    council, labels, probabilities = council_and_model(folder)
    orders = {}
    for method in ("self_confidence", "normalized_margin", "confidence_weighted_entropy"):
        orders[method] = np.argsort(get_label_quality_scores(labels, probabilities, method=method), kind="stable")
    flagged = find_label_issues(labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1)
    orders["find_label_issues"] = list(dict.fromkeys([*flagged, *orders["self_confidence"]]))  # then all the others
    return {name: list(council.index[order]) for name, order in orders.items()}


def plain_sum_order(folder):
    """Return the photos by the model's probability for the council's label plus the council's own confidence."""
    council, labels, probabilities = council_and_model(folder)
    return list((council.confidence + probabilities[np.arange(len(labels)), labels]).sort_values(kind="stable").index)


def main():
    folder = Path(sys.argv[1]).resolve() / "plantdoc"
    truth = truth_of(folder / "published.csv")
    labels = {table: truth_of(folder / table) for table, _ in PAIRINGS}
    wrong = {table: {path for path in labels[table] if labels[table][path] != truth[path]} for table in labels}
    baselines = {f"cleanlab {name}": order for name, order in cleanlab_orders(folder).items()}
    baselines["plain_sum"] = plain_sum_order(folder)
    out = {"first": FIRST, "cleanlab": version("cleanlab")}
    out |= {name: errors_among_first(order, wrong["council.csv"]) for name, order in baselines.items()}
    for reviewed, other in PAIRINGS:
        with tempfile.TemporaryDirectory() as work, reviewer.open(work) as project:
            project.import_labels(folder / reviewed, source="reviewed")
            project.import_labels(folder / other, source="other")
            project.set_reference("reviewed")
            project.settings(audit_share=0)
            unlearned = list(project.queue().image)
            served = [path for path, _ in Expert(project, truth).review(FIRST[-1])]
        out[f"{reviewed} beside {other}"] = {
            "errors": len(wrong[reviewed]),
            "before_any_decision": errors_among_first(unlearned, wrong[reviewed]),
            "learning": errors_among_first(served, wrong[reviewed]),
        }
    print(json.dumps(out, indent=2))


if __name__ == "__main__":
    main()
