#include "cli/run/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/common/messages.h"
#include "cli/run/descendants.h"
#include "cli/run/history.h"
#include "cli/run/witness.h"

enum {
    POLL_MS = 100,
    /* A wait that is shorter than this is not worth a message. */
    QUIET_MS = 300,
    /* How long what the command left running has to start using the GPU. */
    GRACE_WITH_TRACE_MS = 5000,
    GRACE_WITHOUT_TRACE_MS = 10000,

    EXIT_NOT_RUNNABLE = 126,
    EXIT_NOT_FOUND = 127,
    EXIT_SIGNAL_BASE = 128,
};

struct received_signal {
    int number; /* 0 for none */
    bool reached_group;
    uint64_t time_ms;
};

struct supervisor {
    struct gs_parts *parts;
    struct gs_witness witness;
    pid_t child; /* 0 once it has ended */
    struct gs_outcome outcome;
    struct received_signal interruption; /* the latest */
    gs_descendants descendants;
};

static uint64_t now_ms(void)
{
    return gs_now_ns() / GS_NS_PER_MS;
}

/* Job control stops and continues the launcher along with the command. */
static sigset_t held_signals(void)
{
    static const int left_alone[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT,
                                     SIGSEGV, SIGBUS,  SIGILL,  SIGFPE};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < GS_COUNT_OF(left_alone); i++)
        sigdelset(&set, left_alone[i]);
    return set;
}

void gs_supervisor_hold_signals(struct gs_signal_state *original)
{
    sigset_t held = held_signals();
    sigprocmask(SIG_BLOCK, &held, &original->mask);
    /* While SIGCHLD is ignored, exit statuses are thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original->on_child);
}

/* Returns 0 or an errno. posix_spawn() could not give the command an ignored SIGCHLD back. */
static int start_command(char **command, const struct gs_signal_state *original, pid_t *child)
{
    int errors[2];
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    *child = fork();
    if (*child == 0) {
        sigaction(SIGCHLD, &original->on_child, NULL);
        sigprocmask(SIG_SETMASK, &original->mask, NULL);
        execvp(command[0], command);
        int error = errno;
        _exit(write(errors[1], &error, sizeof error) < 0 ? EXIT_NOT_RUNNABLE : EXIT_NOT_FOUND);
    }
    int error = *child < 0 ? errno : 0;
    close(errors[1]);
    if (*child > 0 && read(errors[0], &error, sizeof error) > 0)
        waitpid(*child, NULL, 0);
    close(errors[0]);
    return error;
}

static bool asks_to_stop(int signal_number)
{
    return signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP ||
           signal_number == SIGQUIT;
}

/* Not if the launcher was started with the signal ignored, as by nohup. */
static bool interrupts(int signal_number)
{
    struct sigaction action;
    return asks_to_stop(signal_number) && sigaction(signal_number, NULL, &action) == 0 &&
           action.sa_handler != SIG_IGN;
}

/* Returns whether any child is left. The witness does not count. */
static bool reap(struct supervisor *supervisor)
{
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != supervisor->child)
            continue;
        supervisor->child = 0;
        struct gs_outcome *outcome = &supervisor->outcome;
        outcome->signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        outcome->exit_status =
            WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return pid == 0;
}

static bool was_just_interrupted(const struct supervisor *supervisor)
{
    return supervisor->interruption.number != 0 &&
           now_ms() <= supervisor->interruption.time_ms + GS_INTERRUPT_PATIENCE_MS;
}

/* Waits for a signal, for POLL_MS at most, and catches up on processes and parts. */
static struct received_signal watch(struct supervisor *supervisor)
{
    sigset_t awaited = held_signals();
    /* These two are about the launcher's own writes. */
    sigdelset(&awaited, SIGPIPE);
    sigdelset(&awaited, SIGXFSZ);
    int number = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = POLL_MS * 1000000L});
    struct received_signal received = {.time_ms = now_ms()};
    if (interrupts(number))
        gs_parts_interrupt(supervisor->parts, received.time_ms);
    else
        gs_parts_refresh(supervisor->parts, received.time_ms);
    if (number > 0 && number != SIGCHLD) {
        received.number = number;
        received.reached_group = gs_witness_saw(&supervisor->witness, number);
    }
    /* The program has yet to get this one. Whoever sends a second does not want to wait. */
    if (interrupts(number) && !received.reached_group && !was_just_interrupted(supervisor)) {
        gs_run_save_history(supervisor->parts);
        received.time_ms = now_ms();
        gs_parts_interrupt(supervisor->parts, received.time_ms);
    }
    reap(supervisor);
    return received;
}

static void pass_on(const struct received_signal *received, pid_t pid)
{
    if (received->number != 0 && !(received->reached_group && getpgid(pid) == getpgrp()))
        kill(pid, received->number);
}

static void wait_for_command(struct supervisor *supervisor)
{
    while (supervisor->child != 0) {
        struct received_signal received = watch(supervisor);
        if (interrupts(received.number))
            supervisor->interruption = received;
        if (supervisor->child != 0)
            pass_on(&received, supervisor->child);
    }
}

static bool has_writers(const struct supervisor *supervisor)
{
    return gs_parts_count(supervisor->parts, GS_PART_OPEN) > 0;
}

static void say_left_running(const gs_descendants *processes)
{
    char who[GS_DESCENDANTS_TEXT_SIZE];
    gs_say("leaving %s running, with no trace of what it does from here on",
           gs_descendants_describe(processes, who));
}

