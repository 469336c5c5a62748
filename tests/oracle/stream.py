"""Python's safetensors loads every stage, and what it writes back is read as the same stream."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

STAGES = [
    "adni-clean",
    "adni-split --folds 3",
    "adni-norm",
    "adni-fill",
    "ern-train --epochs 2 --fold 1",
    "ern-predict",
    "adni-dump model",
]


def run(command: str, given: bytes = b"") -> bytes:
    return subprocess.run(command.split(), input=given, capture_output=True, check=True).stdout


def write_back(stream: bytes, folder: Path, doubled: str | None = None) -> bytes:
    (folder / "ours.st").write_bytes(stream)
    tensors = load_file(folder / "ours.st")
    metadata = safe_open(folder / "ours.st", "numpy").metadata()
    if doubled:
        tensors[doubled] = tensors[doubled] * 2
        del metadata["digest"]
    save_file(tensors, folder / "theirs.st", metadata)
    return (folder / "theirs.st").read_bytes()


def values(study: bytes) -> np.ndarray:
    return np.genfromtxt(run("adni-dump visits", study).decode().splitlines(), delimiter=",")[1:, 3:]


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        ours = theirs = table = run("adni-sim --subjects 60")
        for stage in STAGES:
            ours = run(stage, ours)
            assert run(stage, theirs) == ours, f"{stage} differs on a stream that Python wrote"
            theirs = write_back(ours, folder)
            run("adni-dump info", theirs)
            print("ok", stage)
        study = run("adni-clean", table)
        changed = write_back(study, folder, doubled="cohort.values")
        np.testing.assert_allclose(values(changed), 2 * values(study), rtol=1e-6)
        print("ok a changed study without a digest")


if __name__ == "__main__":
    main()
