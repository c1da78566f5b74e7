"""Replays a RenderDoc capture for gpuspan, and writes what cli/renderdoc/replay.c reads.

replay.py CAPTURE OUTPUT REPLAYS MAX_LABELS TIMED_COMMAND...

With 0 replays it only loads RenderDoc's module.
"""

from __future__ import annotations

import importlib
import signal
import statistics
import struct
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from shaders import Shaders, number, resource, text

NONE = 2**64 - 1
NO_FRAME = 2**32 - 1
FAILURE, CODE, PIPELINE, LABELS, ACTION, END = range(6)

STEP_LIMIT_S = 600
LONGEST_ACTION_S = 3600  # more is a pair of timestamps in the wrong order
BIND_GRAPHICS, BIND_COMPUTE = 0, 1

# The member that holds a label, and the member of that with its text.
LABEL_BEGINS = {
    "vkQueueBeginDebugUtilsLabelEXT": ("Label", "pLabelName"),
    "vkCmdBeginDebugUtilsLabelEXT": ("Label", "pLabelName"),
    "vkCmdDebugMarkerBeginEXT": ("Marker", "pMarkerName"),
}
LABEL_ENDS = (
    "vkQueueEndDebugUtilsLabelEXT",
    "vkCmdEndDebugUtilsLabelEXT",
    "vkCmdDebugMarkerEndEXT",
)

DAMAGED = "it is damaged or cut short; copy or capture it again"
OTHER_VERSION = (
    "it is from another version of RenderDoc; set GPUSPAN_RENDERDOC_PYTHON to a Python "
    "with that version's module, or capture it again with this one"
)
REMEDIES = {
    "FileCorrupted": DAMAGED,
    "FileIOFailed": DAMAGED,
    "APIDataCorrupted": DAMAGED,
    "CompressionFailed": DAMAGED,
    "FileIncompatibleVersion": OTHER_VERSION,
    "APIIncompatibleVersion": OTHER_VERSION,
}
OTHER_FAILURE = (
    "the replay failed; replay it on the GPU and driver that it was captured on"
)


class ReplayError(Exception):
    """Its text gives the cause and a remedy."""


@dataclass
class Action:
    command: int  # an index into the timed commands
    event_id: int
    timed_events: list[int]
    sub_draws: int
    submit: int
    pipeline: int | None
    labels: tuple[bytes, ...]
    is_repeat: bool


def load_renderdoc() -> Any:
    try:
        module = importlib.import_module("renderdoc")
        module.GetVersionString()
    except (ImportError, AttributeError) as error:
        raise ReplayError(
            f"{sys.executable} can't load RenderDoc's module ({error}); install "
            "python3-renderdoc, or set GPUSPAN_RENDERDOC_PYTHON to a Python that has it"
        ) from error
    return module


def check(rd: Any, result: Any) -> None:
    if not result.OK():
        remedy = REMEDIES.get(rd.ResultCode(result.code).name, OTHER_FAILURE)
        said = " ".join(result.Message().split())
        raise ReplayError(f"{remedy} (RenderDoc {rd.GetVersionString()} says: {said})")


def open_capture(rd: Any, path: str) -> Any:
    signal.alarm(STEP_LIMIT_S)
    capture = rd.OpenCaptureFile()
    check(rd, capture.OpenFile(path, "rdc", None))
    if capture.DriverName() != "Vulkan":
        raise ReplayError(
            f"it is a capture of {capture.DriverName()}, and gpuspan reads only those of "
            "Vulkan; capture the program while it uses Vulkan"
        )
    return capture


def walk_events(rd: Any, roots: Any) -> Iterator[tuple[Any, list[int] | None]]:
    """Each event in order, with its sub-draws if it is a multi-draw. Labels nest without limit."""
    pending = list(roots)[::-1]
    while pending:
        action = pending.pop()
        sub_draws = None
        if action.flags & rd.ActionFlags.MultiAction:
            markers = rd.ActionFlags.PopMarker | rd.ActionFlags.SetMarker
            sub_draws = [
                each.eventId for each in action.children if not each.flags & markers
            ]
        else:
            pending += list(action.children)[::-1]
        for event in action.events:
            yield event, sub_draws if event.eventId == action.eventId else None


def list_actions(
    rd: Any, controller: Any, commands: list[str], max_labels: int
) -> list[Action]:
    chunks = controller.GetStructuredFile().chunks
    indices = {command: i for i, command in enumerate(commands)}
    labels: dict[tuple[int, bool], deque[bytes]] = defaultdict(
        lambda: deque(maxlen=max_labels)
    )
    bound: dict[tuple[int, int], int] = {}
    seen_chunks = set()
    actions = []
    queue = submit = 0
    for event, sub_draws in walk_events(rd, controller.GetRootActions()):
        if event.chunkIndex >= len(chunks):
            continue
        chunk = chunks[event.chunkIndex]
        call = chunk.name
        is_on_queue = call.startswith("vkQueue")
        if is_on_queue and chunk.FindChild("queue") is not None:
            queue = resource(chunk, "queue")
        if call in indices:
            buffer = resource(chunk, "commandBuffer")
            pipeline = None
            if call.startswith(("vkCmdDraw", "vkCmdDispatch")):
                point = BIND_GRAPHICS if call.startswith("vkCmdDraw") else BIND_COMPUTE
                pipeline = bound.get((buffer, point))
            actions.append(
                Action(
                    command=indices[call],
                    event_id=sub_draws[0] if sub_draws else event.eventId,
                    timed_events=[event.eventId] if sub_draws is None else sub_draws,
                    sub_draws=len(sub_draws or []),
                    submit=submit,
                    pipeline=pipeline,
                    labels=(*labels[queue, True], *labels[queue, False]),
                    is_repeat=event.chunkIndex in seen_chunks,
                )
            )
            seen_chunks.add(event.chunkIndex)
        elif call == "vkCmdBindPipeline":
            key = resource(chunk, "commandBuffer"), number(chunk, "pipelineBindPoint")
            bound[key] = resource(chunk, "pipeline")
        elif call == "vkCmdBindShadersEXT":
            for point in BIND_GRAPHICS, BIND_COMPUTE:
                bound.pop((resource(chunk, "commandBuffer"), point), None)
        elif call.startswith("vkQueueSubmit"):
            submit = actions[-1].submit + 1 if actions else 0
        elif call in LABEL_BEGINS:
            label, member = LABEL_BEGINS[call]
            labels[queue, is_on_queue].append(text(chunk.FindChild(label), member))
        elif call in LABEL_ENDS and labels[queue, is_on_queue]:
            labels[queue, is_on_queue].pop()
    return actions


