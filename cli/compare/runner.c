#include "cli/compare/runner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/common/stop_signals.h"
#include "cli/common/terminal.h"
#include "cli/run/parts.h"
#include "model/options.h"

/* The shell gets the command's stderr as this descriptor, which keeps the launcher's apart. */
#define COMMAND_ERRORS 9
#define SHELL_PREFIX "exec 2>&9 9>&-; "

enum {
    SHOWN_BYTES = 4096,
    EXIT_NOT_STARTED = 127,
};

struct launch {
    char *script;
    char output[2 * GS_PATH_SIZE];
    FILE *command_errors;
    FILE *launcher_errors;
};

/* A session of its own lets us signal the whole run exactly once, wherever our signal came from. */
static _Noreturn void become_launcher(const struct gs_runner *runner, struct launch *launch)
{
    bool shows_output = runner->options->shows_output;
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(nothing, STDIN_FILENO);
    dup2(shows_output ? STDERR_FILENO : nothing, STDOUT_FILENO);
    int errors = fcntl(shows_output ? STDERR_FILENO : fileno(launch->command_errors),
                       F_DUPFD_CLOEXEC, COMMAND_ERRORS + 1);
    dup2(fileno(launch->launcher_errors), STDERR_FILENO);
    dup2(errors, COMMAND_ERRORS);
    sigprocmask(SIG_SETMASK, &runner->signals.original_mask, NULL);

    char self[GS_PATH_SIZE];
    if (realpath("/proc/self/exe", self))
        execl(self, self, "run", "-o", launch->output,
              runner->options->preload ? "--preload" : "--", "/bin/sh", "-c", launch->script, NULL);
    gs_say("can't start 'gpuspan run': %s", strerror(errno));
    _exit(EXIT_NOT_STARTED);
}

/* Leaves it unreaped, so that its number still names its process group. */
static bool has_ended(pid_t launcher)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)launcher, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static int wait_for(struct gs_runner *runner, pid_t launcher)
{
    static const struct timespec patience = {GS_INTERRUPT_PATIENCE_MS / 1000, 0};
    sigset_t awaited = runner->signals.stops;
    sigaddset(&awaited, SIGCHLD);
    while (!has_ended(launcher)) {
        int number = sigtimedwait(&awaited, NULL, runner->signals.interruption ? &patience : NULL);
        if (number == SIGCHLD || (number < 0 && errno == EINTR))
            continue;
        if (runner->signals.interruption)
            break;
        runner->signals.interruption = number;
        if (kill(-launcher, number) != 0) /* it has no session yet */
            kill(launcher, number);
    }
    /* Out of patience, a second Ctrl-C, or a shell's background jobs, which ignore the first. */
    if (runner->signals.interruption)
        kill(-launcher, SIGKILL);
    int status = 0;
    waitpid(launcher, &status, 0);
    return status;
}

static void show_end(FILE *log)
{
    char text[SHOWN_BYTES + 1];
    off_t size = lseek(fileno(log), 0, SEEK_END);
    off_t start = size > SHOWN_BYTES ? size - SHOWN_BYTES : 0;
    ssize_t count = pread(fileno(log), text, SHOWN_BYTES, start);
    if (count <= 0)
        return;
    for (ssize_t i = 0; i < count; i++)
        text[i] = text[i] ? text[i] : '\n';
    text[count] = '\0';
    char *rest = text;
    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line); start = 0) {
        fputs(start > 0 ? "  ..." : "  ", stderr);
        gs_print_safe(stderr, line, GS_ANY_WIDTH);
        fputc('\n', stderr);
    }
}

static bool names_data(const char *command)
{
    struct stat file;
    return stat(command, &file) == 0 && (S_ISDIR(file.st_mode) || access(command, X_OK) != 0);
}

static bool check_outcome(const struct gs_runner *runner, enum gs_side side, const char *trace,
                          const struct launch *launch, int status)
{
    const char *name = gs_side_name(side);
    const char *command = runner->options->commands[side];
    bool has_trace = access(trace, F_OK) == 0;
    if (status == 0 && has_trace)
        return true;
    if (WIFSIGNALED(status))
        gs_say("the %s command died of a signal (%s): %s", name, strsignal(WTERMSIG(status)),
               command);
    else if (status != 0)
        gs_say("the %s command failed with status %d: %s", name, WEXITSTATUS(status), command);
    else
        gs_say("the %s command left no GPU work to compare: %s", name, command);
    show_end(launch->command_errors);
    bool was_silent = lseek(fileno(launch->command_errors), 0, SEEK_END) == 0;
    if (!has_trace && (status == 0 || was_silent))
        show_end(launch->launcher_errors);
    if (names_data(command))
        gs_say("compare runs two commands; for traces that you have: gpuspan diff BASE NEW");
    return false;
}

static FILE *create_log(void)
{
    FILE *log = tmpfile();
    if (log)
        fcntl(fileno(log), F_SETFD, FD_CLOEXEC);
    return log;
}

bool gs_runner_run(struct gs_runner *runner, enum gs_side side, const char *trace)
{
    if (gs_is_interrupted(&runner->signals))
        return false;
    if (runner->options->shows_output)
        gs_progress_clear();
    struct launch launch = {.command_errors = create_log(), .launcher_errors = create_log()};
    gs_pattern_of_path(trace, launch.output);
    if (asprintf(&launch.script, SHELL_PREFIX "%s", runner->options->commands[side]) < 0)
        launch.script = NULL;
    pid_t launcher = launch.command_errors && launch.launcher_errors && launch.script ? fork() : -1;
    if (launcher == 0)
        become_launcher(runner, &launch);

    bool succeeded = false;
    if (launcher < 0) {
        gs_say("can't start a run: %s", strerror(errno));
    } else {
        int status = wait_for(runner, launcher);
        succeeded =
            !runner->signals.interruption && check_outcome(runner, side, trace, &launch, status);
    }
    free(launch.script);
    if (launch.command_errors)
        fclose(launch.command_errors);
    if (launch.launcher_errors)
        fclose(launch.launcher_errors);
    return succeeded;
}
