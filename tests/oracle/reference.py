"""The networks and losses from their formulas: one subject at a time, with no batching and no tricks."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from cases import Case, Masks, Point
from torch import Tensor, nn
from torch.distributions import Dirichlet, kl_divergence
from torch.func import functional_call
from torch.nn import functional

torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


@dataclass
class Forecast:
    logits: Tensor
    markers: Tensor
    truth: Point
    attention: Tensor | None
    weight: float = 1


class Weights:
    """Parameters come into being as the formulas name them, so the engine's table is checked too."""

    def __init__(self, initial: Callable[[str, int, int], Tensor]) -> None:
        self.initial = initial
        self.parameters: dict[str, Tensor] = {}

    def matrix(self, name: str, rows: int, columns: int) -> Tensor:
        if name not in self.parameters:
            self.parameters[name] = self.initial(name, rows, columns).requires_grad_()
        return self.parameters[name]

    def vector(self, name: str, size: int) -> Tensor:
        return self.matrix(name, 1, size)[0]

    def linear(self, name: str, x: Tensor, size: int) -> Tensor:
        return x @ self.matrix(name, len(x), size)


class Network(Weights):
    def __init__(self, case: Case, initial: Callable[[str, int, int], Tensor]) -> None:
        super().__init__(initial)
        self.case = case
        self.torch_cells: dict[int, nn.Module] = {}

    def torch_cell(self, prefix: str, x: Tensor, state: Tensor | tuple[Tensor, Tensor]) -> Tensor:
        size, gru = self.case.hidden, self.case.cell == "gru"
        if len(x) not in self.torch_cells:
            self.torch_cells[len(x)] = (nn.GRUCell if gru else nn.LSTMCell)(len(x), size)
        width = size * (3 if gru else 4)
        weights = {
            "weight_ih": self.matrix(prefix + "W", len(x), width).T,
            "weight_hh": self.matrix(prefix + "U", size, width).T,
            "bias_ih": self.vector(prefix + "b", width),
            "bias_hh": self.vector(prefix + "b_r", width) if gru else torch.zeros(width),
        }
        return functional_call(self.torch_cells[len(x)], weights, (x, state))

    def cell(self, depth: int, x: Tensor, r: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """The new state, and the LSTM's new memory."""
        at, size = f"cell{depth}.", self.case.hidden
        match self.case.cell:
            case "gru":
                return self.torch_cell(at, x, r), memory
            case "lstm":
                return self.torch_cell(at, x, (r, memory))
            case "minimalrnn":
                z = torch.tanh(self.linear(at + "W", x, size) + self.vector(at + "b", size))
                gate = self.linear(at + "U_h", r, size) + self.linear(at + "U_z", z, size)
                return torch.lerp(z, r, torch.sigmoid(gate + self.vector(at + "b_f", size))), memory
        a = self.linear(at + "W", x, size) + self.linear(at + "U", r, size)
        if self.case.cell == "lss":
            return a + self.vector(at + "b", size), memory
        z, c = torch.sigmoid(a + self.vector(at + "b_z", size)), torch.tanh(a + self.vector(at + "b_h", size))
        zeta, nu = self.vector(at + "zeta", 1).sigmoid(), self.vector(at + "nu", 1).sigmoid()
        return z * r + (zeta * (1 - z) + nu) * c, memory

    def stack(self, x: Tensor, recurrent: list[Tensor], memories: list[Tensor]) -> Tensor:
        """Steps every layer, updating both lists. Returns the top state."""
        for depth in range(self.case.layers):
            x, memories[depth] = self.cell(depth, x, recurrent[depth], memories[depth])
            recurrent[depth] = x
        return x

    def attend(self, states: list[Tensor], masks: Masks) -> tuple[Tensor, Tensor]:
        size, past = self.case.hidden, torch.stack(states)
        sums = self.linear("attention.query", states[-1], size) + past @ self.matrix("attention.key", size, size)
        shares = torch.softmax(torch.tanh(sums) @ self.vector("attention.score", size), 0)
        return masks.dropout(shares, Masks.ATTENTION, len(states) - 1, self.case.attention_dropout) @ past, shares

    def head(self, parts: dict[str, Tensor], masks: Masks, query: int) -> tuple[Tensor, Tensor]:
        """Logits, and the change in each marker."""
        case, width = self.case, self.case.classes + self.case.markers
        output = self.vector("output.bias", width)
        if case.head:
            sums = sum(self.linear(f"head.{name}", part, case.head) for name, part in parts.items())
            units = masks.dropout(
                (sums + self.vector("head.bias", case.head)).relu(), Masks.HEAD, query, case.head_dropout
            )
            output = output + self.linear("output.head", units, width)
        if case.direct or not case.head:
            output = output + sum(self.linear(f"direct.{name}", part, width) for name, part in parts.items())
        return output[: case.classes], output[case.classes :]

    def on_grid(self, course: list[Point], masks: Masks, class_shares: Tensor | None = None) -> list[Forecast]:
        case = self.case
        marker_mask = masks.keep(Masks.COLUMNS, 0, case.classes + np.arange(case.markers), case.input_dropout)
        state_masks = [
            masks.keep(Masks.STATE, i, np.arange(case.hidden), case.state_dropout) for i in range(case.layers)
        ]
        recurrent, memories = [torch.zeros(case.hidden)] * case.layers, [torch.zeros(case.hidden)] * case.layers
        diagnosis = torch.zeros(case.classes) if class_shares is None else class_shares
        markers = torch.zeros(case.markers)
        states, forecasts, shares = [], [], None
        for now, following in pairwise(course):
            diagnosis = diagnosis if now.label is None else torch.eye(case.classes)[now.label]
            markers = torch.where(now.markers.isnan(), markers, now.markers)
            recurrent = [mask * state for mask, state in zip(state_masks, recurrent)]
            states.append(self.stack(torch.cat([diagnosis, marker_mask * markers]), recurrent, memories))
            if case.attention:
                recurrent[-1], shares = self.attend(states, masks)
            if following.visited:
                logits, change = self.head({"state": states[-1]}, masks, len(forecasts))
                forecasts.append(Forecast(logits, markers + change, following, shares))
            with torch.no_grad():
                logits, change = self.head({"state": states[-1]}, Masks(), 0)
                diagnosis, markers = belief(case.loss, logits)[0], markers + change
        return forecasts

    def by_visit(self, course: list[Point], questions: list[tuple], masks: Masks) -> list[Forecast]:
        case, groups, rate = self.case, np.arange(self.case.features) // 2, masks.sparsity(self.case.sparse_share)
        feature_mask = masks.keep(Masks.COLUMNS, 0, groups, rate * (groups % 3) / 2)
        marker_mask = masks.keep(Masks.COLUMNS, 0, case.classes + np.arange(case.markers), rate)
        recurrent, memories = [torch.zeros(case.hidden)] * case.layers, [torch.zeros(case.hidden)] * case.layers
        states, forecasts, anchors = [], [], sorted({question[0] for question in questions})
        for step, visit in enumerate(course[:-1]):
            x = masks.dropout(feature_mask * visit.features, Masks.INPUT, step, case.input_dropout)
            states.append(self.stack(x, recurrent, memories))
        for query, (step, time, years, weight) in enumerate(questions):
            anchor, shares = anchors.index(step), None
            parts = {
                "state": masks.dropout(states[step], Masks.STATE_SOURCE, anchor, case.state_dropout),
                "features": feature_mask * course[step].features,
                "horizon": torch.tensor([years / 3, np.log1p(years)]),
            }
            if case.attention:
                context, shares = self.attend(states[: step + 1], masks)
                parts["context"] = masks.dropout(context, Masks.CONTEXT_SOURCE, anchor, case.state_dropout)
            logits, change = self.head(parts, masks, query)
            markers = marker_mask * course[step].levels[case.classes :] + change
            forecasts.append(Forecast(logits, markers, course[time], shares, weight))
        return forecasts


def belief(loss: str, logits: Tensor) -> tuple[Tensor, Tensor]:
    """Probabilities and uncertainty, for logits along the last axis."""
    if loss in ("softmax", "focal"):
        return logits.softmax(-1), 1 - logits.softmax(-1).amax(-1)
    prior = 1 if loss == "evidential" else 0.1
    alpha = prior + (logits.relu() if loss == "evidential" else logits.clamp(max=15).exp())
    return alpha / alpha.sum(-1, keepdim=True), prior * logits.shape[-1] / alpha.sum(-1)


def avuc(case: Case, p: Tensor, u: Tensor, labels: Tensor, epoch: int, threshold: float) -> Tensor:
    top, chosen = p.max(1)
    right = chosen == labels
    if case.avuc == "sample":
        w = case.avuc_start ** (1 - epoch / case.epochs)
        return torch.where(right, -w * top * torch.log(1 - u + 1e-10), -(1 - w) * (1 - top) * torch.log(u + 1e-10))
    uncertain = u > threshold
    counts = torch.where(right, top, 1 - top) * torch.where(uncertain, u.tanh(), 1 - u.tanh())
    bad = counts[right & uncertain].sum() + counts[~right & ~uncertain].sum()
    good = counts[right & ~uncertain].sum() + counts[~right & uncertain].sum()
    return torch.log(1 + bad / good).expand(len(labels))


def class_losses(case: Case, logits: Tensor, labels: Tensor, epoch: int, threshold: float) -> Tensor:
    if case.loss == "softmax":
        return functional.cross_entropy(logits, labels, reduction="none")
    if case.loss == "focal":
        entropy = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=case.smoothing)
        balance = torch.tensor([1 - case.focal_alpha, case.focal_alpha])[labels]
        return balance * (1 - torch.exp(-entropy)) ** case.focal_gamma * entropy
    p, u = belief(case.loss, logits)
    if case.loss == "log":
        return functional.nll_loss(p.log(), labels, reduction="none")
    y, opinion = functional.one_hot(labels, case.classes), Dirichlet(logits.relu() + 1)
    risk = ((y - opinion.mean) ** 2 + opinion.variance).sum(1)
    misleading = kl_divergence(Dirichlet(y + (1 - y) * opinion.concentration), Dirichlet(torch.ones(case.classes)))
    losses = risk + min(1, epoch / case.kl_epochs) * misleading
    return losses + avuc(case, p, u, labels, epoch, threshold) if case.avuc else losses


def batch_loss(case: Case, subjects: list[list[Forecast]], epoch: int, threshold: float) -> Tensor:
    """The grid divides by the subjects; the visit network takes weighted means."""
    forecasts = [forecast for subject in subjects for forecast in subject]
    labelled = [forecast for forecast in forecasts if forecast.truth.label is not None]
    logits, labels = torch.stack([f.logits for f in labelled]), torch.tensor([f.truth.label for f in labelled])
    truth = torch.stack([f.truth.markers for f in forecasts])
    seen = ~truth.isnan()
    errors = (torch.stack([f.markers for f in forecasts])[seen] - truth[seen]).abs()
    terms = [
        (case.loss_weight, class_losses(case, logits, labels, epoch, threshold), [f.weight for f in labelled]),
        (case.marker_weight, errors, [forecasts[row].weight for row in seen.nonzero()[:, 0]]),
    ]
    return sum(
        factor
        * losses
        @ torch.tensor(weights, dtype=float)
        / (len(subjects) if case.method == "grid" else sum(weights))
        for factor, losses, weights in terms
        if weights
    )
