"""Writes a small invented table, and the paper's whole protocol on it, for tests/paper-oracle.bats.

Only the random choices are taken from the tools on the PATH: each subject's role, and the first weights.
"""

import io
import subprocess
from dataclasses import dataclass
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from cases import Case, Masks, Point
from reference import Network, batch_loss, belief
from safetensors.numpy import load
from sklearn.metrics import recall_score, roc_auc_score

FOLDER = Path(__file__).with_suffix("")
CLASSES = ["CN", "MCI", "AD"]
VOLUMES = ["Hippocampus", "Ventricles"]
MARKERS = ["ADAS13", "MMSE", "Hippocampus", "ICV", "Ventricles"]
FOLDS, EPOCHS = (0, 3), 12
SPLIT = f"adni-clean {FOLDER.name}/table.csv | adni-split --preset paper --folds 5"
PAPER = Case(
    method="grid", cell="fastgrnn", layers=1, hidden=256, attention=True, head=64, direct=False, classes=3,
    markers=len(MARKERS), loss="evidential", avuc="sample", avuc_start=0.314, kl_epochs=10, epochs=EPOCHS,
    loss_weight=2, marker_weight=1, input_dropout=0, state_dropout=0, attention_dropout=0, head_dropout=0,
)  # fmt: skip


def invent_table(random: np.random.Generator) -> pd.DataFrame:
    """With gaps, single visits, visits that share a month, "X to Y" and reversions."""
    rows = []
    for subject in range(1, 61):
        gaps = random.choice([0.4, 3, 6], random.integers(7), p=[0.15, 0.45, 0.4])
        months = np.cumsum([0, 2.2, *gaps * random.uniform(0.8, 1.2, len(gaps))])[: 1 if subject % 15 == 0 else None]
        start, skull, before = random.uniform(0, 2.6), random.normal(1.5e6, 1.5e5), None
        for month in months:
            stage = np.clip(start + month / 40 + random.normal(0, 0.2), 0, 2.99)
            word = ["NL", "MCI", "Dementia"][int(stage)]
            values = [5 + 10 * stage, 28 - 3 * stage, skull * (0.005 - stage / 2000), skull, skull * (1 + stage) / 60]
            values = np.round(values * random.normal(1, 0.02, len(values)), 1)
            diagnosis = word if before in (None, word) else f"{before} to {word}"
            cells = [cell if random.uniform() > 0.25 else None for cell in [diagnosis, *values]]
            rows.append([subject, round(month, 3), *cells])
            before = word
    return pd.DataFrame(rows, columns=["RID", "Month_bl", "DX", *MARKERS])


def clean(table: pd.DataFrame) -> pd.DataFrame:
    table = table.assign(label=table.DX.str.split().str[-1].map({"NL": 0, "MCI": 1, "Dementia": 2}))
    table = table[~((table.label == 2).groupby(table.RID).cummax() & (table.label < 2))].copy()
    table[VOLUMES] = table[VOLUMES].div(table.groupby("RID").ICV.ffill(), axis=0)
    return table.assign(step=table.Month_bl.round().astype(int))


