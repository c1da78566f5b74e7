#include "writer/trace/traces.h"

#include <stdio.h>

#include "base/log.h"
#include "model/output_path.h"
#include "writer/forward/forward.h"

/* The thread that looks for tools may wait for the dynamic loader, whose lock the caller may hold.
 */
#define LISTENERS_TIMEOUT_NS GS_NS_PER_S

_Atomic(struct gs_trace *) gs_traces[GS_MAX_TRACES];
unsigned gpuspan_detail_listeners = GS_LISTENER_UNKNOWN;

GS_LOCK_RESET_BY_FORK(listeners_lock);
static bool has_looked_for_tools;

/* Who shares a slot's recording. */
struct sharers {
    unsigned starts;
    bool has_environment; /* which never stops it */
};

static struct {
    struct gs_mutex lock;
    struct gs_options options; /* the environment's */
    bool has_options;
    bool has_had_main;
    bool has_main_failed;
    struct sharers sharers[GS_MAX_TRACES];
} process = {.lock = GS_MUTEX_INIT};

/* A forked child counts on from here, so that the parent's handles find nothing. */
static uint64_t recording_count;

/* The parent's traces can't be freed, and must not look leaked to a program's leak checker. */
static struct gs_trace *volatile inherited;

GS_IN_FORKED_CHILD(start_afresh)
{
    GS_KEEP_ERRNO;
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++) {
        struct gs_trace *trace = atomic_exchange(&gs_traces[slot], NULL);
        if (!trace)
            continue;
        trace->is_inherited = true;
        trace->handle = 0;
        gs_folder_watch_close(&trace->window.trigger.watch);
        if (trace->recording.has_file)
            gs_file_close(&trace->recording.stream.output.file.handle);
        trace->next_inherited = inherited;
        inherited = trace;
    }
    memset(&process, 0, sizeof process);
    gs_mutex_init(&process.lock);
    gpuspan_detail_listeners = (gpuspan_detail_listeners & GS_LISTENER_TOOLS) | GS_LISTENER_UNKNOWN;
}

void gs_listeners_set(unsigned listeners, bool are_listening)
{
    if (are_listening)
        __atomic_fetch_or(&gpuspan_detail_listeners, listeners, __ATOMIC_SEQ_CST);
    else
        __atomic_fetch_and(&gpuspan_detail_listeners, ~listeners, __ATOMIC_SEQ_CST);
}

unsigned gs_listeners_find(void)
{
    GS_KEEP_ERRNO;
    if (gs_mutex_lock_within(&listeners_lock, LISTENERS_TIMEOUT_NS)) {
        if (__atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_ACQUIRE) & GS_LISTENER_UNKNOWN) {
            gs_listeners_set(GS_LISTENER_ENVIRONMENT, gs_options_enabled());
            if (!has_looked_for_tools)
                gs_listeners_set(gs_forward_find(), true);
            has_looked_for_tools = true;
        }
        gs_mutex_unlock(&listeners_lock);
    }
    gs_listeners_set(GS_LISTENER_UNKNOWN, false);
    return __atomic_load_n(&gpuspan_detail_listeners, __ATOMIC_ACQUIRE);
}

bool gpuspan_detail_has_listeners(void)
{
    return gs_listeners() != 0;
}

static void warn_of_bad_value(const struct gs_option *option, const char *text)
{
    gs_warn("ignoring %s=%.200s: expected %s", option->variable, text, option->accepts);
}

static const struct gs_options *environment(void)
{
    if (!process.has_options) {
        process.has_options = true;
        gs_options_init(&process.options);
        gs_options_read_environment(&process.options, warn_of_bad_value);
    }
    return &process.options;
}

/* The environment applies to the main trace alone. */
static struct gs_trace *trace_in(unsigned slot)
{
    if (!gs_traces[slot]) {
        struct gs_options defaults;
        gs_options_init(&defaults);
        gs_traces[slot] = gs_trace_create(slot, slot == 0 ? environment() : &defaults);
    }
    return gs_traces[slot];
}

/* This makes two spellings of a file that may not exist yet compare equal. */
static char *resolve_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    char folder[GS_PATH_SIZE + 1];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    char real[GS_PATH_SIZE];
    char *resolved;
    return gs_path_resolve(folder, real) && asprintf(&resolved, "%s/%s", real, name) >= 0 ? resolved
                                                                                          : NULL;
}

