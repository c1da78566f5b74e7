#include "tests/vulkan/simulated/outcome.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "tests/support/files.h"

#define TRACE "trace.pftrace"
#define DRIVER_LOG "driver.log"
#define MAX_QUEUES 32

#define PUSH(array) ((__typeof__((array)->items))need(GS_ARRAY_PUSH(array)))

static void *need(void *allocation)
{
    if (!allocation)
        gs_test_fail("out of memory");
    return allocation;
}

static void release_outcome(void *object)
{
    struct gs_outcome *outcome = object;
    GS_ARRAY_FINISH(&outcome->submitted);
    GS_ARRAY_FINISH(&outcome->traced);
    GS_ARRAY_FINISH(&outcome->in_flight);
}

static uint64_t take_number(char **cursor)
{
    uint64_t number = strtoull(*cursor, cursor, 10);
    *cursor += **cursor == ' ';
    return number;
}

static void read_submitted(struct gs_outcome *outcome)
{
    char *rest = gs_test_format("%s", outcome->result.out);
    for (char *line; (line = strsep(&rest, "\n")) && *line;) {
        struct gs_true_action action = {.queue = (unsigned)take_number(&line)};
        action.fate = (enum gs_loss)take_number(&line);
        action.call = line;
        *PUSH(&outcome->submitted) = action;
    }
}

static void read_driver_log(struct gs_outcome *outcome)
{
    size_t next[MAX_QUEUES] = {0};
    char *rest = gs_test_format("%s", outcome->driver_log);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, "ran ", strlen("ran ")) != 0)
            continue;
        line += strlen("ran ");
        uint64_t queue = take_number(&line);
        while (next[queue] < outcome->submitted.count &&
               outcome->submitted.items[next[queue]].queue != queue)
            next[queue]++;
        if (next[queue] >= outcome->submitted.count)
            gs_test_fail("the driver ran more than was submitted: %s", line);
        struct gs_true_action *action = &outcome->submitted.items[next[queue]++];
        action->ran = true;
        action->start_ticks = take_number(&line);
        action->end_ticks = take_number(&line);
        action->start_ns = take_number(&line);
        action->end_ns = take_number(&line);
        assert_string_equal(line, action->call);
    }
    GS_ARRAY_FOR_EACH (action, &outcome->submitted) {
        if (!action->ran && action->fate != GS_LOSS_UNFINISHED &&
            action->fate != GS_LOSS_DEVICE_LOST)
            gs_test_fail("the driver never ran %s", action->call);
    }
}

static uint64_t number_arg(const struct gs_event *event, const char *name, uint64_t fallback)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    return arg ? arg->as_uint : fallback;
}

static const char *text_arg(const struct gs_event *event, const char *name)
{
    const struct gs_arg *arg = gs_event_find_arg(event, name);
    return gs_test_format("%s", arg && arg->type == GS_ARG_TEXT ? arg->as_text : "");
}

static void take_device(struct gs_outcome *outcome, const struct gs_event *event)
{
    const struct gs_arg *resolution = gs_event_find_arg(event, "resolution_ns");
    uint64_t error_ns = number_arg(event, "clock_error_ns", GS_NONE);
    if (outcome->last_device_number < number_arg(event, "device", 0))
        outcome->last_device_number = number_arg(event, "device", 0);
    outcome->architecture = text_arg(event, "architecture");
    outcome->clock = text_arg(event, "clock");
    outcome->resolution_ns = resolution ? resolution->as_double : 0;
    if (outcome->clock_error_ns == GS_NONE ||
        (error_ns != GS_NONE && error_ns > outcome->clock_error_ns))
        outcome->clock_error_ns = error_ns;
}

