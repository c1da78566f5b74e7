"""compare_pytorch.py GPUSPAN SECONDS

Runs pytorch_steps.py untraced, under gpuspan and under torch.profiler, in as many rounds as fit
into SECONDS, and at least one. It compares the kernels' counts and times, and the slowdown. Its
files go to the working directory, and the last line says why it failed.
"""

import json
import statistics
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

STEPS = Path(__file__).with_name("pytorch_steps.py")
WAYS = ("untraced", "gpuspan", "profiler")
MODES = ("eager", "graph")
MARK = "spin_kernel"
NO_HARDWARE = 77
MAX_ROUNDS = 5
# Each run is a process of its own, with its own clocks, so a difference counts only if it is
# beyond its tolerance in each of this many rounds or more.
MIN_ROUNDS_TO_JUDGE = 3
TIME_TOLERANCE = 0.10
SLOWDOWN_TOLERANCE = 0.05
# A kernel with less of the time is too short to compare alone.
LEAST_SHARE = 0.05


class Kernel(NamedTuple):
    name: str
    microseconds: float


class Run(NamedTuple):
    """Both are by mode. An untraced run has no kernels."""

    step_seconds: dict
    kernels: dict


def cut_at_marks(events, category):
    """The kernels of each mode, in the order in which they ran, from Chrome JSON's events."""
    spans = [e for e in events if e.get("ph") == "X" and e.get("cat") == category]
    pieces = [[]]
    for span in sorted(spans, key=lambda span: span["ts"]):
        if MARK in span["name"]:
            pieces.append([])
        else:
            pieces[-1].append(Kernel(span["name"], span["dur"]))
    if len(pieces) != len(MODES) + 2:
        raise ValueError(f"it has {len(pieces) - 1} of {len(MODES) + 1} marks")
    return dict(zip(MODES, pieces[1:]))


def read_kernels(path, category):
    try:
        trace = json.loads(Path(path).read_text())
        events = trace["traceEvents"] if isinstance(trace, dict) else trace
        return cut_at_marks(events, category)
    except (OSError, ValueError) as error:
        sys.exit(f"can't use {path}: {error}")


def run_once(way, gpuspan):
    result, trace = f"pytorch-{way}-steps.json", f"pytorch-{way}.json"
    command = [sys.executable, STEPS, result]
    if way == "gpuspan":
        command = [gpuspan, "run", "--force", "-o", trace, "--", *command]
    elif way == "profiler":
        command.append(trace)
    status = subprocess.run(command, check=False).returncode
    if status == NO_HARDWARE and way == "untraced":
        sys.exit(NO_HARDWARE)
    if status != 0:
        sys.exit(f"the {way} run ended with status {status}")
    category = {"gpuspan": "gpu.dispatch", "profiler": "kernel"}.get(way)
    kernels = read_kernels(trace, category) if category else {}
    return Run(json.loads(Path(result).read_text()), kernels)


def run_rounds(gpuspan, seconds):
    start = time.monotonic()
    rounds = []
    while len(rounds) < MAX_ROUNDS:
        first = len(rounds) % len(WAYS)
        ways = WAYS[first:] + WAYS[:first]
        rounds.append({way: run_once(way, gpuspan) for way in ways})
        used = time.monotonic() - start
        if used + 1.25 * used / len(rounds) > seconds:
            break
    return rounds


def spread(changes):
    median = statistics.median(changes)
    return f"{median:+.1%} ({min(changes):+.1%} to {max(changes):+.1%})"


def always_above(values, limit):
    return len(values) >= MIN_ROUNDS_TO_JUDGE and min(values) > limit


def time_differences(ours, theirs):
    """Of all kernels, and of each long one. They are paired by place: demanglers differ."""
    our_times, their_times = Counter(), Counter()
    for our, their in zip(ours, theirs):
        for name in ("all kernels", our.name):
            our_times[name] += our.microseconds
            their_times[name] += their.microseconds
    least = LEAST_SHARE * their_times["all kernels"]
    return {
        name: our_times[name] / their_time - 1
        for name, their_time in their_times.items()
        if their_time > least
    }


def compare_kernels(rounds, mode):
    """Returns figures and faults, as each comparison does."""
    pairs = [(r["gpuspan"].kernels[mode], r["profiler"].kernels[mode]) for r in rounds]
    for ours, theirs in pairs:
        counts = f"gpuspan has {len(ours)} kernels, torch.profiler {len(theirs)}"
        if len(ours) != len(theirs) or not ours:
            return [counts], [counts]

    figures, faults = [counts], []
    by_round = [time_differences(*pair) for pair in pairs]
    for name in by_round[0]:
        changes = [one[name] for one in by_round if name in one]
        figure = f"time against torch.profiler's {spread(changes)} for {name[:60]}"
        figures.append(figure)
        if always_above(changes, TIME_TOLERANCE) or always_above(
            [-change for change in changes], TIME_TOLERANCE
        ):
            faults.append(figure)
    return figures, faults


def compare_slowdown(rounds, mode):
    untraced, ours, theirs = (
        [one[way].step_seconds[mode] for one in rounds] for way in WAYS
    )
    our_cost = [a / b - 1 for a, b in zip(ours, untraced)]
    their_cost = [a / b - 1 for a, b in zip(theirs, untraced)]
    figure = (
        f"a step takes {statistics.median(untraced) * 1e3:.3f} ms untraced, "
        f"{spread(our_cost)} under gpuspan, {spread(their_cost)} under torch.profiler"
    )
    excess = [a - b for a, b in zip(our_cost, their_cost)]
    return [figure], [figure] if always_above(excess, SLOWDOWN_TOLERANCE) else []


def compare(rounds):
    figures, faults = [], []
    for mode in MODES:
        for comparison in (compare_kernels, compare_slowdown):
            new_figures, new_faults = comparison(rounds, mode)
            figures += [f"PyTorch, {mode}: {figure}" for figure in new_figures]
            faults += [f"{mode}: {fault}" for fault in new_faults]
    verdict = (
        "" if len(rounds) >= MIN_ROUNDS_TO_JUDGE else ", too few to judge the times"
    )
    return [*figures, f"PyTorch: rounds: {len(rounds)}{verdict}"], faults


def main(gpuspan, seconds):
    figures, faults = compare(run_rounds(gpuspan, float(seconds)))
    for figure in figures:
        print(f"figure: {figure}", flush=True)
    if faults:
        sys.exit("; ".join(faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