@dataclass
class Fold:
    table: pd.DataFrame
    roles: pd.Series
    network: Network

    def __post_init__(self) -> None:
        training = self.table[self.table.RID.map(self.roles) == "train"]
        self.table = self.table.assign(**(self.table[MARKERS] - training[MARKERS].mean()) / training[MARKERS].std())
        self.shares = torch.tensor(training.label.value_counts(normalize=True).sort_index().to_numpy())

    def subjects(self, role: str) -> list[pd.DataFrame]:
        return [visits for subject, visits in self.table.groupby("RID") if self.roles[subject] == role]

    def course(self, history: pd.DataFrame, last_step: int) -> list[Point]:
        grid = history.groupby("step")[["label", *MARKERS]].last().reindex(range(last_step + 1))
        grid.iloc[0] = grid.iloc[0].fillna(history[MARKERS].iloc[1:].mean().fillna(0))
        return [Point(None if np.isnan(row[0]) else int(row[0]), torch.tensor(row[1:])) for row in grid.to_numpy()]

    def forecasts(self, role: str) -> pd.DataFrame:
        rows = []
        for visits in self.subjects(role):
            history, future = visits.iloc[: len(visits) // 2], visits.iloc[len(visits) // 2 :]
            read = np.maximum(future.step - 1, history.step.max())
            with torch.no_grad():
                monthly = self.network.on_grid(self.course(history, read.max() + 1), Masks(), self.shares)
            for visit, step in zip(future.itertuples(), read):
                p, u = belief("evidential", monthly[step].logits)
                rows.append([visit.RID, visit.Month_bl, visit.label, *p.tolist(), u.item()])
        return pd.DataFrame(rows, columns=["subject", "month", "label", *CLASSES, "uncertainty"])

    def validate(self) -> tuple[float, float, float]:
        rows = self.forecasts("validation").dropna()
        p, y = rows[CLASSES].to_numpy(), rows.label.to_numpy(int)
        pairs = [(i, np.isin(y, [i, j])) for i, j in permutations(set(y), 2)]
        mauc = np.mean([roc_auc_score(y[both] == i, p[both, i]) for i, both in pairs])
        bca = np.mean([recall_score(y == k, p.argmax(1) == k, average="macro") for k in set(y)])
        confidence = 1 - rows.uncertainty
        gaps = (confidence - (p.argmax(1) == y)).groupby((confidence * 10).astype(int)).sum()
        return mauc, bca, gaps.abs().sum() / len(y)

    def train(self) -> int:
        """An epoch is one batch. Leaves the kept weights in the network, and returns their epoch."""
        courses = [self.course(visits, visits.step.max()) for visits in self.subjects("train") if len(visits) > 1]
        self.validate()
        parameters, best = self.network.parameters, None
        adam = torch.optim.Adam(parameters.values(), 1e-3, weight_decay=1e-4)
        for epoch in range(1, EPOCHS + 1):
            adam.zero_grad()
            batch_loss(PAPER, [self.network.on_grid(c, Masks(), self.shares) for c in courses], epoch, 0).backward()
            adam.step()
            if epoch % 10 == 1 or epoch == EPOCHS:
                mauc, bca, ece = scores = self.validate()
                if not best or mauc / best[0] + bca / best[1] - 2 + (ece >= 0.1) * (1 - ece / best[2]) / 10 > 0:
                    best, kept_epoch, kept = scores, epoch, {k: v.detach().clone() for k, v in parameters.items()}
        parameters.update(kept)
        return kept_epoch


def tools(command: str) -> bytes:
    return subprocess.run(command, shell=True, check=True, capture_output=True, cwd=FOLDER.parent).stdout


def untrained(fold: int) -> Network:
    stream = load(
        tools(f"{SPLIT} | adni-norm | adni-fill --preset paper | ern-train --preset paper --rate 0 --epochs 1")
    )
    return Network(PAPER, lambda name, *shape: torch.tensor(stream[f"model.{fold}.{name}"], dtype=float).view(shape))


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    invent_table(np.random.default_rng(0)).to_csv(FOLDER / "table.csv", index=False)
    table = clean(pd.read_csv(FOLDER / "table.csv"))
    roles = pd.read_csv(io.BytesIO(tools(f"{SPLIT} | adni-dump plan"))).set_index(["fold", "subject"]).role
    for number in FOLDS:
        fold = Fold(table, roles[number], untrained(number))
        print(f"fold {number} keeps epoch {fold.train()}")
        forecasts = fold.forecasts("test").drop(columns="label")
        forecasts.to_csv(FOLDER / f"fold{number}.csv", index=False, float_format="%.7g")


if __name__ == "__main__":
    main()
