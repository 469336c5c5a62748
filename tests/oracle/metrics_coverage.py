"""How often ern-metrics' 95% intervals of calibration errors hold the true value, on invented forecasts.

    python tests/oracle/metrics_coverage.py [TRIALS]
"""

import io
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from metrics import completed, gaps

CLASSES = np.array(["CN", "MCI", "AD"])
# What each model multiplies the true logits by: 1 is calibrated, and more is overconfident.
MODELS = {"calibrated": 1.0, "bold": 1.3, "rash": 3.0, "timid": 0.5}
METRICS = ["ece", "ece_u"]


def softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits) / np.exp(logits).sum(1, keepdims=True)


def invent(rng: np.random.Generator, subjects: int, spread: float) -> dict[str, pd.DataFrame]:
    """A subject has one to five visits, which share their luck and most of their logits."""
    subject = np.repeat(np.arange(subjects), rng.integers(1, 6, subjects))
    logits = spread * (rng.normal(size=(subjects, 3))[subject] + 0.3 * rng.normal(size=(len(subject), 3)))
    truth = CLASSES[(logits + rng.gumbel(size=(subjects, 3))[subject]).argmax(1)]
    frames = {}
    for name, factor in MODELS.items():
        p = softmax(factor * logits)
        frames[name] = pd.DataFrame(p, columns=[f"p_{label}" for label in CLASSES]).assign(
            subject=subject, truth=truth, uncertainty=1 - (p**2).sum(1)
        )
    return frames


def true_values(rng: np.random.Generator, spread: float) -> dict[tuple[str, str], float]:
    frames = {name: completed(frame) for name, frame in invent(rng, 500_000, spread).items()}
    values = {(name, metric): gaps(frames[name], metric).abs().sum() for name in MODELS for metric in METRICS}
    return values | {("calibrated", "ece"): 0.0}


def intervals(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    flags = ["--format=tsv", "--against=calibrated", "--bootstrap=400", "--threads=1", "--metrics=ece,ece_u"]
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames.items():
            frame.to_csv(Path(folder, name), index=False)
        done = subprocess.run(["ern-metrics", *flags, *frames], cwd=folder, capture_output=True, check=True)
    return pd.read_csv(io.BytesIO(done.stdout), sep="\t").query("metric in @METRICS")


def main() -> None:
    rng, trials = np.random.default_rng(0), int(sys.argv[1]) if len(sys.argv) > 1 else 300
    print("spread subjects kind least_coverage mean_width")
    for spread in (1.5, 4.0, 12.0):
        true = true_values(rng, spread)
        for subjects in (20, 60, 600):
            found = pd.concat([intervals(invent(rng, subjects, spread)) for _ in range(trials)], ignore_index=True)
            found["kind"] = np.where(found.group == "pooled", "score", "difference")
            target = [
                true[row.model, row.metric] - (row.kind == "difference") * true["calibrated", row.metric]
                for row in found.itertuples()
            ]
            found["held"] = (found.low <= target) & (found.high >= target)
            for kind, rows in found.groupby("kind"):
                coverage = rows.groupby(["model", "metric"]).held.mean().min()
                print(spread, subjects, kind, f"{coverage:.3f} {(rows.high - rows.low).mean():.3f}", flush=True)


if __name__ == "__main__":
    main()