/* Returns 0 or an errno. */
static int start_in(unsigned slot, struct gs_recording_plan plan)
{
    struct gs_trace *trace = trace_in(slot);
    plan.handle = ++recording_count * GS_MAX_TRACES + slot;
    int error = trace ? gs_trace_start(trace, &plan) : ENOMEM;
    if (error)
        return error;
    free(trace->wanted_path);
    trace->wanted_path = plan.path ? resolve_folder(plan.path) : NULL;
    process.sharers[slot] = (struct sharers){.has_environment = !plan.is_started_by_program};
    process.has_had_main |= slot == 0;
    gs_listeners_set(GS_LISTENER_FIRST_TRACE << slot, true);
    return 0;
}

const char *gs_traces_error_text(int error)
{
    return error == EBUSY    ? "the file before it has stalled"
           : error == EAGAIN ? "no thread can be started"
                             : gs_output_error_text(error);
}

static void start_main_for_environment(void)
{
    if (process.has_had_main || process.has_main_failed)
        return;
    const char *pattern = environment()->output;
    char path[GS_PATH_SIZE];
    bool fits = gs_output_path_expand(pattern, gs_process_id(), gs_program_name(), path);
    int error = fits ? start_in(0, (struct gs_recording_plan){.path = path}) : ENAMETOOLONG;
    if (error)
        gs_warn("can't create %s: %s; nothing is traced", fits ? path : pattern,
                gs_traces_error_text(error));
    process.has_main_failed = error != 0;
}

struct gs_trace *gs_traces_open_main(enum gs_api api)
{
    if (gs_options_disabled())
        return NULL;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&process.lock);
    bool is_wanted = !api || environment()->apis & api;
    if (is_wanted) {
        start_main_for_environment();
        gs_listeners_set(GS_LISTENER_ENVIRONMENT, false);
    }
    struct gs_trace *trace = is_wanted && process.has_had_main ? gs_traces[0] : NULL;
    if (trace && api)
        trace->has_front_ends = true;
    if (trace && api & ~(unsigned)GS_API_NVTX)
        trace->window.has_gpu_api = true;
    return trace;
}

static bool is_recording(unsigned slot)
{
    return gs_traces[slot] && gs_traces[slot]->handle;
}

static bool writes_to(unsigned slot, const char *resolved)
{
    const char *asked_for = gs_traces[slot]->wanted_path;
    const struct gs_trace_file *output = &gs_traces[slot]->recording.stream.output.file;
    struct gs_path_info file;
    return asked_for && (strcmp(asked_for, resolved) == 0 ||
                         (gs_path_get_info(resolved, &file) &&
                          gs_file_id_equals(file.id, gs_file_get_id(&output->handle))));
}

/* Returns the slot that records to `path` already, else the first free one, else GS_MAX_TRACES. */
static unsigned choose_slot(const char *path)
{
    if (!path)
        return 0;
    char *resolved = resolve_folder(path);
    unsigned chosen = GS_MAX_TRACES;
    for (unsigned slot = 0; slot < GS_MAX_TRACES; slot++) {
        if (is_recording(slot) ? resolved && writes_to(slot, resolved) : chosen == GS_MAX_TRACES)
            chosen = slot;
        if (chosen == slot && is_recording(slot))
            break;
    }
    free(resolved);
    return chosen;
}

struct gs_trace *gs_program_trace_slowly(gpuspan_trace handle)
{
    if (handle == GPUSPAN_MAIN && gs_listeners() & GS_LISTENER_ENVIRONMENT)
        gs_traces_open_main(0);
    struct gs_trace *trace = gs_traces_find(handle);
    if (trace)
        gs_trace_add_overlay(trace);
    return trace;
}

int gs_traces_start(const char *path, bool is_flight_recorder, gpuspan_trace *handle)
{
    GS_LOCK_GUARD(&process.lock);
    /* The launcher's trace is the main one, whoever comes first. GPUSPAN=1 alone asks only that
     * the main trace has a file. */
    if (gs_options_enabled() && (!path || gs_trusted_variable("GPUSPAN_OUTPUT")))
        start_main_for_environment();
    unsigned slot = choose_slot(path);
    if (slot == GS_MAX_TRACES)
        return GS_ERROR_TOO_MANY_TRACES;
    const struct gs_recording_plan plan = {
        .path = path, .is_flight_recorder = is_flight_recorder, .is_started_by_program = true};
    int error = is_recording(slot) ? 0 : start_in(slot, plan);
    if (error)
        return error;
    process.sharers[slot].starts++;
    *handle = gs_traces[slot]->handle;
    return 0;
}

bool gs_traces_release(const struct gs_trace *trace, bool *is_last)
{
    GS_LOCK_GUARD(&process.lock);
    struct sharers *sharers = &process.sharers[trace->slot];
    if (sharers->starts == 0)
        return false;
    *is_last = --sharers->starts == 0 && !sharers->has_environment;
    return true;
}
