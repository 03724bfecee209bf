"""Score SmolVLM on half of PlantDoc's test split before and after one LoRA run, and print the figures as JSON.

python -m benchmarks.vision_language DATA [STEPS [WORK]]

The default number of steps is what two cores do in twenty minutes, and far less than one epoch.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import command, evaluated, table
from reviewer.modelling.vlm_prompts import AS_TRAINED
from tests.support import read_csv

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
ASKING = ("--split", "test", "--no-captions", "--prompt", AS_TRAINED)


def figures(data, steps, work):
    project, adapter = work / "project", work / "adapter"
    rows = read_csv(data / "published.csv")
    kept = [row for row in rows if row["split"] == "train"] + [row for row in rows if row["split"] == "test"][::2]
    work.mkdir(exist_ok=True)
    command(project, "import", table(work / "published.csv", kept), "--images", data)
    command(project, "export", work / "export", "--format", "llava", "--include", "all", "--link")
    command(project, "train", work / "export", adapter, "--base", MODEL, "--max-steps", steps, "--batch-size", 4)
    command(project, "predict", "--model", adapter, "--source", "after", *ASKING)
    command(project, "predict", "--model", MODEL, "--source", "before", *ASKING)
    scores = evaluated(project, "before", "after", "--against", "published")
    return {
        "training": json.loads((adapter / "training.json").read_bytes()),
        **{model["name"]: model["heads"] for model in scores["models"]},
        "gain": scores["comparison"]["heads"],
    }


def main():
    with tempfile.TemporaryDirectory() as scratch:
        steps, work = int(sys.argv[2]) if sys.argv[2:] else 32, Path(sys.argv[3] if sys.argv[3:] else scratch)
        print(json.dumps(figures(Path(sys.argv[1]).resolve() / "plantdoc", steps, work.resolve()), indent=2))


if __name__ == "__main__":
    main()
