"""Measure how often the audit's intervals hold the truth, and how wide they are, and print that as JSON.

python -m benchmarks.coverage DATA [RUNS]

Each run deals PlantDoc in a random order of its own to a simulated expert, who answers from published.csv.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

import reviewer
from reviewer.agreement.estimator import wilson_interval
from tests.simulated_review import Scenario, Simulation

SCENARIOS = {
    "200 audits": Scenario(served=790),
    "50 audits": Scenario(served=250),
    "second import": Scenario(served=800, second_import_at=400),
    "second import, just in": Scenario(served=500, second_import_at=400),
    "filters to tomato": Scenario(served=500, crop="tomato"),
    "filters to tomato, pausing the audit half the time": Scenario(served=500, crop="tomato", pauses=True),
    "skips half the wrong and a twentieth of the right": Scenario(served=1000, skips=(0.05, 0.5)),
    **{
        f"200 audits, {crop} alone": Scenario(served=790, about=crop) for crop in ("tomato", "potato", "apple", "grape")
    },
}


def measure(simulation, scenario, runs):
    covered = plain_covered = given = 0
    widths, audits, truth = [], [], simulation.truth_about(scenario.about)
    for seed in range(runs):
        run = simulation.run(scenario, seed)
        if run.estimate:
            given += 1
            covered += run.estimate.low <= truth <= run.estimate.high
            low, high = wilson_interval(run.agreed / run.answered, run.answered)
            plain_covered += low <= truth <= high
            widths.append((run.estimate.high - run.estimate.low, high - low))
            audits.append(run.answered)
    ours, plain = np.mean(widths, axis=0)
    return {
        "truth": round(truth, 4),
        "runs_with_an_estimate": given,
        "answered_in_the_sample": round(np.mean(audits)),
        "covered": round(covered / given, 3),
        "width": round(ours, 3),
        "wilson_covered": round(plain_covered / given, 3),
        "wilson_width": round(plain, 3),
        "narrower": round(1 - ours / plain, 3),
    }


def main():
    folder, runs = Path(sys.argv[1]).resolve() / "plantdoc", int(sys.argv[2]) if sys.argv[2:] else 1000
    with tempfile.TemporaryDirectory() as work, reviewer.open(work) as project:
        project.import_labels(folder / "council.csv")
        project.import_labels(folder / "model_probabilities.csv", source="model")
        simulation = Simulation(project, folder / "published.csv")
    figures = {name: measure(simulation, scenario, runs) for name, scenario in SCENARIOS.items()}
    print(json.dumps({"runs": runs, **figures}, indent=2))


if __name__ == "__main__":
    main()
