"""The landmark multi-state network from its formulas: one history at a time, as products of transition matrices."""

from dataclasses import dataclass

import numpy as np
import torch
from cases import Case, Masks
from landmarks import (
    BANDS,
    EDGES,
    LATENESS,
    SHARED_SCORES,
    Landmark,
    closed,
    curve_names,
    draw_curves,
    draw_landmark,
    score_count,
)
from reference import Weights
from torch import Tensor

SHAPE_GAIN, START_GAIN, ORIGIN_GAIN = 5, 3, 0.3
HIDDEN_PRIOR = 0.03  # the share of the prior that the hidden layer bears
LOGIT_RANGE, LEAST_CHANCE = (-40, 15), 1e-6
WELL, ILL = torch.eye(2, dtype=torch.float64)


@dataclass
class Prognosis:
    landmark: Landmark
    logits: Tensor  # [curves, bands]
    start: Tensor
    hidden: bool  # the diagnosis was


def band_of(time: float) -> int:
    """A band includes its end, and the last has none."""
    return int(np.searchsorted(EDGES[1:-1], time))


def passing(onset: Tensor, death: Tensor, ill_death: Tensor, start: float, stop: float) -> Tensor:
    """From well or ill to well or ill, alive. An onset is taken to come halfway through its part of a band."""
    matrix = torch.eye(2)
    for band, length in enumerate(np.diff(np.clip([*EDGES[:-1], np.inf], start, stop))):
        if length > 0:
            free, lives, lives_ill = (torch.exp(-hazard[band] * length) for hazard in (onset, death, ill_death))
            falls_ill = (1 - free) * (lives * lives_ill).sqrt()
            matrix = matrix @ torch.stack([free * lives * WELL + falls_ill * ILL, lives_ill * ILL])
    return matrix