static void take_record(struct gs_outcome *outcome, const struct gs_event *event)
{
    if (strcmp(event->name, GS_RECORD_DEVICE) == 0) {
        take_device(outcome, event);
    } else if (strcmp(event->name, GS_RECORD_NOTICE) == 0) {
        outcome->notices++;
    } else if (strcmp(event->name, GS_RECORD_IN_FLIGHT) == 0) {
        struct gs_in_flight *work = PUSH(&outcome->in_flight);
        *work = (struct gs_in_flight){number_arg(event, "submit", GS_NONE), 0,
                                      number_arg(event, "calls", 0)};
        gs_hash_parse(text_arg(event, "shader"), &work->hash);
    } else if (strcmp(event->name, GS_RECORD_COUNTS) == 0 ||
               strcmp(event->name, GS_RECORD_END) == 0) {
        for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
            outcome->losses[loss] = number_arg(event, gs_loss_name(loss), 0);
    }
}

static bool take_event(void *context, const struct gs_event *event)
{
    struct gs_outcome *outcome = context;
    if (event->kind == GS_EVENT_RECORD)
        take_record(outcome, event);
    if (event->kind != GS_EVENT_SPAN || !gs_category_is_action(event->category))
        return true;
    *PUSH(&outcome->traced) = (struct gs_traced_action){
        .track = event->track->index,
        .category = event->category,
        .command = gs_test_format("%s", event->work.command ? event->work.command : ""),
        .size = number_arg(event, "vertices", number_arg(event, "groups_x", 0)),
        .calls = number_arg(event, GS_ARG_CALLS, 1),
        .hash = event->shader ? event->shader->hash : 0,
        .submit = event->work.submit,
        .start_ns = event->start_ns,
        .end_ns = event->end_ns,
        .self_ns = event->work.self_ns,
    };
    return true;
}

struct gs_outcome *gs_outcome_of(const char *const *argv, const char *const *env)
{
    struct gs_outcome *outcome = gs_test_alloc(sizeof *outcome);
    gs_test_defer(release_outcome, outcome);
    remove(TRACE);
    env = gs_list_join(GS_LIST(GS_SIMULATED_DRIVER, "GPUSPAN_SIM_LOG=" DRIVER_LOG, "GPUSPAN=1",
                               "GPUSPAN_OUTPUT=" TRACE, "XDG_DATA_DIRS=" GS_SHARE_DIR),
                       env);
    outcome->result = GS_RUN(.argv = argv, .env = env, .timeout_s = 60);
    if (outcome->result.status != 0) {
        gs_test_fail("%s with %s: status %d, signal %d\n%s", argv[1], env[gs_list_count(env) - 1],
                     outcome->result.status, outcome->result.signal, outcome->result.err);
    }
    outcome->driver_log = gs_file_read(DRIVER_LOG, NULL);
    read_submitted(outcome);
    read_driver_log(outcome);

    outcome->clock_error_ns = GS_NONE;
    struct gs_reader *reader = need(gs_reader_create(take_event, outcome));
    outcome->status = gs_reader_read(reader, TRACE);
    gs_reader_destroy(reader);
    return outcome;
}

uint64_t gs_outcome_losses(struct gs_outcome *outcome, enum gs_loss_kind kind)
{
    uint64_t total = 0;
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        total += gs_loss_kind(loss) == kind ? outcome->losses[loss] : 0;
    return total;
}

static bool is_same_call(const struct gs_true_action *truth, const struct gs_traced_action *span)
{
    size_t length = strlen(span->command);
    if (strncmp(truth->call, span->command, length) != 0 || truth->call[length] != ' ')
        return false;
    bool has_size_first =
        strcmp(span->command, "vkCmdDraw") == 0 || strcmp(span->command, "vkCmdDispatch") == 0;
    return !has_size_first || span->size == strtoull(truth->call + length, NULL, 10);
}

/* Walks a queue's timed actions and a track's spans side by side. */
struct pairing {
    struct gs_outcome *outcome;
    unsigned queue;
    uint32_t track;
    size_t next_truth, next_span;
    const struct gs_true_action *truth; /* NULL past the end */
    const struct gs_traced_action *span;
};

