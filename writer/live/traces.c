#include "writer/live/traces.h"

#include <stdio.h>

#include "base/log.h"
#include "model/output_path.h"
#include "writer/live/errors.h"
#include "writer/live/listeners.h"

_Atomic(struct gs_trace *) gs_traces[GS_MAX_TRACES];

/* Who shares a slot's recording. */
struct sharers {
    unsigned starts;
    bool has_environment; /* which never stops it */
};

static struct {
    /* Across a start or stop of the program's. Front ends never take it, so a stop can wait for
     * their sources. */
    struct gs_mutex control_lock;
    struct gs_mutex lock;
    struct gs_options options; /* the environment's */
    bool has_options;
    bool has_had_main;
    bool has_main_failed;
    struct sharers sharers[GS_MAX_TRACES];
} process = {.control_lock = GS_MUTEX_INIT, .lock = GS_MUTEX_INIT};

/* It goes on in a child, where the parent's handles must find nothing. */
static uint64_t recording_count;

/* They can't be freed, and must not look leaked to a program's leak checker. */
static struct gs_trace *volatile inherited;

GS_IN_FORKED_CHILD(start_afresh)
{
    GS_KEEP_ERRNO;
    for (size_t slot = 0; slot < GS_MAX_TRACES; slot++) {
        struct gs_trace *trace = atomic_exchange(&gs_traces[slot], NULL);
        if (!trace)
            continue;
        gs_trace_disown(trace);
        trace->next_inherited = inherited;
        inherited = trace;
    }
    memset(&process, 0, sizeof process);
    gs_mutex_init(&process.control_lock);
    gs_mutex_init(&process.lock);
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

/* The variables are about the main trace alone. */
static struct gs_trace *trace_in(unsigned slot)
{
    if (!gs_traces[slot]) {
        struct gs_options defaults;
        gs_options_init(&defaults);
        gs_traces[slot] = gs_trace_create(slot, slot == 0 ? environment() : &defaults);
    }
    return gs_traces[slot];
}

/* So that two spellings of a file that may not exist yet compare equal. */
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
    process.sharers[slot] = (struct sharers){.has_environment = !plan.is_the_programs};
    process.has_had_main |= slot == 0;
    gs_listeners_set(GS_LISTENER_FIRST_TRACE << slot, true);
    return 0;
}

static const char *explain(int error)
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
        gs_warn("can't create %s: %s; nothing is traced", fits ? path : pattern, explain(error));
    process.has_main_failed = error != 0;
}

struct gs_trace *gs_traces_open_main(unsigned api)
{
    if (gs_options_disabled())
        return NULL;
    GS_KEEP_ERRNO;
    gs_mutex_lock(&process.lock);
    bool is_wanted = !api || environment()->apis & api;
    if (is_wanted) {
        start_main_for_environment();
        gs_listeners_set(GS_LISTENER_ENVIRONMENT, false);
    }
    struct gs_trace *trace = is_wanted && process.has_had_main ? gs_traces[0] : NULL;
    if (trace && api)
        trace->has_front_ends = true;
    if (trace && api & ~(unsigned)GS_API_NVTX)
        trace->has_gpu_api = true;
    gs_mutex_unlock(&process.lock);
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

/* The slot that records to `path` already, else the first free one, else GS_MAX_TRACES. */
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

static gpuspan_status start_or_share(struct gs_recording_plan plan, gpuspan_trace *handle)
{
    /* The launcher's trace is the main one, whoever comes first. GPUSPAN=1 alone asks only that
     * the main trace has a file. */
    if (gs_options_enabled() && (!plan.path || gs_trusted_variable("GPUSPAN_OUTPUT")))
        start_main_for_environment();
    unsigned slot = choose_slot(plan.path);
    if (slot == GS_MAX_TRACES)
        return gs_fail(GPUSPAN_ERROR_RESOURCES, "%d traces are open already", GS_MAX_TRACES);
    int error = is_recording(slot) ? 0 : start_in(slot, plan);
    if (error == ENOMEM)
        return gs_fail_for_memory();
    if (error)
        return gs_fail(GPUSPAN_ERROR_FILE, "can't create %.400s: %s",
                       plan.path ? plan.path : "a trace", explain(error));
    process.sharers[slot].starts++;
    *handle = gs_traces[slot]->handle;
    return GPUSPAN_OK;
}

gpuspan_status gs_traces_start(const char *pattern, bool is_flight_recorder, gpuspan_trace *handle)
{
    GS_KEEP_ERRNO;
    char path[GS_PATH_SIZE];
    if (gs_options_disabled())
        return gs_fail(GPUSPAN_ERROR_NOT_ALLOWED, "GPUSPAN_DISABLE is set");
    if (pattern &&
        (!*pattern || !gs_output_path_expand(pattern, gs_process_id(), gs_program_name(), path)))
        return gs_fail(GPUSPAN_ERROR_ARGUMENT,
                       "the path \"%.300s\" is empty or too long, or has a %% that is not part of "
                       "%%p, %%n, %%h, %%r or %%%%",
                       pattern);
    const struct gs_recording_plan plan = {
        .path = pattern ? path : NULL,
        .is_flight_recorder = is_flight_recorder,
        .is_the_programs = true,
    };
    gs_mutex_lock(&process.control_lock);
    gs_mutex_lock(&process.lock);
    gpuspan_status status = start_or_share(plan, handle);
    gs_mutex_unlock(&process.lock);
    gs_mutex_unlock(&process.control_lock);
    return status;
}

static gpuspan_status stop(struct gs_trace *trace, void (*before_last)(struct gs_trace *trace))
{
    gs_mutex_lock(&process.lock);
    struct sharers *sharers = &process.sharers[trace->slot];
    bool was_started = sharers->starts > 0;
    sharers->starts -= was_started;
    bool is_last = sharers->starts == 0 && !sharers->has_environment;
    gs_mutex_unlock(&process.lock);

    if (!was_started)
        return gs_fail(GPUSPAN_ERROR_NOT_ALLOWED,
                       "the program did not start this trace; it can pause it");
    if (!is_last)
        return gs_status_of_writing(gs_trace_catch_up(trace, false));
    before_last(trace);
    gs_listeners_set(GS_LISTENER_FIRST_TRACE << trace->slot, false);
    return gs_status_of_writing(gs_trace_stop(trace));
}

gpuspan_status gs_traces_stop(gpuspan_trace handle, void (*before_last)(struct gs_trace *trace))
{
    GS_KEEP_ERRNO;
    gs_mutex_lock(&process.control_lock);
    struct gs_trace *trace = gs_traces_find(handle);
    gpuspan_status status = trace ? stop(trace, before_last) : gs_fail_for_no_trace();
    gs_mutex_unlock(&process.control_lock);
    return status;
}