class Multistate(Weights):
    def __init__(self, case: Case) -> None:
        super().__init__(case.initial)
        self.case, self.names = case, curve_names(case)
        self.lateness = case.values(0, LATENESS, 0, BANDS)
        self.curves = {origin: draw_curves(case, origin) for origin in [*range(case.classes), None]}
        self.landmarks = [[draw_landmark(case, s, i) for i in range(case.steps(s))] for s in range(case.subjects)]

    def scores(self, x: Tensor, masks: Masks, index: int) -> Tensor:
        size, count = self.case.hidden, score_count(self.case)
        units = (self.linear("hidden.features", x, size) + self.vector("hidden.bias", size)).relu()
        units = masks.dropout(units, Masks.HEAD, index, self.case.head_dropout)
        linear = self.linear("scores.features", x, count) + self.vector("scores.bias", count)
        return linear + self.linear("scores.hidden", units, count)

    def logits(self, scores: Tensor, origin: int | None) -> Tensor:
        count, curves = len(self.names), self.curves[origin]
        shared, *own = self.matrix("shapes.origin", self.case.classes + 2, count * (BANDS + 2))
        bends, levels, trends = (shared + ORIGIN_GAIN * own[-1 if origin is None else origin]).split(
            [count * BANDS, count, count]
        )
        shape = bends.view(count, BANDS) + SHAPE_GAIN * trends.outer(self.lateness)
        terms = curves.loadings * scores[curves.scores]
        personal = terms[:, :-1].sum(1, keepdim=True) + terms[:, -1].outer(self.lateness)
        logits = curves.crude + SHAPE_GAIN * levels[:, None] + curves.supple * shape + curves.fading * personal
        return logits.clamp(*LOGIT_RANGE)

    def start(self, scores: Tensor, origin: int | None, fresh: bool, lead: float) -> Tensor:
        classes = range(self.case.classes)
        if fresh:
            return torch.eye(len(classes))[origin]
        before = torch.tensor([-np.inf if closed(self.case, origin, k) else lead * (k == origin) for k in classes])
        return torch.softmax(START_GAIN * scores[SHARED_SCORES:][: len(classes)] + before, 0)

    def forecasts(self, subject: int, masks: Masks) -> list[Prognosis]:
        groups = np.arange(self.case.features) // 2
        risks = np.where(groups == 0, 1, groups % 3 / 2)
        keep = masks.keep(Masks.COLUMNS, 0, groups, masks.sparsity(self.case.sparse_share) * risks)
        hidden, forecasts = not keep[0], []
        for index, landmark in enumerate(self.landmarks[subject]):
            scores, origin = (
                self.scores(keep * landmark.features, masks, index),
                None if hidden else landmark.diagnosis,
            )
            start = self.start(scores, origin, landmark.fresh and not hidden, landmark.lead)
            forecasts.append(Prognosis(landmark, self.logits(scores, origin), start, hidden))
        return forecasts

    def knots(self, curve: dict[tuple, Tensor], start: Tensor) -> list[Tensor]:
        """The classes' probabilities at the landmark, and at each band's end."""
        classes, knots = range(self.case.classes), [start]
        if self.case.stages == "ordinal":
            past = torch.stack([curve["past", k] for k in classes[:-1]]).sigmoid().cumprod(0)
            return [start, *-torch.cat([torch.ones(1, BANDS), past, torch.zeros(1, BANDS)]).diff(dim=0).T]
        rows = [torch.stack([curve.get(("move", j, k), torch.zeros(BANDS)) for k in classes]) for j in classes]
        for matrix in torch.stack(rows).softmax(1).unbind(2):
            knots.append(knots[-1] @ matrix)
        return knots

    def visits_loss(self, curve: dict[tuple, Tensor], forecast: Prognosis) -> Tensor | float:
        if not forecast.landmark.visits:
            return 0
        knots = torch.stack(self.knots(curve, forecast.start))
        times, labels = zip(*forecast.landmark.visits)
        between = torch.tensor(np.stack([np.interp(times, EDGES, knot) for knot in np.eye(BANDS + 1)]))
        return -((between * knots[:, labels]).sum(0) + LEAST_CHANCE).log().sum()

    def path_loss(self, curve: dict[tuple, Tensor], landmark: Landmark, k: int, state: Tensor, seen: list) -> Tensor:
        """The forward algorithm, for class k's illness-death model. `seen` has times, and the state seen at each."""
        death = curve["death",].exp() if self.case.deaths else torch.zeros(BANDS)
        ill_death = death * curve["excess", k].exp() if self.case.deaths else death
        band, now = band_of(landmark.end), 0
        ending = death[band] * WELL + ill_death[band] * ILL if landmark.died else WELL + ILL
        for time, chances in [*seen, (landmark.end, ending)]:
            if time is not None:
                state, now = (state @ passing(curve["onset", k].exp(), death, ill_death, now, time) * chances, time)
        return -state.sum().log()

    def paths_loss(self, curve: dict[tuple, Tensor], forecast: Prognosis) -> Tensor | float:
        landmark, worst, loss = forecast.landmark, self.case.classes - 1, 0
        if landmark.diagnosis == worst:
            return self.path_loss(curve, landmark, worst, ILL, [])
        for k in range((landmark.diagnosis or 0) + 1, worst + 1):
            ill = 0 if landmark.fresh else forecast.start[k:].sum()
            seen = list(zip(landmark.passages[k], (WELL, ILL)))
            loss = loss + self.path_loss(curve, landmark, k, (1 - ill) * WELL + ill * ILL, seen)
        return loss

    def loss(self, forecast: Prognosis) -> Tensor:
        landmark, curve = forecast.landmark, dict(zip(self.names, forecast.logits))
        paths = self.case.path_weight * self.paths_loss(curve, forecast)
        if forecast.hidden and landmark.fresh:
            paths = paths - (forecast.start[landmark.diagnosis] + LEAST_CHANCE).log()
        return landmark.path_weight * paths + landmark.stage_weight * self.visits_loss(curve, forecast)
