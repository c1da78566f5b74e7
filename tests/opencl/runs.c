#include "tests/opencl/runs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/os/system.h"

static struct gs_process *start(struct gs_command command, const char *output)
{
    remove(output);
    command.env = gs_list_join(GS_LIST(gs_test_format("GPUSPAN_OUTPUT=%s", output)), command.env);
    return gs_process_start(&command);
}

static struct gs_traced_run read_run(struct gs_result result, const char *output)
{
    struct gs_trace trace = gs_trace_read(output);
    gs_cl_assert_sound(trace);
    return (struct gs_traced_run){result, trace};
}

static void assert_same(struct gs_result traced, struct gs_result untraced)
{
    assert_string_equal(traced.err, untraced.err);
    assert_string_equal(traced.out, untraced.out);
    gs_assert_status(traced, untraced.status);
    assert_int_equal(traced.signal, untraced.signal);
}

struct gs_traced_run gs_cl_trace_one(struct gs_command command)
{
    return read_run(gs_process_wait_ok(start(command, GS_TRACE_FILE)), GS_TRACE_FILE);
}

struct gs_traced_run gs_cl_trace_unchanged(struct gs_command command)
{
    struct gs_command plain = command;
    plain.opencl = GS_OPENCL_PLAIN;
    struct gs_result untraced = gs_process_wait_ok(gs_process_start(&plain));
    struct gs_traced_run run = gs_cl_trace_one(command);
    assert_same(run.result, untraced);
    return run;
}

struct gs_cl_runs gs_cl_trace_every_way(const char *const *argv)
{
    const enum gs_opencl_way ways[] = {GS_OPENCL_LAYER, GS_OPENCL_SHIM, GS_OPENCL_SHIM_NVIDIA};
    const char *const outputs[] = {"layer.pftrace", "shim.pftrace", "nvidia.json"};
    /* First and alone, so that only one fills PoCL's cache. */
    struct gs_result untraced = GS_RUN(.argv = argv, .opencl = GS_OPENCL_PLAIN);
    if (!untraced.signal)
        gs_assert_status(untraced, 0);

    struct gs_process *processes[GS_COUNT_OF(ways)];
    for (size_t i = 0; i < GS_COUNT_OF(ways); i++)
        processes[i] = start((struct gs_command){.argv = argv, .opencl = ways[i]}, outputs[i]);
    struct gs_traced_run *runs = gs_test_alloc(GS_COUNT_OF(ways) * sizeof *runs);
    for (size_t i = 0; i < GS_COUNT_OF(ways); i++) {
        struct gs_result result = gs_process_wait(processes[i]);
        assert_same(result, untraced);
        runs[i] = read_run(result, outputs[i]);
    }
    return (struct gs_cl_runs){runs, GS_COUNT_OF(ways)};
}

static int by_flow(const void *first, const void *second)
{
    const struct gs_event *a = first;
    const struct gs_event *b = second;
    return (a->flow_out > b->flow_out) - (a->flow_out < b->flow_out);
}

