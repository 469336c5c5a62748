"""Prints the seconds for an epoch of the paper preset, with each month compiled and each batch one CUDA graph.

A graph has fixed shapes, so a batch is padded to whole years, and there is a graph for each length. Compiling and
capturing are not timed. On a CPU the same steps run without graphs.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial

import torch
from epoch import K, Network, attention_to_fuse, evidential, read_courses
from torch import Tensor, nn

BATCH, YEAR = 64, 12


@torch.compile
def month(
    network: Network, given: Tensor, shown: Tensor, kept: Tensor, carried: tuple[Tensor, ...]
) -> tuple[Tensor, tuple[Tensor, ...]]:
    guess, recurrent, past, keys = carried
    filled = torch.where(given.isnan(), guess, given)
    state = network.cells[0](filled * shown, recurrent * kept)
    query, key = network.project(state).chunk(2, 1)
    past, keys = torch.cat([past, state[:, None]], 1), torch.cat([keys, key[:, None]], 1)
    keep = 2.0 * (torch.rand(past.shape[:2], device=past.device) < 0.5)
    return filled, (network.guess(state, filled), attention_to_fuse(query, keys, past, network.score, keep), past, keys)


def loss_of(network: Network, batch: Tensor) -> Tensor:
    """The batch is [subjects, months, width], and NaN where nothing was observed."""
    count, months, width = batch.shape
    shown = torch.cat([batch.new_ones(count, K), batch.new_empty(count, width - K).bernoulli_(0.9)], 1)
    kept = batch.new_empty(count, network.size).bernoulli_(0.8)
    history = (batch.new_zeros(count, 0, network.size) for _ in range(2))
    carried, inputs = (torch.zeros_like(shown), torch.zeros_like(kept), *history), []
    for given in batch.transpose(0, 1).contiguous()[: months - 1]:
        filled, carried = month(network, given, shown, kept, carried)
        inputs.append(filled)
    output, wanted = network.head(carried[2]).flatten(0, 1), batch[:, 1:].flatten(0, 1)
    seen, truth = ~wanted.isnan(), wanted.nan_to_num()
    markers = output[:, K:] + torch.stack(inputs, 1).flatten(0, 1)[:, K:]
    error = ((markers - truth[:, K:]).abs() * seen[:, K:]).sum()
    return (error + 2 * (evidential(output[:, :K], truth[:, :K], 1, True) * seen[:, 0]).sum()) / count


def train(network: Network, optimiser: torch.optim.Optimizer, batch: Tensor) -> None:
    optimiser.zero_grad()
    loss_of(network, batch).backward()
    optimiser.step()


def captured(step: Callable[[], None]) -> Callable[[], None]:
    # A capture may not compile or allocate the optimiser's state, so the step first runs on a stream of its own.
    side, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    side.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(side):
        step()
        step()
    torch.cuda.current_stream().wait_stream(side)
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("visits", help="from adni-dump visits")
    parser.add_argument("plan", help="from adni-dump plan")
    parser.add_argument("--epochs", type=int, default=3, help="the fastest counts")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    courses, on_gpu = read_courses(arguments.visits, arguments.plan), arguments.device == "cuda"
    lengths = torch.tensor([1 + YEAR * -((1 - len(course)) // YEAR) for course in courses])
    # The last row is empty, and pads the last batch.
    empty = torch.full((int(lengths.max()), courses[0].shape[1]), torch.nan)
    table = nn.utils.rnn.pad_sequence([*courses, empty], True, torch.nan).to(arguments.device)
    network = Network("paper", table.shape[2], compiled=False).to(arguments.device)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=1e-4, fused=True, capturable=on_gpu)
    epochs = [torch.randperm(len(courses)).split(BATCH) for _ in range(arguments.epochs)]
    steps: dict[int, tuple[Tensor, Callable[[], None]]] = {}
    for length in {int(lengths[chosen].max()) for epoch in epochs for chosen in epoch}:
        batch = table[torch.arange(BATCH) % len(courses), :length].contiguous()
        step = partial(train, network, optimiser, batch)
        step()
        steps[length] = batch, captured(step) if on_gpu else step
    times = []
    for epoch in epochs:
        start = time.perf_counter()
        for chosen in epoch:
            batch, step = steps[int(lengths[chosen].max())]
            batch.copy_(table[nn.functional.pad(chosen, (0, BATCH - len(chosen)), value=-1), : batch.shape[1]])
            step()
        assert network.score.isfinite().all()  # which also waits for a GPU
        times.append(time.perf_counter() - start)
    print(min(times))


if __name__ == "__main__":
    main()
