"""The default on cohorts of every shape: beside boosted trees, and beside itself on a tenth of the input."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import tables
from contest import Contest, scores
from line import Line, race
from workshop import FORECAST, TADPOLE_SUBJECTS, Folder, Run, fastest

TIMES_TREES, MOST_GROWTH = 6, 12


def invent(work: Folder, seed: int, subjects: int, visits: int, markers: int) -> Contest:
    folder = work.inner()
    return Contest(folder, tables.invent(folder / "table.csv", subjects, visits, markers, seed), seed)


def size(subjects: int, visits: int, markers: int) -> str:
    return f"{subjects}x{visits}x{markers}"


def total(runs: list[Run]) -> Run:
    """CPU time, and the largest process."""
    return Run(sum(run.cpu_seconds for run in runs), max(run.megabytes for run in runs))


def five_folds(contest: Contest) -> Run:
    return fastest(" | ".join([contest.table.split(contest.split_seed), *FORECAST]) + " >default.st", contest.folder)


def trees(work: Folder, seed: int) -> Iterator[Line]:
    for shape, folds in ((300, 6, 10), 5), ((300, 30, 5), 1), ((TADPOLE_SUBJECTS, 7, 22), 1):
        contest = invent(work, seed, *shape)
        ours, theirs = five_folds(contest).by_cpu, contest.fit_rival("trees", folds)
        notes = "CPU time; stages, a marker and a risk" + "; peer scaled from one fold" * (folds == 1)
        if folds == 5:
            losses = [scores(contest, forecasts)["log_loss"] for forecasts in ("default.st", "trees.stages.csv")]
            notes += "; log loss {:.3f} against {:.3f}".format(*losses)
        theirs = Run(theirs.seconds * 5 / folds, theirs.megabytes)
        yield replace(race("default, five folds", ours, "XGBoost", theirs, TIMES_TREES, notes), size=size(*shape))


def league(work: Folder, _: int) -> Iterator[Line]:
    """Beside the folder's own rivals.py, which prints JSON with each task's CPU seconds."""
    if not os.environ.get("LEAGUE"):
        return
    folder, ours, theirs = Path(os.environ["LEAGUE"]).resolve(), [], []
    for name, table in tables.league(folder).items():
        ours.append(five_folds(Contest(work.inner(), table)))
        rival = work.run(shlex.join([sys.executable, str(folder / "rivals.py"), str(folder), name, "xgb"]))
        tasks = [times["xgb"] for key, times in json.loads(rival.output).items() if key.endswith("_seconds")]
        theirs.append(replace(rival, cpu_seconds=sum(tasks)))
        ratio = theirs[-1].cpu_seconds / ours[-1].cpu_seconds
        yield Line("default, five folds", ours[-1].by_cpu, "rivals.py xgb", theirs[-1].by_cpu, ratio, size=name)
    line = race("default, five folds", total(ours), "rivals.py xgb", total(theirs), TIMES_TREES, "CPU time")
    yield replace(line, size="league")


def one_fold(contest: Contest) -> tuple[dict[str, Run], float]:
    """The tools with no flags, and the model's megabytes."""
    runs = contest.tool_by_tool(contest.table.clean, *FORECAST, "ern-metrics")
    model = contest.make("model.ern", "adni-dump model ern-train.out")
    return runs, (contest.folder / model).stat().st_size / 2**20


def growth(work: Folder, seed: int, what: str, small: tuple[int, ...], large: tuple[int, ...]) -> Line:
    (before, _), (after, model) = (one_fold(invent(work, seed, *shape)) for shape in (small, large))
    ours, tenth = total([*after.values()]), total([*before.values()])
    time, memory = ours.seconds / tenth.seconds, ours.megabytes / tenth.megabytes
    slowest = max(after, key=lambda tool: after[tool].cpu_seconds)
    notes = f"CPU time, {after[slowest].cpu_seconds / ours.seconds:.0%} in {slowest}; {memory:.1f}x the memory"
    notes += f"; a model of {model:.2f} MB"
    met, target = max(time, memory) <= MOST_GROWTH, f"<= {MOST_GROWTH}x"
    if large[2] == 500:
        met, target = met and model < 10, target + ", 10 MB"
    return Line(f"ten times the {what}", ours, size(*small), tenth, time, target, met, notes, size(*large))


def visits(work: Folder, seed: int) -> Iterator[Line]:
    for count in 20, 50:
        yield growth(work, seed, "visits", (300, count, 10), (300, 10 * count, 10))


def markers(work: Folder, seed: int) -> Iterator[Line]:
    for count in 50, 200:
        yield growth(work, seed, "markers", (1000, 6, count), (1000, 6, 10 * count))


def registry(work: Folder, seed: int) -> Iterator[Line]:
    """As NACC with imaging."""
    shape = 55_000, 4, 300
    runs, model = one_fold(invent(work, seed, *shape))
    ours = Run(sum(run.seconds for run in runs.values()), max(run.megabytes for run in runs.values()))
    notes = [f"{sum(run.cpu_seconds for run in runs.values()):.0f} s of CPU", f"a model of {model:.1f} MB"]
    notes += [f"{tool} {run.seconds:.0f} s, {run.megabytes:.0f} MB" for tool, run in runs.items()]
    met = ours.seconds <= 600 and ours.megabytes <= 1500
    yield Line("the six tools", ours, target="600 s, 1500 MB", met=met, notes="; ".join(notes), size=size(*shape))


def leave_one_out(work: Folder, seed: int) -> Iterator[Line]:
    """The trained study has to hold every fold's model, so its size is taken off the peak."""
    shape, runs, working = (300, 6, 20), [], []
    contest = invent(work, seed, *shape)
    for folds in 30, 300:
        runs.append(
            total([*contest.tool_by_tool(contest.table.clean, f"adni-split --folds {folds}", *FORECAST).values()])
        )
        working.append(runs[-1].megabytes - (contest.folder / "ern-train.out").stat().st_size / 2**20)
    ratio = working[1] / working[0]
    notes = f"CPU time; beside the trained study, {working[1]:.0f} against {working[0]:.0f} MB"
    yield Line(
        "leave one out", runs[1], "30 folds", runs[0], ratio, "memory <= 1.2x", ratio <= 1.2, notes, size(*shape)
    )
