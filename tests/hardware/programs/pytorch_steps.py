"""pytorch_steps.py RESULT [PROFILE]

Trains a small network, eagerly and then by replaying a graph, and writes the seconds that a step of
each took to RESULT. With PROFILE, it does so under torch.profiler and exports that trace. A
spin_kernel stands before, between and after the two, so that any trace can be cut at the same
places.
"""

import contextlib
import json
import statistics
import sys
import time
from pathlib import Path

try:
    import torch
except ImportError:
    sys.exit(77)
if not torch.cuda.is_available():
    sys.exit(77)

WIDTH = 1024
LAYERS = 4
BATCH = 256
GROUPS = 5
STEPS_IN_GROUP = 30


def make_step():
    torch.manual_seed(0)
    layers = []
    for _ in range(LAYERS):
        layers += [
            torch.nn.Linear(WIDTH, WIDTH),
            torch.nn.LayerNorm(WIDTH),
            torch.nn.GELU(),
        ]
    model = torch.nn.Sequential(*layers).cuda()
    inputs, targets = torch.randn(2, BATCH, WIDTH).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)

    def step():
        optimizer.zero_grad(set_to_none=True)
        torch.nn.functional.mse_loss(model(inputs), targets).backward()
        optimizer.step()

    return step


def capture(step):
    # PyTorch asks for a warm-up on a side stream before it captures a backward pass.
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            step()
    torch.cuda.current_stream().wait_stream(stream)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph


def seconds_for_a_step(step):
    groups = []
    for _ in range(GROUPS):
        start = time.perf_counter()
        for _ in range(STEPS_IN_GROUP):
            step()
        torch.cuda.synchronize()
        groups.append(time.perf_counter() - start)
    return statistics.median(groups) / STEPS_IN_GROUP


def mark():
    # The profiler drops a kernel that seems to lie outside its time, as one at the very edge may.
    time.sleep(0.02)
    torch.cuda._sleep(1000)
    torch.cuda.synchronize()
    time.sleep(0.02)


def main(result, profile=None):
    step = make_step()
    graph = capture(step)
    modes = {"eager": step, "graph": graph.replay}
    for run in modes.values():
        seconds_for_a_step(run)

    # Kernels alone are what gpuspan records too, and the profiler's cheapest setting.
    profiler = contextlib.nullcontext()
    if profile:
        profiler = torch.profiler.profile(
            activities=[torch.profiler.ProfilerActivity.CUDA]
        )
    seconds = {}
    with profiler:
        for mode, run in modes.items():
            mark()
            seconds[mode] = seconds_for_a_step(run)
        mark()
    if profile:
        profiler.export_chrome_trace(profile)
    Path(result).write_text(json.dumps(seconds))


main(*sys.argv[1:])
