"""An epoch of each preset that has one network, beside PyTorch."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from line import Line, race
from workshop import (
    HERE,
    TADPOLE_SUBJECTS,
    Cohort,
    CommandError,
    Run,
    fastest,
    run_peer,
)

# Our weight gradients go through OpenBLAS, so that is held too.
AVX2_ONLY = "TAERN_ISA=avx2 ATEN_CPU_CAPABILITY=avx2 MKL_ENABLE_INSTRUCTIONS=AVX2 ONEDNN_MAX_CPU_ISA=AVX2"
AVX2_ONLY += " OPENBLAS_CORETYPE=Haswell"
COMPILE_SECONDS = int(os.environ.get("COMPILE_SECONDS", "120"))

# By preset and environment, the contenders still in the running.
contenders: dict[tuple[str, str], list[str]] = {}


@cache
def our_epoch(cohort: Cohort, study: str, preset: str, environment: str = "", longer: int = 1) -> Run:
    """The difference between a short and a long run, which has at least the usual share of validations."""
    more = longer * (2 if cohort.subjects > TADPOLE_SUBJECTS else 10 if cohort.subjects == TADPOLE_SUBJECTS else 40)
    train = f"{environment} ern-train --preset {preset} --device cpu --fold 0 {study} >/dev/null --epochs"
    short, long = (fastest(f"{train} {epochs}", cohort.folder) for epochs in (1, 1 + more))
    return Run((long.seconds - short.seconds) / more, long.megabytes)


@cache
def peer_epoch(cohort: Cohort, preset: str, environment: str, contender: str = "PyTorch") -> Run:
    arguments = f"{preset} {cohort.for_peers(cohort.grid_study)}"
    if contender == "yardstick":
        script = str(Path(os.environ["YARDSTICK"]).resolve())
        return run_peer(script, f"{cohort.table} --style tuned --epochs 2", cohort.folder, environment)
    if contender == "torch.compile":
        kept = HERE.parents[1] / ".deps" / "torch-compile" / ("avx2" if environment else "best")
        environment += f" TORCHINDUCTOR_CACHE_DIR={shlex.quote(str(kept))}"
        return run_peer("epoch.py", f"{arguments} --compile", cohort.folder, environment, COMPILE_SECONDS)
    return run_peer("epoch.py", arguments, cohort.folder, environment)


def attention_peers(cohort: Cohort, preset: str, environment: str) -> dict[str, Run]:
    """torch.compile gets no second try once it has failed or run out of time."""
    names = ["PyTorch", "torch.compile"] + ["yardstick"] * bool(preset == "paper" and os.environ.get("YARDSTICK"))
    runs = {}
    for name in list(contenders.setdefault((preset, environment), names)):
        try:
            runs[name] = peer_epoch(cohort, preset, environment, name)
        except (CommandError, subprocess.TimeoutExpired) as error:
            if name != "torch.compile":
                raise
            reason = (
                f"took over {COMPILE_SECONDS} s" if isinstance(error, subprocess.TimeoutExpired) else f"failed: {error}"
            )
            print(f"torch.compile is left out; it {reason}", file=sys.stderr)
            contenders[preset, environment].remove(name)
    return runs


def epoch_line(work: str, cohort: Cohort, sample: Cohort, preset: str, times: int, environment: str = "") -> Line:
    """An epoch's time is proportional to its batches, so a peer may be timed on a smaller cohort."""
    attends = preset in ("paper", "no-avuc")
    peers = attention_peers(sample, preset, environment) if attends else {"PyTorch": peer_epoch(sample, preset, "")}
    name, scale = min(peers, key=lambda peer: peers[peer].seconds), cohort.subjects / sample.subjects
    notes = [f"{other} {run.seconds * scale:.2f} s" for other, run in peers.items() if other != name]
    notes += [f"peer scaled from {sample.subjects} subjects"] * (scale > 1)
    theirs = Run(peers[name].seconds * scale, peers[name].megabytes)
    limit = 300 if preset == "paper" and scale == 1 else 0
    ours = our_epoch(cohort, cohort.grid_study, preset, environment)
    return race(work, ours, name, theirs, times, "; ".join(notes), limit)


def paper(cohort: Cohort, sample: Cohort) -> Iterator[Line]:
    yield epoch_line("paper epoch", cohort, sample, "paper", 15)
    if os.environ.get("YARDSTICK") and cohort is sample:
        ours = our_epoch(cohort, cohort.grid_study, "paper", "")
        yield race("paper epoch", ours, "yardstick", peer_epoch(cohort, "paper", "", "yardstick"), 13)


def avx2(cohort: Cohort, sample: Cohort) -> Iterator[Line]:
    if " avx2 " in Path("/proc/cpuinfo").read_text():
        yield epoch_line("paper epoch, AVX2", cohort, sample, "paper", 8, AVX2_ONLY)


def cells(cohort: Cohort, sample: Cohort) -> Iterator[Line]:
    for preset in "minimalrnn", "gru", "lstm", "lss":
        yield epoch_line(f"{preset} epoch", cohort, sample, preset, 3)


def ablations(cohort: Cohort, sample: Cohort) -> Iterator[Line]:
    """Each has the aim of the row that it is most like."""
    yield epoch_line("ern epoch", cohort, sample, "ern", 3)
    yield epoch_line("no-avuc epoch", cohort, sample, "no-avuc", 15)


def focal(cohort: Cohort) -> Iterator[Line]:
    # Its epochs are short, and a few would be lost in the noise of starting.
    ours = our_epoch(cohort, cohort.forward_study("convert"), "focal", longer=20)
    theirs = run_peer("focal.py", cohort.for_peers(cohort.scaled_study("convert")), cohort.folder)
    yield race("focal epoch", ours, "PyTorch", theirs, 3)
