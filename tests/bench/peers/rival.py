"""Forecasts stages, a marker and a risk on a plan's folds, into LEARNER.TASK.csv. Prints the CPU seconds spent."""

import argparse
import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
from histories import Histories
from learners import LEARNERS, Examples, Learner, tuned

BANDS = 6
CENSORED, EVENT, STATUSES = 0, 1, 3


@dataclass
class Rival:
    learner: Learner
    histories: Histories
    plan: pd.DataFrame  # of the test subjects

    def cross_validate(self, examples: Examples, asked: np.ndarray, subject: np.ndarray) -> np.ndarray:
        """Subjects outside the plan get NaN."""
        trained, tested = (self.plan.fold.reindex(who).to_numpy() for who in (examples.subject, subject))
        forecasts = np.full((len(asked), examples.outcomes) if examples.outcomes else len(asked), np.nan)
        for fold in self.plan.fold.unique():
            forecasts[tested == fold] = tuned(self.learner, examples[trained != fold], asked[tested == fold])
        return forecasts

    def at_visits(self, column: str, start: np.ndarray, outcomes: int) -> tuple[pd.DataFrame, np.ndarray]:
        """Forecasts the column's change from each history's `start`."""
        histories, visits = self.histories, self.histories.visits
        subject, month = visits.subject.to_numpy(), histories.month
        origin, target, weight = histories.pairs(column)
        change = (visits[column].to_numpy()[target] - start[origin]).astype(int if outcomes else float)
        examples = Examples(histories.features(origin, month[target]), change, weight, subject[origin], outcomes)
        origin, target = histories.asked(column, self.plan)
        rows = visits.iloc[target][["subject", "month"]].assign(truth=visits[column], start=start[origin])
        return rows, self.cross_validate(examples, histories.features(origin, month[target]), subject[origin])

    def stages(self, classes: list[str]) -> pd.DataFrame:
        rows, forecasts = self.at_visits("label", np.zeros(len(self.histories.month)), len(classes))
        rows[[f"p_{name}" for name in classes]] = forecasts
        return rows.drop(columns="start").assign(truth=np.array(classes)[rows.truth.astype(int)])

    def marker(self, name: str) -> pd.DataFrame:
        last = self.histories.last[name].fillna(self.histories.visits[name].median())
        rows, changes = self.at_visits(name, last.to_numpy(), 0)
        return rows.assign(estimate=rows.start + changes)

    def risks(self, landmarks: pd.DataFrame) -> pd.DataFrame:
        """Cause-specific hazards in discrete time. Someone censored in a band counts if they saw half of it."""
        visits = self.histories.visits[["subject", "month"]].astype({"month": float}).reset_index()
        rows = landmarks.assign(month=landmarks.landmark.astype(float)).sort_values("month")
        rows = pd.merge_asof(rows, visits.sort_values("month"), on="month", by="subject", direction="nearest")
        origin, subject = rows["index"].to_numpy().repeat(BANDS), rows.subject.to_numpy().repeat(BANDS)
        band, status = np.tile(np.arange(BANDS), len(rows)), rows.status.to_numpy().repeat(BANDS)
        x = np.column_stack([self.histories.features(origin, self.histories.month[origin]), np.eye(BANDS)[band], band])
        left = (rows.time / rows.horizon * BANDS).to_numpy().repeat(BANDS) - band
        examples = Examples(x, np.where(left <= 1, status, CENSORED), np.ones(len(x)), subject, STATUSES)
        at_risk = left > np.where(status == CENSORED, 0.5, 0)
        risk, free = 0, 1
        for hazards in self.cross_validate(examples[at_risk], x, subject).reshape(-1, BANDS, STATUSES).swapaxes(0, 1):
            risk, free = risk + free * hazards[:, EVENT], free * hazards[:, CENSORED]
        return rows.assign(risk=risk).dropna(subset="risk")[
            ["subject", "landmark", "horizon", "risk", "time", "status"]
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("learner", choices=LEARNERS)
    parser.add_argument("visits", help="from adni-dump visits")
    parser.add_argument("plan", help="from adni-dump plan")
    parser.add_argument("--classes", nargs="+", required=True)
    parser.add_argument("--covariates", nargs="*", default=[])
    parser.add_argument("--marker")
    parser.add_argument(
        "--follow-up", help="one class and horizon from every visit, from ern-metrics --table follow-up"
    )
    parser.add_argument("--folds", type=int, default=1000, help="fit only so many")
    given = parser.parse_args()
    text = {"subject": str, "label": str}
    visits, plan = pd.read_csv(given.visits, dtype=text), pd.read_csv(given.plan, dtype=text)
    visits["label"] = visits.label.map({name: index for index, name in enumerate(given.classes)})
    plan = plan[(plan.role == "test") & (plan.fold < given.folds)].set_index("subject")
    landmarks = pd.read_csv(given.follow_up, sep="\t", dtype=text).dropna(subset="status") if given.follow_up else None

    start = time.process_time()
    rival = Rival(LEARNERS[given.learner], Histories(visits, given.covariates), plan)
    tables = {"stages": rival.stages(given.classes)}
    if given.marker:
        tables["marker"] = rival.marker(given.marker)
    if given.follow_up:
        tables["risks"] = rival.risks(landmarks.astype({"status": int}))
    print(time.process_time() - start)
    for task, table in tables.items():
        table.to_csv(f"{given.learner}.{task}.csv", index=False)


if __name__ == "__main__":
    main()
