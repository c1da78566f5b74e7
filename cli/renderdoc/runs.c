#include "cli/renderdoc/runs.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/paths.h"
#include "cli/common/stop_signals.h"
#include "cli/renderdoc/capture.h"
#include "cli/renderdoc/range.h"
#include "cli/renderdoc/replay.h"
#include "cli/syntax/syntax.h"
#include "model/output_path.h"

#define DEFAULT_STEM "gpuspan-renderdoc"
#define CAPTURE_ENDING ".rdc"
#define TRACE_ENDING ".pftrace"

static bool name_files(struct gs_renderdoc_runs *runs, const char *stem)
{
    size_t length = strlen(stem);
    if (gs_path_ends_with(stem, CAPTURE_ENDING))
        length -= strlen(CAPTURE_ENDING);
    else if (gs_path_ends_with(stem, TRACE_ENDING))
        length -= strlen(TRACE_ENDING);
    if (length == 0 || stem[length - 1] == '/') {
        gs_say("--output needs a name for the files, as in %.*sframe", (int)length, stem);
        return false;
    }
    if (length + sizeof TRACE_ENDING > GS_PATH_SIZE) {
        gs_say("can't write %s: the name is too long", stem);
        return false;
    }
    stpcpy(mempcpy(runs->capture.path, stem, length), CAPTURE_ENDING);
    stpcpy(mempcpy(runs->trace.path, stem, length), TRACE_ENDING);
    return true;
}

static bool is_taken(const struct gs_renderdoc_runs *runs)
{
    char parts[GS_PATH_SIZE + sizeof ".parts"];
    snprintf(parts, sizeof parts, "%s.parts", runs->trace.path);
    return gs_path_is_taken(runs->capture.path) || gs_path_exists(runs->trace.path) ||
           gs_path_is_taken(parts);
}

static bool choose_files(const struct gs_renderdoc_options *options, struct gs_renderdoc_runs *runs)
{
    if (!name_files(runs, options->stem ? options->stem : DEFAULT_STEM))
        return false;
    for (unsigned number = 1; !options->stem && is_taken(runs); number++) {
        char stem[sizeof DEFAULT_STEM + 16];
        snprintf(stem, sizeof stem, DEFAULT_STEM ".%u", number);
        name_files(runs, stem);
    }
    runs->trace.replaces = runs->capture.replaces = options->stem && options->force;
    return gs_output_file_check(&runs->trace);
}

/* The capture's place is counted from the start of the run, so the trace must hold all of that. */
static void unset_window(void)
{
    static const char *const variables[] = {
        "GPUSPAN_FRAMES",  "GPUSPAN_EVERY",          "GPUSPAN_DELAY",   "GPUSPAN_DURATION",
        "GPUSPAN_TRIGGER", "GPUSPAN_PROFILER_RANGE", "GPUSPAN_HISTORY", "GPUSPAN_HITCH"};
    for (size_t i = 0; i < GS_COUNT_OF(variables); i++)
        unsetenv(variables[i]);
}

static _Noreturn void become_launcher(const struct gs_renderdoc_options *options,
                                      const struct gs_output_file *trace)
{
    char self[GS_PATH_SIZE];
    char pattern[2 * GS_PATH_SIZE];
    gs_pattern_of_path(trace->path, pattern);
    unset_window();
    const char *own[] = {self, "run", "-o", pattern, "--detail", "draw"};
    size_t count = 0;
    while (options->command[count])
        count++;
    const char **argv = (const char **)calloc(GS_COUNT_OF(own) + count + 4, sizeof *argv);
    if (argv && realpath("/proc/self/exe", self)) {
        const char **next = (const char **)mempcpy((void *)argv, (void *)own, sizeof own);
        if (trace->replaces)
            *next++ = "--force";
        if (options->isolates)
            *next++ = "--isolate";
        *next++ = "--";
        memcpy((void *)next, (void *)options->command, count * sizeof *argv);
        execv(self, (char *const *)argv);
    }
    gs_say("can't start 'gpuspan run': %s", strerror(errno));
    _exit(GS_EXIT_BAD_INPUT);
}

/* Outlives the launcher even after Ctrl-C, so that the trace is whole before the prompt is back. */
static int await_launcher(struct gs_held_signals *signals, pid_t launcher)
{
    sigset_t awaited = signals->stops;
    sigaddset(&awaited, SIGCHLD);
    int status = 0;
    while (waitpid(launcher, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(&awaited, &info);
        if (number <= 0 || number == SIGCHLD)
            continue;
        signals->interruption = number;
        if (info.si_code != SI_KERNEL) /* a terminal signals the launcher itself */
            kill(launcher, number);
    }
    return status;
}

static ino_t file_number(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

static bool trace_command(const struct gs_renderdoc_options *options,
                          const struct gs_output_file *trace)
{
    ino_t old_trace = file_number(trace->path);
    struct gs_held_signals signals;
    gs_held_signals_init(&signals);
    pid_t launcher = fork();
    if (launcher == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        sigprocmask(SIG_SETMASK, &signals.original_mask, NULL);
        become_launcher(options, trace);
    }
    if (launcher < 0)
        gs_say("can't start a run: %s", strerror(errno));
    int status = launcher < 0 ? 0 : await_launcher(&signals, launcher);
    if (gs_is_interrupted(&signals)) {
        gs_say("interrupted, so nothing was captured: close the program instead, or have it end by "
               "itself");
        gs_die_of(signals.interruption);
    }
    sigprocmask(SIG_SETMASK, &signals.original_mask, NULL);

    if (WIFSIGNALED(status))
        gs_say("the traced run died of a signal (%s), so nothing was captured",
               strsignal(WTERMSIG(status)));
    else if (status != 0)
        gs_say("the traced run failed with status %d, so nothing was captured",
               WEXITSTATUS(status));
    else if (file_number(trace->path) == old_trace)
        gs_say("the traced run left no GPU work, so nothing was captured");
    else
        return true;
    return false;
}

static bool capture_command(const struct gs_renderdoc_options *options,
                            struct gs_capture_request *request, struct gs_renderdoc_runs *runs)
{
    if (!gs_choose_capture_range(runs->trace.path, options->frame, &request->range, &runs->frame))
        return false;
    if (runs->frame == GS_NONE)
        gs_say("run 2 of 2: capturing all of it, since it has no frames");
    else
        gs_say("run 2 of 2: capturing frame %" PRIu64, runs->frame);
    return gs_capture_run(request);
}

bool gs_renderdoc_run_twice(const struct gs_renderdoc_options *options,
                            struct gs_renderdoc_runs *runs)
{
    if (!choose_files(options, runs))
        return false;
    struct gs_capture_request request = {
        .command = options->command, .file = runs->capture, .opens_port = options->opens_port};
    if (!gs_replay_check() || !gs_capture_check(&request))
        return false;

    gs_say("run 1 of 2: tracing until the command ends or you close it; Ctrl-C cancels both runs");
    if (!trace_command(options, &runs->trace))
        return false;
    if (!capture_command(options, &request, runs)) {
        if (gs_path_is_taken(runs->capture.path))
            gs_say("%s is unchanged: it is not from this run", runs->capture.path);
        return false;
    }
    gs_say("kept the capture as %s, and the trace as %s", runs->capture.path, runs->trace.path);
    return true;
}
