"""Three learners. Each fits one inner fold, and yields for each of its settings the held-out loss and its forecasts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xgboost
from scipy.special import ndtri
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

INNER_FOLDS, DROPOUT = 5, 0.1


@dataclass
class Examples:
    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray
    subject: np.ndarray
    outcomes: int  # 0 for a number, whose median is wanted

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(self.x[rows], self.y[rows], self.weight[rows], self.subject[rows], self.outcomes)

    def loss(self, forecasts: np.ndarray) -> float:
        if not self.outcomes:
            return np.average(abs(forecasts - self.y), weights=self.weight)
        return np.average(-np.log(forecasts[np.arange(len(self.y)), self.y].clip(1e-6)), weights=self.weight)


Candidates = Iterator[tuple[float, np.ndarray]]
Learner = Callable[[Examples, Examples, np.ndarray], Candidates]


def trees(train: Examples, held: Examples, asked: np.ndarray) -> Candidates:
    # A subject's pairs are much alike, and without these the trees learn them by heart.
    settings = {"eta": 0.1, "subsample": 0.7, "colsample_bytree": 0.6, "lambda": 10, "max_bin": 64}
    settings |= {"objective": "multi:softprob", "num_class": train.outcomes} if train.outcomes else {}
    settings.setdefault("objective", "reg:absoluteerror")
    fitted = xgboost.QuantileDMatrix(train.x, train.y, weight=train.weight, max_bin=64)
    watched = [(xgboost.QuantileDMatrix(held.x, held.y, weight=held.weight, max_bin=64, ref=fitted), "held")]
    for shape in {"max_depth": 2, "min_child_weight": 5}, {"max_depth": 4, "min_child_weight": 20}:
        model = xgboost.train(
            settings | shape, fitted, 500, evals=watched, early_stopping_rounds=15, verbose_eval=False
        )
        yield model.best_score, model[: model.best_iteration + 1].inplace_predict(asked)


def encoder(train: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """Normal scores, a flag for each pattern of missing cells, and the last diagnosis alone and times the horizon.

    The diagnosis is scaled up, which spares it most of a penalty.
    """
    ranked = [np.sort(column[~np.isnan(column)]) for column in train.T]
    varied = [j for j, column in enumerate(ranked) if len(column) and column[0] < column[-1]]
    flagged = list({np.isnan(column).tobytes(): j for j, column in enumerate(train.T)}.values())
    diagnoses = np.unique(ranked[0])

    def normal_score(j: int, values: np.ndarray) -> np.ndarray:
        rank = ranked[j].searchsorted(values, "left") + ranked[j].searchsorted(values, "right")
        return np.where(np.isnan(values), 0, ndtri(rank / 2 / len(ranked[j])).clip(-3, 3))

    def encode(x: np.ndarray) -> np.ndarray:
        scores, last = np.column_stack([normal_score(j, x[:, j]) for j in varied]), x[:, :1] == diagnoses
        return np.hstack([scores, np.isnan(x[:, flagged]) / 2, 5 * last, 2 * last * scores[:, -1:]], dtype="f")

    return encode


def ridge(train: Examples, held: Examples, asked: np.ndarray) -> Candidates:
    x, held_x, asked = map(encoder(train.x), (train.x, held.x, asked))
    rows_each, present = len(x) / len(np.unique(train.subject)), np.unique(train.y)
    model = LogisticRegression(tol=1e-4, max_iter=300, warm_start=True)
    for penalty in 30, 10, 3, 0.5:
        if train.outcomes:
            model.set_params(C=1 / penalty / rows_each).fit(x, train.y, train.weight)
            forecasts = [model.predict_proba(z) @ np.eye(train.outcomes)[present] for z in (held_x, asked)]
        else:
            model = Ridge(10 * penalty * rows_each).fit(x, train.y, train.weight)
            shift = np.median(train.y - model.predict(x))
            forecasts = [model.predict(z) + shift for z in (held_x, asked)]
        yield held.loss(forecasts[0]), forecasts[1]


def network(train: Examples, held: Examples, asked: np.ndarray) -> Candidates:
    """One hidden layer, stopped early. scikit-learn has no dropout, so that is done to the inputs."""
    x, held_x, asked = map(encoder(train.x), (train.x, held.x, asked))
    random, scale = np.random.default_rng(len(x)), 1 if train.outcomes else train.y.std()
    for penalty in 3, 10:
        kind = MLPClassifier if train.outcomes else MLPRegressor
        model = kind(hidden_layer_sizes=[64], alpha=penalty, batch_size=256, learning_rate_init=3e-3, random_state=0)
        options = {"classes": range(train.outcomes)} if train.outcomes else {}
        predict = model.predict_proba if train.outcomes else model.predict
        best, waited = (np.inf, asked), 0
        while waited < 10:
            rows = random.choice(len(x), 2560, p=train.weight / train.weight.sum())
            kept = (random.random((len(rows), x.shape[1]), "f") >= DROPOUT) / np.float32(1 - DROPOUT)
            model.partial_fit(x[rows] * kept, train.y[rows] / scale, **options)
            loss, waited = held.loss(predict(held_x) * scale), waited + 1
            if loss < best[0]:
                best, waited = (loss, predict(asked) * scale), 0
        yield best


LEARNERS: dict[str, Learner] = {"trees": trees, "ridge": ridge, "network": network}


def tuned(learner: Learner, examples: Examples, asked: np.ndarray) -> np.ndarray:
    """The mean forecast of the inner folds' models, under the setting with the least loss over those folds."""
    subjects, index = np.unique(examples.subject, return_inverse=True)
    inner = (np.random.default_rng(0).permutation(len(subjects)) % INNER_FOLDS)[index]
    fits = [list(learner(examples[inner != k], examples[inner == k], asked)) for k in range(INNER_FOLDS)]
    best = np.argmin(np.sum([[loss for loss, _ in fit] for fit in fits], axis=0))
    return np.mean([fit[best][1] for fit in fits], axis=0)