static const gs_descendants *list_descendants(struct supervisor *supervisor)
{
    gs_descendants_list(&supervisor->descendants, supervisor->witness.pid);
    return &supervisor->descendants;
}

static const gs_descendants *list_writers(struct supervisor *supervisor)
{
    list_descendants(supervisor);
    gs_descendants_keep_users_of(&supervisor->descendants, supervisor->parts->folder);
    return &supervisor->descendants;
}

static void pass_on_to_writers(struct supervisor *supervisor,
                               const struct received_signal *received)
{
    list_writers(supervisor);
    GS_ARRAY_FOR_EACH (writer, &supervisor->descendants)
        pass_on(received, writer->pid);
}

/* Until the traced processes have ended, or the run is interrupted. */
static void wait_for_writers(struct supervisor *supervisor)
{
    char who[GS_DESCENDANTS_TEXT_SIZE];
    uint64_t start_ms = now_ms();
    bool announced = false;
    while (has_writers(supervisor)) {
        struct received_signal received = watch(supervisor);
        if (interrupts(received.number)) {
            supervisor->interruption = received;
            return;
        }
        if (received.number != 0)
            pass_on_to_writers(supervisor, &received);
        if (!announced && received.time_ms > start_ms + QUIET_MS && has_writers(supervisor)) {
            gs_say("the command has ended; waiting for %s, still being traced (Ctrl-C to stop)",
                   gs_descendants_describe(list_writers(supervisor), who));
            announced = true;
        }
    }
}

/* Whether one of the processes that are left starts to write a part before long. */
static bool wait_for_new_writer(struct supervisor *supervisor)
{
    char who[GS_DESCENDANTS_TEXT_SIZE];
    size_t part_count = supervisor->parts->list.count;
    size_t closed_count = gs_parts_count(supervisor->parts, GS_PART_CLOSED);
    unsigned grace_ms = part_count > 0 ? GRACE_WITH_TRACE_MS : GRACE_WITHOUT_TRACE_MS;
    uint64_t start_ms = now_ms();
    for (bool announced = false;;) {
        if (has_writers(supervisor) ||
            gs_parts_count(supervisor->parts, GS_PART_CLOSED) > closed_count)
            return true;
        if (!reap(supervisor))
            return false;
        if (now_ms() > start_ms + grace_ms) {
            say_left_running(list_descendants(supervisor));
            return false;
        }
        if (!announced && now_ms() > start_ms + QUIET_MS) {
            gs_say("the command has ended; waiting up to %u s for %s to use the GPU (Ctrl-C to "
                   "stop)",
                   grace_ms / 1000, gs_descendants_describe(list_descendants(supervisor), who));
            announced = true;
        }
        struct received_signal received = watch(supervisor);
        if (interrupts(received.number)) {
            supervisor->interruption = received;
            return false;
        }
    }
}

/* A shell that dies of a signal leaves its children running, so those that are traced get the
 * signal from us, and some time to end. A second interruption cuts that short. */
static void stop_writers(struct supervisor *supervisor)
{
    if (!has_writers(supervisor))
        return;
    pass_on_to_writers(supervisor, &supervisor->interruption);
    uint64_t deadline_ms = now_ms() + GS_INTERRUPT_PATIENCE_MS;
    while (has_writers(supervisor)) {
        struct received_signal received = watch(supervisor);
        if (has_writers(supervisor) &&
            (interrupts(received.number) || received.time_ms > deadline_ms)) {
            say_left_running(list_writers(supervisor));
            gs_parts_interrupt(supervisor->parts, received.time_ms);
            return;
        }
    }
}

static void wait_for_descendants(struct supervisor *supervisor)
{
    gs_parts_refresh(supervisor->parts, now_ms());
    /* The command may have lived on after an interruption, or crashed in its handler. */
    int died_of = supervisor->outcome.signal_number;
    bool crashed = died_of != 0 && !asks_to_stop(died_of);
    if (crashed) {
        GS_ARRAY_FOR_EACH (part, &supervisor->parts->list)
            part->interrupted_ms = 0;
    }
    if (!was_just_interrupted(supervisor))
        supervisor->interruption.number = 0;

    while (supervisor->interruption.number == 0) {
        wait_for_writers(supervisor);
        if (supervisor->interruption.number == 0 && !wait_for_new_writer(supervisor))
            break;
    }
    if (supervisor->interruption.number != 0)
        stop_writers(supervisor);
}

struct gs_outcome gs_supervisor_run(char **argv, char **command,
                                    const struct gs_signal_state *original, struct gs_parts *parts)
{
    struct supervisor supervisor = {.parts = parts, .outcome.started = true};
    /* Orphans become our children instead of init's, so that we can tell when all have ended. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    bool has_witness = gs_witness_start(&supervisor.witness, argv);
    int error = has_witness ? start_command(command, original, &supervisor.child) : errno;
    if (error == 0) {
        wait_for_command(&supervisor);
        wait_for_descendants(&supervisor);
    } else {
        gs_say_cannot_run(command[0], error);
        supervisor.outcome = (struct gs_outcome){
            .exit_status = error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_RUNNABLE};
    }
    if (has_witness)
        gs_witness_stop(&supervisor.witness);
    GS_ARRAY_FINISH(&supervisor.descendants);
    return supervisor.outcome;
}