def time_events(rd: Any, controller: Any) -> dict[int, float]:
    """One replay's seconds, by event."""
    signal.alarm(STEP_LIMIT_S)
    results = controller.FetchCounters([rd.GPUCounter.EventGPUDuration])
    check(rd, controller.GetFatalErrorStatus())
    seconds = ((result.eventId, result.value.d) for result in results)
    return {event: value for event, value in seconds if 0 <= value < LONGEST_ACTION_S}


def duration_ns(action: Action, replays: list[dict[int, float]]) -> tuple[int, bytes]:
    """The median, or NONE and why."""
    if action.is_repeat:
        return NONE, b"RenderDoc times a command buffer once, however often it runs"
    if not action.timed_events:
        return NONE, b"RenderDoc doesn't time an indirect draw whose count is 0"
    sums = [
        sum(seconds[event] for event in action.timed_events)
        for seconds in replays
        if all(event in seconds for event in action.timed_events)
    ]
    if not sums:
        return NONE, b"RenderDoc gave no time for it"
    return round(statistics.median(sums) * 1e9), b""


def write(out: BinaryIO, *fields: int | bytes) -> None:
    for field in fields:
        if isinstance(field, bytes):
            out.write(struct.pack("=Q", len(field)) + field)
        else:
            out.write(struct.pack("=Q", field))


def write_pipelines(
    out: BinaryIO, shaders: Shaders, actions: list[Action]
) -> dict[int, int]:
    """Those that the actions use, each after its code. Returns their indices."""
    codes: dict[int, int] = {}
    pipelines: dict[int, int] = {}
    for pipeline in (action.pipeline for action in actions):
        if (
            pipeline is None
            or pipeline in pipelines
            or pipeline not in shaders.pipelines
        ):
            continue
        pipelines[pipeline] = len(pipelines)
        stages = shaders.pipelines[pipeline]
        for stage in stages:
            if stage.code is not None and stage.code not in codes:
                codes[stage.code] = len(codes)
                write(out, CODE, shaders.buffers[stage.code])
        write(out, PIPELINE, shaders.names.get(pipeline, b""), len(stages))
        for stage in stages:
            write(out, stage.bit, NONE if stage.code is None else codes[stage.code])
            write(
                out,
                stage.name,
                stage.entry_point,
                stage.constant_data,
                len(stage.constants),
            )
            for constant in stage.constants:
                write(out, *constant)
    return pipelines


def replay(
    out: BinaryIO, path: str, count: int, max_labels: int, commands: list[str]
) -> None:
    rd = load_renderdoc()
    if count == 0:
        write(out, END, NONE, rd.GetVersionString().encode())
        return
    environment = rd.GlobalEnvironment()
    environment.enumerateGPUs = False
    rd.InitialiseReplay(environment, [])
    capture = open_capture(rd, path)
    options = rd.ReplayOptions()
    # The other levels add work of their own, such as patterns in discarded images.
    options.optimisation = rd.ReplayOptimisationLevel.Fastest
    result, controller = capture.OpenCapture(options, None)
    check(rd, result)
    if rd.GPUCounter.EventGPUDuration not in controller.EnumerateCounters():
        raise ReplayError(
            "RenderDoc has no GPU duration counter for this device; "
            "replay it on a GPU and driver with timestamp queries"
        )
    frame = controller.GetFrameInfo().frameNumber
    actions = list_actions(rd, controller, commands, max_labels)
    replays = [time_events(rd, controller) for _ in range(count if actions else 0)]
    controller.Shutdown()
    capture.Shutdown()

    # The controller's structured data lacks the buffers, which hold the SPIR-V.
    capture = open_capture(rd, path)
    pipelines = write_pipelines(out, Shaders(capture.GetStructuredData()), actions)
    capture.Shutdown()
    labels: tuple[bytes, ...] = ()
    for action in actions:
        if action.labels != labels:
            labels = action.labels
            write(out, LABELS, len(labels), *labels)
        pipeline = pipelines.get(action.pipeline or 0, NONE)
        write(
            out,
            ACTION,
            action.command,
            action.event_id,
            action.sub_draws,
            action.submit,
        )
        write(out, pipeline, *duration_ns(action, replays))
    write(
        out, END, NONE if frame == NO_FRAME else frame, rd.GetVersionString().encode()
    )
    out.flush()
    rd.ShutdownReplay()


def main() -> None:
    # Python's own handler would wait for RenderDoc to return.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    path, output, count, max_labels, *commands = sys.argv[1:]
    with open(output, "wb") as out:
        try:
            replay(out, path, int(count), int(max_labels), commands)
        except ReplayError as error:
            write(out, FAILURE, str(error).encode(errors="replace"))


if __name__ == "__main__":
    main()