static int by_track_and_start(const void *first, const void *second)
{
    const struct gs_event *a = first;
    const struct gs_event *b = second;
    if (a->track != b->track)
        return a->track->index < b->track->index ? -1 : 1;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static int by_name(const void *first, const void *second)
{
    return strcmp(((const struct gs_event *)first)->name, ((const struct gs_event *)second)->name);
}

static struct gs_events sorted(struct gs_trace trace, unsigned categories,
                               int (*compare)(const void *, const void *))
{
    struct gs_events events = gs_trace_select(trace, categories);
    qsort((void *)events.items, events.count, sizeof *events.items, compare);
    return events;
}

static struct gs_events calls_by_flow(struct gs_trace trace)
{
    return sorted(trace, GS_ONLY(CPU_SUBMIT) | GS_ONLY(CPU_WAIT), by_flow);
}

static const struct gs_event *find_call(struct gs_events calls, const struct gs_event *span)
{
    const struct gs_event key = {.flow_out = span->flow_in};
    const struct gs_event *call = bsearch(&key, calls.items, calls.count, sizeof key, by_flow);
    if (!call || !span->flow_in)
        gs_test_fail("\"%s\" has no flow from its enqueue", span->name);
    return call;
}

const struct gs_event *gs_cl_call_of(struct gs_trace trace, const struct gs_event *span)
{
    return find_call(calls_by_flow(trace), span);
}

void gs_cl_assert_sound(struct gs_trace trace)
{
    struct gs_events calls = calls_by_flow(trace);
    for (size_t i = 1; i < calls.count; i++)
        assert_true(!calls.items[i].flow_out ||
                    calls.items[i].flow_out != calls.items[i - 1].flow_out);

    struct gs_events spans = sorted(trace, GS_ACTIONS, by_track_and_start);
    uint64_t busy_until_ns = 0;
    uint64_t busy_ns = 0;
    uint64_t self_ns = 0;
    GS_ARRAY_FOR_EACH (span, &spans) {
        if (strcmp(span->track->api, "opencl") != 0)
            continue;
        assert_string_equal(span->track->timing, "event-profiling");
        const struct gs_event *call = find_call(calls, span);
        assert_string_equal(call->name, span->work.command);
        assert_in_range(span->start_ns, call->start_ns, span->end_ns);

        if (span == spans.items || span->track != span[-1].track)
            busy_until_ns = 0;
        busy_ns += gs_self_ns(span->start_ns, span->end_ns, busy_until_ns);
        self_ns += span->work.self_ns;
        busy_until_ns = span->end_ns > busy_until_ns ? span->end_ns : busy_until_ns;
    }
    assert_int_equal(self_ns, busy_ns);
}

const char *gs_cl_tally(struct gs_trace trace)
{
    struct gs_events kernels = sorted(trace, GS_ONLY(GPU_DISPATCH), by_name);
    const char *tally = "";
    for (size_t first = 0, end = 1; first < kernels.count; end++) {
        if (end < kernels.count && by_name(&kernels.items[first], &kernels.items[end]) == 0)
            continue;
        tally = gs_test_format("%s%s %zu, ", tally, kernels.items[first].name, end - first);
        first = end;
    }
    tally = gs_test_format("%scopies %zu", tally, GS_TRACE_COUNT(trace, GPU_COPY));
    if (trace.status != GS_READ_COMPLETE)
        return gs_test_format("%s, cut short", tally);
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++) {
        uint64_t count = gs_trace_total(trace, gs_loss_name(loss));
        if (count > 0)
            tally = gs_test_format("%s, %s %" PRIu64, tally, gs_loss_name(loss), count);
    }
    return tally;
}

const char *gs_cl_first_calls(struct gs_trace trace)
{
    struct gs_events kernels = gs_trace_select(trace, GS_ONLY(GPU_DISPATCH));
    const char *digits = "";
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        const struct gs_arg *mark = gs_event_find_arg(kernel, GS_ARG_FIRST_CALL);
        digits = gs_test_format("%s%d", digits, mark && mark->as_bool);
    }
    return digits;
}

void gs_cl_assert_own_times(struct gs_traced_run run, bool does_clock_error_hold)
{
    assert_string_equal(gs_cl_tally(run.trace), "one 36, slow 4, copies 1");
    uint64_t error_ns = gs_trace_clock_error_ns(run.trace);
    struct gs_events kernels = gs_trace_select(run.trace, GS_ONLY(GPU_DISPATCH));
    char *at = (char *)run.result.out;
    GS_ARRAY_FOR_EACH (kernel, &kernels) {
        uint64_t before_ns = strtoull(at, &at, 10);
        uint64_t after_ns = strtoull(at, &at, 10);
        uint64_t delay_ns = strtoull(at, &at, 10);
        uint64_t duration_ns = strtoull(at, &at, 10);
        assert_int_equal(kernel->end_ns - kernel->start_ns, duration_ns);
        assert_int_equal(gs_event_number(kernel, "delay_ns"), delay_ns);
        assert_in_range(kernel->start_ns, before_ns, kernel->end_ns);
        assert_in_range(kernel->end_ns, before_ns,
                        after_ns + (does_clock_error_hold ? error_ns : after_ns - before_ns));
    }
}
