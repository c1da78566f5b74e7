/* Runs probes where they can do no harm: each in a session of its own, for a limited time, with its
 * output kept and its files in a temporary folder. */
#ifndef GPUSPAN_CLI_DOCTOR_LAB_H
#define GPUSPAN_CLI_DOCTOR_LAB_H

#include <signal.h>

#include "cli/doctor/apis.h"

#define GS_TRIAL_FACTS_SIZE (128 << 10)
#define GS_TRIAL_OUTPUT_SIZE (128 << 10)

struct gs_lab {
    uint64_t timeout_ns;
    sigset_t original_mask;
    char folder[GS_PATH_SIZE];
    const char *traces;         /* a folder in that, with what the last trial wrote */
    const char *traces_pattern; /* the same, as --output spells it */
    int interruption;           /* a signal, after which no trial starts; or 0 */
};

/* One run of a probe. */
struct gs_trial {
    int start_error; /* an errno, or 0 */
    bool timed_out;
    int status;                        /* as waitpid gives it */
    char facts[GS_TRIAL_FACTS_SIZE];   /* up to an empty one */
    char output[GS_TRIAL_OUTPUT_SIZE]; /* the start of its stdout and stderr */
};

/* From here on, Ctrl-C and the like only set `interruption`. False after a message. */
bool gs_lab_init(struct gs_lab *lab, uint64_t timeout_ns);
/* Removes the folder. After an interruption, ends the process with that signal. */
void gs_lab_finish(struct gs_lab *lab);

/* `way` is NULL to run it untraced, and `device` for the action "list". The result lasts until the
 * next trial. */
const struct gs_trial *gs_lab_try(struct gs_lab *lab, const struct gs_doctor_api *api,
                                  const struct gs_way *way, const char *action, const char *device);
/* Likewise for any command. The timeout begins after `length_ns`, which it is meant to take. */
const struct gs_trial *gs_lab_run(struct gs_lab *lab, const struct gs_way *way,
                                  const char *const *argv, uint64_t length_ns);

/* It did all that it was asked to, and exited. */
bool gs_trial_succeeded(const struct gs_trial *trial);
/* The value of the first such fact after the value `previous`, which may be NULL; or NULL. */
const char *gs_trial_next(const struct gs_trial *trial, const char *key, const char *previous);
const char *gs_trial_last(const struct gs_trial *trial, const char *key);

#endif
