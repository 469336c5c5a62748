"""XGBoost on longitudinal-to-cross-sectional features, after TADPOLE's winner. Prints the seconds spent fitting."""

import argparse
import time

import numpy as np
import pandas as pd
import xgboost

DEPTHS = 2, 4, 6
SETTINGS = {"objective": "multi:softprob", "tree_method": "hist", "eta": 0.1}
# A subject's pairs are much alike, and without these the trees learn them by heart.
SETTINGS |= {"subsample": 0.8, "colsample_bytree": 0.5, "min_child_weight": 20, "lambda": 100}
VOLUMES = ["Entorhinal", "Fusiform", "Hippocampus", "MidTemp", "Ventricles", "WholeBrain"]


def summarise(visits: pd.DataFrame, markers: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """As of each visit: every marker's last, lowest and highest value and last slope; the months of the first three."""
    values, subject = visits[markers], visits.subject
    months = values.notna().mul(visits.month, axis=0).where(values.notna())

    def carried(frame: pd.DataFrame) -> pd.DataFrame:
        return frame.groupby(subject).ffill()

    def change(frame: pd.DataFrame) -> pd.DataFrame:
        return frame - carried(frame).groupby(subject).shift()

    levels = [carried(frame) for frame in (values, values.groupby(subject).cummin(), values.groupby(subject).cummax())]
    when = [carried(months.where(values == level)) for level in levels]
    return np.hstack([*levels, carried(change(values) / change(months))], dtype="f"), np.hstack(when, dtype="f")


def pair_up(visits: pd.DataFrame, covariates: list[str]) -> tuple[pd.DataFrame, np.ndarray]:
    """Each history prefix with each later diagnosis, and their features."""
    levels, when = summarise(visits, [name for name in visits.columns[2:] if name not in covariates])
    rows = visits[["subject", "month", "label"]].assign(
        row=range(len(visits)), seen=visits.groupby("subject").cumcount() + 1
    )
    pairs = rows.merge(rows.dropna(), on="subject", suffixes=("_from", "")).query("seen_from < seen")
    origin, month = pairs.row_from.to_numpy(), pairs[["month"]].to_numpy("f")
    horizon = month - pairs[["month_from"]].to_numpy("f")
    return pairs, np.hstack(
        [levels[origin], month - when[origin], visits[covariates].to_numpy("f")[origin], month, horizon]
    )


def fit(features: np.ndarray, labels: np.ndarray, stops: np.ndarray, classes: int) -> tuple[xgboost.Booster, float]:
    parts = [(features[rows], labels[rows]) for rows in (~stops, stops)]
    start = time.perf_counter()
    training = xgboost.QuantileDMatrix(*parts[0])
    watched = [(xgboost.QuantileDMatrix(*parts[1], ref=training), "validation")]
    options = {"num_boost_round": 1000, "evals": watched, "early_stopping_rounds": 20, "verbose_eval": False}
    models = [xgboost.train(SETTINGS | {"num_class": classes, "max_depth": d}, training, **options) for d in DEPTHS]
    best = min(models, key=lambda model: model.best_score)
    return best[: best.best_iteration + 1], time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("visits", help="from adni-dump visits")
    parser.add_argument("plan", help="from adni-dump plan")
    parser.add_argument("forecasts", help="the CSV to write")
    parser.add_argument("--folds", type=int, default=5, help="fit only so many")
    parser.add_argument("--classes", default="CN,MCI,AD")
    parser.add_argument("--covariates", default="AGE,PTGENDER,PTEDUCAT,APOE4")
    arguments = parser.parse_args()
    classes = arguments.classes.split(",")
    visits, plan = pd.read_csv(arguments.visits, dtype={"label": str}), pd.read_csv(arguments.plan)
    visits["label"] = visits.label.map({name: index for index, name in enumerate(classes)})
    if "ICV" in visits:
        visits[VOLUMES] = visits[VOLUMES].div(visits.groupby("subject").ICV.ffill(), axis=0)
    pairs, features = pair_up(visits, arguments.covariates.split(","))
    labels, seconds, forecasts = pairs.label.to_numpy(int), 0.0, []
    for fold in range(arguments.folds):
        roles = plan[plan.fold == fold].set_index("subject").loc[pairs.subject]
        role = roles.role.to_numpy()
        fitted, asked = role != "test", (role == "test") & (roles.history.to_numpy() == pairs.seen_from.to_numpy())
        model, took = fit(features[fitted], labels[fitted], role[fitted] == "validation", len(classes))
        seconds += took
        rows = pairs.loc[asked, ["subject", "month"]].assign(fold=fold, truth=np.array(classes)[labels[asked]])
        rows[[f"p_{name}" for name in classes]] = model.inplace_predict(features[asked])
        forecasts.append(rows)
    pd.concat(forecasts).to_csv(arguments.forecasts, index=False)
    print(seconds)


if __name__ == "__main__":
    main()
