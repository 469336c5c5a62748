"""Prints the seconds that PyTorch takes for a training epoch of a preset on the monthly grid, without validation.

Finished subjects leave the batch, keys are cached, and only rows with a target keep a graph through the head.
"""

import argparse
import math
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from scaled import CLASSES, COVARIATES
from torch import Tensor, nn
from torch.nn import functional

K = len(CLASSES)


def attention(query: Tensor, keys: Tensor, states: Tensor, score: Tensor, keep: Tensor) -> Tensor:
    shares = ((keys + query[:, None]).tanh_() @ score).softmax(1) * keep
    return torch.bmm(shares[:, None], states).squeeze(1)


def attention_to_fuse(query: Tensor, keys: Tensor, states: Tensor, score: Tensor, keep: Tensor) -> Tensor:
    """The same as sums, which the compiler runs without storing a term for each pair."""
    shares = ((keys + query[:, None]).tanh() * score).sum(2).softmax(1) * keep
    return (shares[:, :, None] * states).sum(1)


class FastGrnn(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.w, self.u = (nn.Parameter((2 * torch.rand(rows, size) - 1) / size**0.5) for rows in (inputs, size))
        self.gate_bias, self.candidate_bias = nn.Parameter(torch.ones(size)), nn.Parameter(torch.ones(size))
        self.zeta, self.nu = nn.Parameter(torch.tensor(1.0)), nn.Parameter(torch.tensor(-4.0))

    def forward(self, x: Tensor, r: Tensor) -> Tensor:
        total = torch.addmm(x @ self.w, r, self.u)
        candidate = (total + self.candidate_bias).tanh_()
        mixed = torch.lerp(self.zeta.sigmoid() * candidate, r, (total + self.gate_bias).sigmoid_())
        return torch.addcmul(mixed, candidate, self.nu.sigmoid())


class Linear(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.from_input, self.from_state = nn.Linear(inputs, size), nn.Linear(size, size, bias=False)

    def forward(self, x: Tensor, r: Tensor) -> Tensor:
        return torch.addmm(self.from_input(x), r, self.from_state.weight.T)


class Minimal(nn.Module):
    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.latent, self.gate = nn.Linear(inputs, size), Linear(size, size)

    def forward(self, x: Tensor, r: Tensor) -> Tensor:
        latent = self.latent(x).tanh_()
        return torch.lerp(latent, r, self.gate(latent, r).sigmoid_())


CELLS = dict.fromkeys(["paper", "ern", "no-avuc"], FastGrnn)
CELLS |= {"minimalrnn": Minimal, "gru": nn.GRUCell, "lstm": nn.LSTMCell, "lss": Linear}


class Network(nn.Module):
    """Each step's input depends on the forecast before it, so the whole-sequence GRU and LSTM do not apply."""

    def __init__(self, preset: str, width: int, compiled: bool) -> None:
        super().__init__()
        self.preset, self.paper = preset, CELLS[preset] is FastGrnn
        self.attends = self.paper and preset != "ern"
        self.size = size = 256 if self.paper else 128
        inputs = [width] if self.paper or preset == "lss" else [width, size]
        self.cells = nn.ModuleList(CELLS[preset](count, size) for count in inputs)
        self.head = nn.Linear(size, width)
        self.attend: Callable[..., Tensor] = torch.compile(attention_to_fuse, dynamic=True) if compiled else attention
        if self.paper:
            self.head = nn.Sequential(nn.Linear(size, 64), nn.ReLU(inplace=True), nn.Linear(64, width))
        if self.attends:
            self.project = nn.Linear(size, 2 * size, bias=False)
            self.score = nn.Parameter((2 * torch.rand(size) - 1) / size**0.5)

    @torch.no_grad()
    def guess(self, state: Tensor, levels: Tensor) -> Tensor:
        output = self.head(state)
        classes = output[:, :K].relu() + 1 if self.paper else output[:, :K].softmax(1)
        return torch.cat([classes / classes.sum(1, keepdim=True), output[:, K:] + levels[:, K:]], 1)

    def forward(self, steps: list[Tensor], asked: Tensor) -> tuple[Tensor, Tensor]:
        """Takes each step's running subjects. Returns the logits and markers of the rows asked for."""
        count, layers = len(steps[0]), len(self.cells)
        empty, zeros = steps[0].new_empty, steps[0].new_zeros
        shown = torch.cat([empty(count, K).fill_(1), empty(count, steps[0].shape[1] - K).bernoulli_(0.9)], 1)
        kept = empty(layers, count, self.size).bernoulli_(0.8 if self.paper else 0.6)
        recurrent, memory = [zeros(count, self.size)] * layers, [zeros(count, self.size)] * layers
        past = keys = zeros(count, 0, self.size)
        guess, states, inputs = torch.zeros_like(shown), [], []
        for given in steps:
            if len(given) < count:
                count = len(given)
                guess, shown, kept, past, keys = (
                    guess[:count],
                    shown[:count],
                    kept[:, :count],
                    past[:count],
                    keys[:count],
                )
                recurrent, memory = [r[:count] for r in recurrent], [m[:count] for m in memory]
            inputs.append(torch.where(given.isnan(), guess, given))
            x = inputs[-1] * shown
            for i, cell in enumerate(self.cells):
                r = recurrent[i] * kept[i]
                x, memory[i] = cell(x, (r, memory[i])) if self.preset == "lstm" else (cell(x, r), memory[i])
                recurrent[i] = x
            states.append(x)
            guess = self.guess(x, inputs[-1])
            if self.attends:
                query, key = self.project(x).chunk(2, 1)
                past, keys = torch.cat([past, x[:, None]], 1), torch.cat([keys, key[:, None]], 1)
                keep = empty(past.shape[:2]).bernoulli_(0.5).mul_(2)
                # A size of one would be compiled afresh.
                recurrent[0] = (self.attend if min(keep.shape) > 1 else attention)(query, keys, past, self.score, keep)
        output = self.head(torch.cat(states).index_select(0, asked))
        return output[:, :K], output[:, K:] + torch.cat(inputs)[asked, K:]


def evidential(logits: Tensor, y: Tensor, epoch: int, with_avuc: bool) -> Tensor:
    """Each row's loss."""
    alpha = logits.relu() + 1
    opinion = torch.distributions.Dirichlet(alpha, validate_args=False)
    misleading = torch.distributions.Dirichlet(torch.lerp(alpha, y, y), validate_args=False)
    divergence = -misleading.entropy() - math.lgamma(K)
    loss = ((y - opinion.mean) ** 2 + opinion.variance).sum(1) + min(1, epoch / 10) * divergence
    if not with_avuc:
        return loss
    (top, chosen), u, w = opinion.mean.max(1), K / alpha.sum(1), 0.314 ** (1 - epoch / 300)
    avuc = torch.where(chosen == y.argmax(1), w * top * (1 - u + 1e-10).log(), (1 - w) * (1 - top) * (u + 1e-10).log())
    return loss - avuc


def loss_of(network: Network, courses: list[Tensor], epoch: int) -> Tensor:
    courses = sorted(courses, key=len, reverse=True)
    given = nn.utils.rnn.pack_sequence([course[:-1] for course in courses])
    wanted = nn.utils.rnn.pack_sequence([course[1:] for course in courses]).data
    asked = (~wanted.isnan()).any(1).nonzero()[:, 0]
    logits, markers = network(given.data.split(given.batch_sizes.tolist()), asked)
    y, truth = wanted[asked, :K], wanted[asked, K:]
    error = ((markers - truth.nan_to_num()).abs() * ~truth.isnan()).sum()
    logits, y = logits[~y[:, 0].isnan()], y[~y[:, 0].isnan()]
    if network.paper:
        classes = 2 * evidential(logits, y, epoch, network.preset != "no-avuc").sum()
    else:
        classes = functional.cross_entropy(logits, y, reduction="sum")
    return (error + classes) / len(courses)


def read_courses(visits_path: str, plan_path: str) -> list[Tensor]:
    visits = pd.read_csv(visits_path).drop(columns=COVARIATES)
    visits = visits[visits.subject.isin(pd.read_csv(plan_path).query("fold == 0 and role == 'train'").subject)]
    markers = visits.iloc[:, 3:]
    labels = pd.get_dummies(visits.label)[CLASSES].astype(float).where(visits.label.notna())
    rows = pd.concat([labels, (markers - markers.mean()) / markers.std()], axis=1).to_numpy(np.float32)
    steps, courses = visits.month.round().to_numpy(int), []
    for own in visits.groupby("subject").indices.values():
        course = torch.full((steps[own[-1]] + 1, rows.shape[1]), torch.nan)
        course[steps[own]] = torch.from_numpy(rows[own])
        courses += [course] if len(course) > 1 else []
    return courses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("preset", choices=CELLS)
    parser.add_argument("visits", help="from adni-dump visits")
    parser.add_argument("plan", help="from adni-dump plan")
    parser.add_argument("--epochs", type=int, default=2, help="the fastest counts")
    parser.add_argument("--compile", action="store_true")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    courses = [course.to(arguments.device) for course in read_courses(arguments.visits, arguments.plan)]
    network = Network(arguments.preset, courses[0].shape[1], arguments.compile).to(arguments.device)
    rate, decay, batch = (1e-3, 1e-4, 64) if network.paper else (1.3e-3, 1e-5, 128)
    optimiser = torch.optim.Adam(network.parameters(), rate, weight_decay=decay, fused=True)
    loss_of(network, courses[:8], 1).backward()
    times = []
    for epoch in range(1, arguments.epochs + 1):
        start = time.perf_counter()
        for chosen in torch.randperm(len(courses)).split(batch):
            optimiser.zero_grad()
            loss = loss_of(network, [courses[i] for i in chosen], epoch)
            loss.backward()
            optimiser.step()
        assert loss.isfinite()  # which also waits for a GPU
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main()
