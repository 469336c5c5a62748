"""Longitudinal-to-cross-sectional features, after TADPOLE's winner, from the table of adni-dump visits."""

import numpy as np
import pandas as pd

LATER_VISITS = 6


class Histories:
    """Each visit stands for the history that ends there, and is named by its row."""

    def __init__(self, visits: pd.DataFrame, covariates: list[str]) -> None:
        self.visits, subject = visits, visits.subject
        self.seen = visits.groupby("subject").cumcount().to_numpy() + 1
        self.month = visits.month.to_numpy("f")

        def carried(frame: pd.DataFrame) -> pd.DataFrame:
            return frame.groupby(subject).ffill()

        def change(frame: pd.DataFrame) -> pd.DataFrame:
            return frame - carried(frame).groupby(subject).shift()

        values = visits.drop(columns=["subject", "month", *covariates])
        months = values.notna().mul(visits.month, axis=0).where(values.notna())
        running = values.groupby(subject)
        self.last, lowest, highest = (carried(frame) for frame in (values, running.cummin(), running.cummax()))
        mean = carried(running.cumsum() / values.notna().groupby(subject).cumsum())
        slope = carried(change(values) / change(months))
        self.levels = np.hstack([self.last, lowest, highest, mean, slope, visits[covariates]], dtype="f")
        dates = [carried(months.where(values == level)) for level in (self.last, lowest, highest)]
        self.dates = np.hstack(dates, dtype="f")

    def features(self, origin: np.ndarray, month: np.ndarray) -> np.ndarray:
        """As of `month`. The first is the last diagnosis, and the last is the horizon."""
        ages = month[:, None] - self.dates[origin]
        return np.column_stack([self.levels[origin], ages, month, month - self.month[origin]])

    def pairs(self, column: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each history, a few of the later visits that have the column, evenly spread, and weights.

        A subject weighs by their visits, as they do in the scores, and not by the square of that.
        """
        known, by_subject = self.visits[column].notna(), self.visits.subject
        total = known.groupby(by_subject).transform("sum").to_numpy()
        later = total - known.groupby(by_subject).cumsum().to_numpy()
        taken = np.minimum(later, LATER_VISITS)
        origin, turn = np.nonzero(np.arange(LATER_VISITS) < taken[:, None])
        stride = later[origin] / taken[origin]
        skipped = ((turn + np.random.default_rng(0).random(len(known))[origin]) * stride).astype(int)
        weight = stride / total[origin]
        return origin, np.flatnonzero(known)[known.cumsum().to_numpy()[origin] + skipped], weight / weight.mean()

    def asked(self, column: str, plan: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The test subjects' histories, and all their later visits that have the column."""
        beyond = self.seen - self.visits.subject.map(plan.history).to_numpy()
        target = np.flatnonzero((beyond > 0) & self.visits[column].notna())
        return target - beyond[target].astype(int), target
