"""Prints the seconds that PyTorch takes for a training epoch of the focal preset, without validation.

The network is the preset's. Its inputs, made before the timing, have the same number and meaning but not the scales.
"""

import timeit

import pandas as pd
import torch
from epoch import FastGrnn
from scaled import CLASSES, COVARIATES, read_study
from torch import Tensor, nn
from torch.nn import functional

SIZE, HEAD, BATCH = 64, 128, 16


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.cell = FastGrnn(width, SIZE)
        self.query, self.key, self.score = (nn.Linear(SIZE, size, bias=False) for size in (SIZE, SIZE, 1))
        self.head = nn.Sequential(nn.Linear(2 * SIZE + width + 2, HEAD), nn.ReLU(), nn.Dropout(0.2), nn.Linear(HEAD, 2))

    def forward(self, histories: Tensor, lengths: Tensor, horizons: Tensor) -> Tensor:
        """Histories are a few visits long, so they are padded rather than packed."""
        steps, rows = int(lengths.max()), torch.arange(len(lengths))
        states = [histories.new_zeros(len(lengths), SIZE)]
        for x in functional.dropout(histories[:, :steps], 0.1).unbind(1):
            states.append(self.cell(x, states[-1]))
        past = torch.stack(states[1:], 1)
        last = past[rows, lengths - 1]
        scores = self.score((self.key(past) + self.query(last)[:, None]).tanh()).squeeze(2)
        shares = scores.masked_fill(torch.arange(steps) >= lengths[:, None], -torch.inf).softmax(1)
        sources = functional.dropout(torch.cat([last, torch.bmm(shares[:, None], past).squeeze(1)], 1), 0.2)
        return self.head(torch.cat([sources, histories[rows, lengths - 1], horizons], 1))


def describe(visits: pd.DataFrame, markers: list[str]) -> Tensor:
    subjects = visits.groupby("subject")
    carried = subjects[CLASSES + markers + COVARIATES].ffill()
    values, own = carried[markers], carried[markers].groupby(visits.subject)
    trends = (values - own.transform("first")).div(1 + visits.month / 12, axis=0)
    absent = visits[["label", *markers]].isna(), carried[CLASSES[:1] + markers + COVARIATES].isna()
    times = subjects.month.diff() / 12, visits.month / 60
    features = pd.concat([carried, trends, own.cummin(), own.cummax(), *absent, *times], axis=1)
    return torch.tensor(features.astype("f").fillna(0).to_numpy())


def main() -> None:
    visits, markers = read_study(__doc__)
    visits = visits.query("role == 'train' and seen <= history")
    ends = visits.query("seen == history")
    lengths, outcomes = (
        torch.tensor(ends.history.to_list()),
        torch.tensor((ends.outcome == "converter").to_list()).long(),
    )
    histories = nn.utils.rnn.pad_sequence(describe(visits, markers).split(lengths.tolist()), batch_first=True)
    years = torch.tensor((48 - ends.month).to_list()) / 12
    horizons, weights = torch.stack([years / 3, years.log1p()], 1), torch.where(outcomes == 1, 0.9, 0.1)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Network(histories.shape[2])
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=1e-4, fused=True)

    def epoch() -> None:
        for chosen in torch.randperm(len(lengths)).split(BATCH):
            optimiser.zero_grad()
            logits = network(histories[chosen], lengths[chosen], horizons[chosen])
            entropy = functional.cross_entropy(logits, outcomes[chosen], reduction="none", label_smoothing=0.05)
            loss = (weights[chosen] * (1 - (-entropy).exp()) ** 3 * entropy).mean()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1, error_if_nonfinite=True, foreach=True)
            optimiser.step()

    print(min(timeit.repeat(epoch, number=1, repeat=5)))


if __name__ == "__main__":
    main()
