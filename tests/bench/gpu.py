"""Times the paper's experiment on a card, beside PyTorch on the same card. COHORTS and YARDSTICK are as for bench."""

import os
import tempfile
from pathlib import Path

from line import HEADER, Line, race
from workshop import TADPOLE_SUBJECTS, Cohort, Run, run_peer

FOLDS, EPOCHS, MOST_SECONDS = 20, 300, 90


def fastest_peer(cohort: Cohort) -> tuple[str, Run]:
    """Its time for one epoch of one fold."""
    peers = {"PyTorch": ("epoch.py", f"paper {cohort.for_peers(cohort.grid_study)}")}
    if script := os.environ.get("YARDSTICK"):
        peers["yardstick"] = (str(Path(script).resolve()), f"{cohort.table} --style tuned")
    runs = {name: run_peer(script, f"{flags} --device cuda", cohort.folder) for name, (script, flags) in peers.items()}
    return min(runs.items(), key=lambda item: item[1].seconds)


def benchmark(cohort: Cohort, size: str) -> None:
    name, epoch = fastest_peer(cohort)
    print(HEADER)
    for work, flag, folds, times in (("one fold", "--fold 0", 1, 10), (f"{FOLDS} folds", "", FOLDS, 50)):
        ours = cohort.run(f"ern-train --preset paper --device cuda {flag} {cohort.grid_study} >/dev/null")
        theirs = Run(epoch.seconds * EPOCHS * folds, epoch.megabytes)
        print(race(work, ours, name, theirs, times, "peer scaled from an epoch").text(size), flush=True)
    met = ours.seconds <= MOST_SECONDS
    print(Line(work, ours, target=f"<= {MOST_SECONDS} s", met=met, notes="the target is for an H100").text(size))


def main() -> None:
    shaped = Path(os.environ.get("COHORTS", ""), "tadpole-shaped.csv").resolve()
    with tempfile.TemporaryDirectory() as scratch:
        cohort = Cohort(Path(scratch), TADPOLE_SUBJECTS, 1, shaped if shaped.exists() else None)
        print(cohort.run("nvidia-smi --list-gpus").output, end="")
        benchmark(cohort, "shaped" if cohort.source else "tadpole")


if __name__ == "__main__":
    main()
