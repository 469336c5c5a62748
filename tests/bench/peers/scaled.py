"""Fold 0 of a study that adni-norm has scaled, for the peers that start from the same numbers as ern-train."""

import argparse

import pandas as pd

CLASSES, COVARIATES = ["CN", "MCI", "AD"], ["AGE", "PTGENDER", "PTEDUCAT", "APOE4"]


def read_study(description: str) -> tuple[pd.DataFrame, list[str]]:
    """The visits, with their subjects' plan, a column for each class and `seen` from 1; and the markers' names."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("visits", help="from adni-dump visits")
    parser.add_argument("plan", help="from adni-dump plan")
    arguments = parser.parse_args()
    visits, plan = pd.read_csv(arguments.visits), pd.read_csv(arguments.plan).query("fold == 0")
    markers = [name for name in visits.columns[3:] if name not in COVARIATES]
    visits[CLASSES] = pd.get_dummies(visits.label)[CLASSES].astype(float).where(visits.label.notna())
    visits["seen"] = visits.groupby("subject").cumcount() + 1
    return visits.merge(plan, on="subject"), markers