static bool next_pair(struct pairing *pair)
{
    pair->truth = NULL;
    pair->span = NULL;
    while (!pair->truth && pair->next_truth < pair->outcome->submitted.count) {
        const struct gs_true_action *truth = &pair->outcome->submitted.items[pair->next_truth++];
        pair->truth = truth->queue == pair->queue && !truth->fate ? truth : NULL;
    }
    while (!pair->span && pair->next_span < pair->outcome->traced.count) {
        const struct gs_traced_action *span = &pair->outcome->traced.items[pair->next_span++];
        pair->span = span->track == pair->track ? span : NULL;
    }
    return pair->truth && pair->span;
}

static bool has_same_calls(struct pairing pair)
{
    while (next_pair(&pair)) {
        if (!is_same_call(pair.truth, pair.span))
            return false;
    }
    return !pair.truth && !pair.span;
}

static void assert_near(const char *what, const struct gs_true_action *truth, double error_ns,
                        double allowed_ns)
{
    if (fabs(error_ns) > allowed_ns) {
        gs_test_fail("the %s of %s on queue %u is off by %.2f ns, more than %.2f", what,
                     truth->call, truth->queue, error_ns, allowed_ns);
    }
}

static void assert_times(struct pairing pair, double period_ns, double drift_ppm)
{
    double rounding_ns = period_ns == floor(period_ns) && drift_ppm == 0 ? 0 : 1;
    uint64_t busy_until_ticks = 0;
    while (next_pair(&pair)) {
        const struct gs_true_action *truth = pair.truth;
        const struct gs_traced_action *span = pair.span;
        uint64_t covered_ticks =
            busy_until_ticks > truth->start_ticks ? busy_until_ticks : truth->start_ticks;
        double length_ns = (double)(truth->end_ticks - truth->start_ticks) * period_ns;
        double self_ns = (double)(truth->end_ticks - covered_ticks) * period_ns;
        double allowed_ns = rounding_ns + length_ns * fabs(drift_ppm) / 1e6;
        busy_until_ticks = truth->end_ticks;
        assert_near("length", truth, (double)(span->end_ns - span->start_ns) - length_ns,
                    allowed_ns);
        assert_near("self time", truth, (double)span->self_ns - self_ns, allowed_ns);
        assert_true(pair.outcome->clock_error_ns != GS_NONE);
        assert_near("start", truth, (double)(int64_t)(span->start_ns - truth->start_ns),
                    (double)pair.outcome->clock_error_ns + rounding_ns);
    }
}

static void assert_counts(struct gs_outcome *outcome)
{
    uint64_t expected[GS_LOSS_COUNT] = {0};
    GS_ARRAY_FOR_EACH (action, &outcome->submitted)
        expected[action->fate]++;
    const char *differences = "";
    for (enum gs_loss loss = GS_LOSS_NONE; loss < GS_LOSS_COUNT; loss++) {
        uint64_t found = loss ? outcome->losses[loss] : outcome->traced.count;
        if (found != expected[loss]) {
            differences =
                gs_test_format("%s%s: %" PRIu64 ", not %" PRIu64 "\n", differences,
                               loss ? gs_loss_name(loss) : "timed", found, expected[loss]);
        }
    }
    if (*differences)
        gs_test_fail("%s%s", differences, outcome->result.err);
}

void gs_assert_exact(struct gs_outcome *outcome, double period_ns, double drift_ppm)
{
    assert_true(outcome->submitted.count > 0);
    assert_int_equal(outcome->status, GS_READ_COMPLETE);
    assert_counts(outcome);

    /* With the counts equal, it is enough that each track tells of a queue of its own. */
    uint32_t last_track = 0;
    GS_ARRAY_FOR_EACH (span, &outcome->traced)
        last_track = span->track > last_track ? span->track : last_track;
    bool is_paired[MAX_QUEUES] = {0};
    for (uint32_t track = 0; track <= last_track; track++) {
        struct pairing pair = {.outcome = outcome, .track = track};
        while (pair.queue < MAX_QUEUES && (is_paired[pair.queue] || !has_same_calls(pair)))
            pair.queue++;
        if (pair.queue == MAX_QUEUES)
            gs_test_fail("no queue ran the actions of track %u, in that order", track);
        is_paired[pair.queue] = true;
        assert_times(pair, period_ns, drift_ppm);
    }
}
