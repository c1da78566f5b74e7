/* Ctrl-C and its like, held back so that a command can clean up before it ends. */
#ifndef GPUSPAN_CLI_COMMON_STOP_SIGNALS_H
#define GPUSPAN_CLI_COMMON_STOP_SIGNALS_H

#include <signal.h>
#include <stdbool.h>

/* With `other`, unless that is 0. Without those that are ignored, as under nohup. */
sigset_t gs_stop_signals_and(int other);

/* Also makes a write past the file size limit fail, instead of ending the process. */
void gs_stop_signals_hold(void);
bool gs_stop_signals_pending(void);
void gs_stop_signals_forget(void);
/* One that is pending ends the process here. */
void gs_stop_signals_release(void);

/* For a command that waits for a child, and passes a signal on to it. */
struct gs_held_signals {
    sigset_t original_mask;
    sigset_t stops;
    int interruption; /* a signal, or 0 */
};

/* From here on, Ctrl-C and the like only set `interruption`. SIGCHLD is held too. */
void gs_held_signals_init(struct gs_held_signals *signals);
bool gs_is_interrupted(struct gs_held_signals *signals);

/* Ends this process as the signal ended a command, so that a shell sees no difference. */
void gs_die_of(int signal_number);

#endif
