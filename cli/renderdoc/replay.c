#include "cli/renderdoc/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "cli/common/installation.h"
#include "cli/common/messages.h"
#include "cli/renderdoc/replay_records.h"
#include "model/options.h"

#define PYTHON_VARIABLE "GPUSPAN_RENDERDOC_PYTHON"
#define SYSTEM_PYTHON "/usr/bin/python3"
#define SCRIPT_PLACE "/share/gpuspan/replay/replay.py"
#define CAPTURE_MARK "RDOC"
#define EXIT_NOT_STARTED 127

/* The child's files are in memory, not pipes, so that nothing that it leaves running is awaited. */
struct job {
    const char *path;
    const char *python;
    char script[GS_PATH_SIZE];
    unsigned replays;
    int capture;
    int records;
    int log; /* what it prints */
};

bool gs_is_renderdoc_capture(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    char start[sizeof CAPTURE_MARK - 1];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_capture = read(descriptor, start, sizeof start) == sizeof start &&
                      memcmp(start, CAPTURE_MARK, sizeof start) == 0;
    close(descriptor);
    return is_capture;
}

static bool find_script(struct job *job)
{
    if (gs_installed_path(SCRIPT_PLACE, job->script) && access(job->script, R_OK) == 0)
        return true;
    gs_say("can't read %s: %s; install gpuspan again", job->script, strerror(errno));
    return false;
}

static bool open_capture(struct job *job)
{
    job->capture = open(job->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (job->capture >= 0 && gs_is_renderdoc_capture(job->path))
        return true;
    gs_say("can't replay %s: %s", job->path,
           job->capture < 0 ? strerror(errno) : "it is not a RenderDoc capture; name a .rdc file");
    return false;
}

static bool create_outputs(struct job *job)
{
    job->records = memfd_create("records", MFD_CLOEXEC);
    job->log = memfd_create("log", MFD_CLOEXEC);
    if (job->records >= 0 && job->log >= 0)
        return true;
    gs_say("can't replay %s: %s", job->path, strerror(errno));
    return false;
}

/* By descriptor, since RenderDoc's module takes only names that are UTF-8. */
static const char *pass_on(int descriptor, char path[32])
{
    fcntl(descriptor, F_SETFD, 0);
    snprintf(path, 32, "/proc/self/fd/%d", descriptor);
    return path;
}

static _Noreturn void become_script(const struct job *job, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_NOT_STARTED);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(job->log, STDOUT_FILENO);
    dup2(job->log, STDERR_FILENO);
    /* The replay is a Vulkan program, which must be neither traced nor captured. */
    unsetenv("GPUSPAN");
    unsetenv("ENABLE_VULKAN_RENDERDOC_CAPTURE");

    char capture[32];
    char records[32];
    char replays[16];
    char max_labels[16];
    snprintf(replays, sizeof replays, "%u", job->replays);
    snprintf(max_labels, sizeof max_labels, "%d", GS_MAX_OPEN_LABELS);
    const char *argv[] = {
        job->python,
        "-B",
        job->script,
        pass_on(job->capture, capture),
        pass_on(job->records, records),
        replays,
        max_labels,
        GS_TIMED_COMMANDS NULL,
    };
    execvp(job->python, (char *const *)argv);
    dprintf(STDERR_FILENO, "%s\n", strerror(errno));
    _exit(EXIT_NOT_STARTED);
}

static bool run_script(const struct job *job, int *status)
{
    /* If it were ignored, as a parent may leave it, there would be no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0)
        become_script(job, parent);
    if (child > 0 && TEMP_FAILURE_RETRY(waitpid(child, status, 0)) == child)
        return true;
    gs_say("can't run %s: %s", job->python, strerror(errno));
    return false;
}

static const char *last_line(int descriptor, char *text, size_t size)
{
    off_t start = lseek(descriptor, 0, SEEK_END) - (off_t)size + 1;
    ssize_t length = pread(descriptor, text, size - 1, start > 0 ? start : 0);
    while (length > 0 && text[length - 1] == '\n')
        length--;
    if (length <= 0)
        return "it printed nothing";
    text[length] = '\0';
    const char *newline = strrchr(text, '\n');
    return newline ? newline + 1 : text;
}

static void explain_exit(const struct job *job, int status)
{
    char text[512];
    const char *said = last_line(job->log, text, sizeof text);
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT)
        gs_say("the replay of %s was interrupted", job->path);
    else if (number == SIGALRM)
        gs_say("can't replay %s: RenderDoc made no progress for 10 minutes; see whether it opens "
               "in qrenderdoc, or capture less work",
               job->path);
    else if (number)
        gs_say("can't replay %s: RenderDoc crashed (%s; %s); see whether it opens in qrenderdoc, "
               "and try a newer RenderDoc or another frame",
               job->path, strsignal(number), said);
    else if (WEXITSTATUS(status) == EXIT_NOT_STARTED)
        gs_say("can't run %s: %s; install python3-renderdoc, or set " PYTHON_VARIABLE
               " to a Python that has RenderDoc's module",
               job->python, said);
    else
        gs_say("can't replay %s: %s ended with status %d and no result (%s); set " PYTHON_VARIABLE
               " to a Python 3 with the module of RenderDoc 1.24 or later",
               job->path, job->python, WEXITSTATUS(status), said);
}

/* A whole result counts even if RenderDoc then crashed on its way out. */
static bool read_result(struct job *job, int status, struct gs_replay *replay)
{
    FILE *file = fdopen(job->records, "r");
    if (!file) {
        gs_say("out of memory");
        return false;
    }
    job->records = -1;
    const char *failure;
    bool is_whole = gs_replay_read_records(file, replay, &failure);
    fclose(file);
    if (failure)
        gs_say("can't replay %s: %s", job->path, failure);
    else if (!is_whole)
        explain_exit(job, status);
    return is_whole;
}

/* With no replays, the script only loads the module. */
static bool run_job(const char *path, unsigned replays, struct gs_replay *replay)
{
    const char *python = getenv(PYTHON_VARIABLE);
    struct job job = {
        .path = path,
        .python = python && *python ? python : SYSTEM_PYTHON,
        .replays = replays,
        .capture = -1,
        .records = -1,
        .log = -1,
    };
    *replay = (struct gs_replay){.frame = GS_NONE, .replays = replays};
    int status = 0;
    bool is_done = (replays == 0 || open_capture(&job)) && create_outputs(&job) &&
                   find_script(&job) && run_script(&job, &status) &&
                   read_result(&job, status, replay);
    const int descriptors[] = {job.capture, job.records, job.log};
    for (size_t i = 0; i < GS_COUNT_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    if (!is_done)
        gs_replay_finish(replay);
    return is_done;
}

bool gs_replay_check(void)
{
    struct gs_replay replay;
    bool is_there = run_job("captures", 0, &replay);
    gs_replay_finish(&replay);
    return is_there;
}

bool gs_replay_capture(const char *path, unsigned replays, struct gs_replay *replay)
{
    return run_job(path, replays ? replays : 1, replay);
}

void gs_replay_finish(struct gs_replay *replay)
{
    free(replay->actions);
    *replay = (struct gs_replay){.frame = GS_NONE};
}
