"""Prints the seconds that pandas takes to give each test visit its subject's last diagnosis and values."""

import timeit

import pandas as pd
from scaled import read_study


def carry(visits: pd.DataFrame, markers: list[str]) -> pd.DataFrame:
    tested = visits[visits.role == "test"]
    is_history = tested.seen <= tested.history
    latest = tested[is_history].groupby("subject")[["label", *markers]].last()
    return tested.loc[~is_history, ["subject", "month"]].join(latest, on="subject")


if __name__ == "__main__":
    study = read_study(__doc__)
    print(min(timeit.repeat(lambda: carry(*study), number=1, repeat=5)))
