#include "cli/common/stop_signals.h"

#include <sys/prctl.h>

#include "base/array.h"

sigset_t gs_stop_signals_and(int other)
{
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, other};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < GS_COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (numbers[i] && sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

void gs_stop_signals_hold(void)
{
    sigset_t set = gs_stop_signals_and(0);
    sigaddset(&set, SIGXFSZ);
    sigaddset(&set, SIGPIPE);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

bool gs_stop_signals_pending(void)
{
    sigset_t set = gs_stop_signals_and(0);
    sigset_t pending;
    sigpending(&pending);
    sigandset(&set, &set, &pending);
    return !sigisemptyset(&set);
}

void gs_stop_signals_forget(void)
{
    sigset_t set = gs_stop_signals_and(0);
    while (sigtimedwait(&set, NULL, &(struct timespec){0}) > 0)
        continue;
}

void gs_stop_signals_release(void)
{
    sigset_t set = gs_stop_signals_and(0);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void gs_held_signals_init(struct gs_held_signals *signals)
{
    *signals = (struct gs_held_signals){.stops = gs_stop_signals_and(SIGPIPE)};
    sigset_t held = signals->stops;
    sigaddset(&held, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held, &signals->original_mask);
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, exit statuses are thrown away */
}

bool gs_is_interrupted(struct gs_held_signals *signals)
{
    int number = sigtimedwait(&signals->stops, NULL, &(struct timespec){0});
    if (number > 0)
        signals->interruption = number;
    return signals->interruption != 0;
}

void gs_die_of(int signal_number)
{
    prctl(PR_SET_DUMPABLE, 0); /* the command's core file is the one to keep */
    signal(signal_number, SIG_DFL);
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal_number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(signal_number);
}
