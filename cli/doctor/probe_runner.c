#include "cli/doctor/probe_runner.h"

#include <string.h>

#include "cli/common/messages.h"

bool gs_probe_runner_init(struct gs_probe_runner *runner, uint64_t timeout_ns)
{
    *runner = (struct gs_probe_runner){.timeout_ns = timeout_ns};
    gs_signals_hold(GS_HOLD_STOPS);
    /* Then all that a probe starts can be waited for, and none of it writes after the end. */
    gs_adopt_orphans(true);
    if (!gs_folder_create_unique(gs_temporary_folder(), "gpuspan-doctor", runner->folder))
        return gs_say_failure(
            "can't make a folder in %s: %s. Set TMPDIR to one that you can write to",
            gs_temporary_folder(), strerror(errno));
    runner->traces = gs_intern_format("%s/traces", runner->folder);
    return true;
}

void gs_probe_runner_finish(struct gs_probe_runner *runner)
{
    gs_folder_remove_tree(runner->folder);
    gs_signals_release();
}

static const char *job_output(const struct gs_probe_runner *runner)
{
    return gs_intern_format("%s/job.pftrace", gs_pattern_of_path(runner->traces));
}

static const char *variable_of(const struct gs_way *way)
{
    const char *ours = way->value[0] == '/' ? gs_installed_path(way->value) : way->value;
    const char *others = gs_variable(way->variable);
    return gs_intern_format("%s=%s%s%s", way->variable, ours, others ? ":" : "",
                            others ? others : "");
}

/* Leaves the last two bytes zero, which ends a text and a list of facts alike. */
static void take_file(FILE *file, char *contents, size_t size)
{
    if (!file)
        return;
    rewind(file);
    contents[fread(contents, 1, size - 2, file)] = '\0';
    fclose(file);
}

const struct gs_trial *gs_probe_runner_run(struct gs_probe_runner *runner, const struct gs_way *way,
                                           const char *const *argv, uint64_t length_ns)
{
    static struct gs_trial trial;
    trial = (struct gs_trial){.exit.start_error = EINTR, .timeout_ns = runner->timeout_ns};
    if (gs_stop_signal_has_come())
        return &trial;

    bool has_variable = way && way->variable;
    const char *const variables[] = {
        /* Drivers cache what they compile, and compile through temporary files. */
        gs_intern_format("TMPDIR=%s", runner->folder),
        gs_intern_format("XDG_CACHE_HOME=%s", runner->folder), "CUDA_CACHE_DISABLE=1",
        /* Without this, the loader would not say why it left out a layer. */
        "VK_LOADER_DEBUG=error",
        /* The list ends here unless the way in is a variable. */
        has_variable ? variable_of(way) : NULL,
        gs_intern_format("GPUSPAN_OUTPUT=%s", job_output(runner)), NULL};
    FILE *facts = gs_stream_create_in_memory(sizeof trial.facts);
    FILE *output = gs_stream_create_in_memory(sizeof trial.output);
    gs_folder_remove_tree(runner->traces);
    bool is_ready = facts && output && gs_folder_create(runner->traces);
    trial.exit.start_error = errno;
    if (is_ready)
        trial.exit = gs_child_run(&(struct gs_child_plan){
            .argv = argv,
            .variables = variables,
            .streams = {gs_null_stream(), output, output, [GS_PROBE_DESCRIPTOR] = facts},
            .role = GS_CHILD_HELPER,
            .on_stop = GS_ON_STOP_KILL,
            .timeout_ns =
                length_ns > UINT64_MAX - runner->timeout_ns ? 0 : length_ns + runner->timeout_ns});
    take_file(facts, trial.facts, sizeof trial.facts);
    take_file(output, trial.output, sizeof trial.output);

    /* These errors are the probe's fault, and the others are a lack of resources. */
    int error = trial.exit.start_error;
    if (is_ready && error && error != EAGAIN && error != ENOMEM && error != EMFILE) {
        snprintf(trial.facts, sizeof trial.facts, GS_FACT_ERROR "=can't run %s: %s", *argv,
                 strerror(error));
        trial.exit.start_error = 0;
    }
    return &trial;
}

const struct gs_trial *gs_probe_runner_try(struct gs_probe_runner *runner,
                                           const struct gs_doctor_api *api,
                                           const struct gs_way *way, const char *action,
                                           const char *device)
{
    const char *probe = gs_installed_path(way && way->probe ? way->probe : api->probe);
    if (way && way->kind == GS_WAY_LAUNCHER)
        return gs_probe_runner_run(runner, way,
                                   GS_WORDS(gs_own_program(), "run", "-o", job_output(runner), "--",
                                            probe, action, device),
                                   0);
    return gs_probe_runner_run(runner, way, GS_WORDS(probe, action, device), 0);
}

bool gs_trial_succeeded(const struct gs_trial *trial)
{
    return !trial->exit.timed_out && trial->exit.status == 0 && gs_trial_last(trial, GS_FACT_DONE);
}

const char *gs_trial_next(const struct gs_trial *trial, const char *key, const char *previous)
{
    size_t length = strlen(key);
    const char *fact = previous ? previous + strlen(previous) + 1 : trial->facts;
    for (; *fact; fact += strlen(fact) + 1)
        if (strncmp(fact, key, length) == 0 && fact[length] == '=')
            return fact + length + 1;
    return NULL;
}

const char *gs_trial_last(const struct gs_trial *trial, const char *key)
{
    const char *last = NULL;
    for (const char *value = NULL; (value = gs_trial_next(trial, key, value));)
        last = value;
    return last;
}
