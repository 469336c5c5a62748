"""Times a GPU beside PyTorch on that GPU, and beside the CPU engine. COHORTS and YARDSTICK are as for bench."""

import os
import tempfile
from pathlib import Path

from line import HEADER, Line, race
from workshop import TADPOLE_SUBJECTS, Cohort, Run, fastest, run_peer

FOLDS, EPOCHS, MOST_SECONDS = 20, 300, 90
# Where the devices are this close, either is a right choice.
CLOSE_ENOUGH = 0.9


def fastest_peer(cohort: Cohort) -> tuple[str, Run]:
    """Its time for one epoch of one fold."""
    peers = {"PyTorch": ("epoch.py", f"paper {cohort.for_peers(cohort.grid_study)}")}
    if script := os.environ.get("YARDSTICK"):
        peers["yardstick"] = (str(Path(script).resolve()), f"{cohort.table} --style tuned")
    runs = {name: run_peer(script, f"{flags} --device cuda", cohort.folder) for name, (script, flags) in peers.items()}
    return min(runs.items(), key=lambda item: item[1].seconds)


def beside_pytorch(cohort: Cohort, size: str) -> None:
    name, epoch = fastest_peer(cohort)
    for work, flag, folds, times in (("one fold", "--fold 0", 1, 10), (f"{FOLDS} folds", "", FOLDS, 50)):
        ours = cohort.run(f"ern-train --preset paper --device cuda {flag} {cohort.grid_study} >/dev/null")
        theirs = Run(epoch.seconds * EPOCHS * folds, epoch.megabytes)
        print(race(work, ours, name, theirs, times, "peer scaled from an epoch").text(size), flush=True)
    met = ours.seconds <= MOST_SECONDS
    print(Line(work, ours, target=f"<= {MOST_SECONDS} s", met=met, notes="the target is for an H100").text(size))


def choice_of_device(cohort: Cohort, size: str) -> None:
    """Jobs of growing size, which show where the GPU starts to win, and whether auto follows."""
    folds = cohort.forward_study("stage")
    jobs = {
        "default, one fold": f"--fold 0 {folds}",
        "default, 5 folds": folds,
        "paper 5 epochs, one fold": f"--preset paper --epochs 5 --fold 0 {cohort.grid_study}",
        f"paper 5 epochs, {FOLDS} folds": f"--preset paper --epochs 5 {cohort.grid_study}",
    }
    for work, flags in jobs.items():
        auto, cpu, cuda = (
            fastest(f"ern-train --device {device} {flags} >/dev/null", cohort.folder)
            for device in ("auto", "cpu", "cuda")
        )
        name, best = ("cpu", cpu) if cpu.seconds < cuda.seconds else ("cuda", cuda)
        notes = f"ours is auto; the GPU is {cpu.seconds / cuda.seconds:.2f} times as fast as the CPU"
        print(race(work, auto, f"--device {name}", best, CLOSE_ENOUGH, notes).text(size), flush=True)


def main() -> None:
    shaped = Path(os.environ.get("COHORTS", ""), "tadpole-shaped.csv").resolve()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as small:
        cohort = Cohort(Path(scratch), TADPOLE_SUBJECTS, 1, shaped if shaped.exists() else None)
        print(cohort.run("nvidia-smi --list-gpus").output, end="")
        size = "shaped" if cohort.source else "tadpole"
        print(HEADER)
        beside_pytorch(cohort, size)
        choice_of_device(Cohort(Path(small), TADPOLE_SUBJECTS // 10, 1), "small")
        choice_of_device(cohort, size)


if __name__ == "__main__":
    main()
