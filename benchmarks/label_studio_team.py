"""Label Studio's decisions a second with ten reviewers, which its own script does not measure. Prints JSON.

python benchmarks/label_studio_team.py SCRIPT LABEL_STUDIO_EXE ITEMS IMAGES_DIR

Run it with the Python that runs SCRIPT, the comparison's label_studio.py. It stays on loopback, and stops by itself.
"""

import json
import runpy
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

REVIEWERS, SECONDS = 10, 40


def main():
    script, executable, items, images = sys.argv[1:]
    with tempfile.TemporaryDirectory() as work, runpy.run_path(script)["Studio"](executable, images, work) as studio:
        lead = studio.user("lead")
        studio.create_project(lead)
        studio.import_tasks(lead, int(items))
        team = [studio.user(f"reviewer{number}") for number in range(REVIEWERS)]
        start = time.perf_counter()

        def review(session):
            saved = []
            while time.perf_counter() < start + SECONDS:
                try:
                    studio.accept(session, studio.next_task(session))
                    saved.append(True)
                except RuntimeError:  # it answered with an error
                    saved.append(False)
            return saved

        with ThreadPoolExecutor(REVIEWERS) as pool:
            tries = [was_saved for outcomes in pool.map(review, team) for was_saved in outcomes]
        rate = round(sum(tries) / (time.perf_counter() - start), 1)
    print(json.dumps({"items": int(items), "decisions_per_s": rate, "failed": tries.count(False)}))


if __name__ == "__main__":
    main()
