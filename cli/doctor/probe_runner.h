/* Runs probes where they can do no harm: each in a session of its own, for a limited time, with its
 * output kept and its files in a temporary folder. Only the main thread may call these functions.
 */
#ifndef GPUSPAN_CLI_DOCTOR_PROBE_RUNNER_H
#define GPUSPAN_CLI_DOCTOR_PROBE_RUNNER_H

#include "base/os/child.h"
#include "cli/common/paths.h"
#include "cli/doctor/checkup.h"

#define GS_TRIAL_FACTS_SIZE (128 << 10)
#define GS_TRIAL_OUTPUT_SIZE (128 << 10)

struct gs_probe_runner {
    uint64_t timeout_ns;
    char folder[GS_PATH_SIZE];
    const char *traces; /* This folder in that one has what the last trial wrote. */
};

/* One run of a probe. */
struct gs_trial {
    struct gs_child_exit exit;
    uint64_t timeout_ns;
    char facts[GS_TRIAL_FACTS_SIZE];   /* An empty fact ends them. */
    char output[GS_TRIAL_OUTPUT_SIZE]; /* This is the start of its stdout and stderr. */
};

/* From here on, a stop signal only keeps trials from running. A failure is printed. */
bool gs_probe_runner_init(struct gs_probe_runner *runner, uint64_t timeout_ns);
/* Removes the folder. After a stop signal, this process dies of it. */
void gs_probe_runner_finish(struct gs_probe_runner *runner);

/* Blocks for one trial, which lasts until the next. `way` is NULL to run it untraced, and `device`
 * is NULL for the action "list". */
const struct gs_trial *gs_probe_runner_try(struct gs_probe_runner *runner,
                                           const struct gs_doctor_api *api,
                                           const struct gs_way *way, const char *action,
                                           const char *device);
/* Does the same for any command. The timeout begins after `length_ns`, which it is meant to take.
 */
const struct gs_trial *gs_probe_runner_run(struct gs_probe_runner *runner, const struct gs_way *way,
                                           const char *const *argv, uint64_t length_ns);

/* Returns whether it did all that it was asked to, and exited. */
bool gs_trial_succeeded(const struct gs_trial *trial);
/* These return a fact's value, or NULL. The first looks after `previous`, which may be NULL. */
const char *gs_trial_next(const struct gs_trial *trial, const char *key, const char *previous);
const char *gs_trial_last(const struct gs_trial *trial, const char *key);

#endif
