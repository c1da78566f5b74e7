#include "cli/doctor/lab.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/common/paths.h"
#include "cli/common/stop_signals.h"
#include "cli/doctor/checkup.h"
#include "cli/syntax/syntax.h"

/* A process that is stuck inside a kernel driver ignores even SIGKILL. */
#define KILL_PATIENCE_NS (5 * GS_NS_PER_S)
#define EXIT_NOT_STARTED 127

struct child {
    const struct gs_way *way;
    const char *const *argv;
    int facts;
    int output;
};

bool gs_lab_init(struct gs_lab *lab, uint64_t timeout_ns)
{
    *lab = (struct gs_lab){.timeout_ns = timeout_ns};
    sigset_t held = gs_stop_signals_and(0);
    sigaddset(&held, SIGCHLD);
    sigaddset(&held, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &held, &lab->original_mask);
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, exit statuses are thrown away */
    /* So that all that a probe starts can be waited for, and none of it writes after the end. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char real[GS_PATH_SIZE];
    if (!realpath(parent, real) ||
        snprintf(lab->folder, sizeof lab->folder, "%s/gpuspan-doctor-XXXXXX", real) < 0 ||
        !mkdtemp(lab->folder)) {
        gs_say("can't make a folder in %s: %s. Set TMPDIR to one that you can write to", parent,
               strerror(errno));
        return false;
    }
    lab->traces = gs_intern_format("%s/traces", lab->folder);
    char pattern[4 * GS_PATH_SIZE];
    gs_pattern_of_path(lab->traces, pattern);
    lab->traces_pattern = gs_intern_format("%s", pattern);
    return true;
}

void gs_lab_finish(struct gs_lab *lab)
{
    gs_remove_tree(lab->folder);
    if (lab->interruption)
        raise(lab->interruption);
    gs_stop_signals_release();
}

static const char *job_output(const struct gs_lab *lab)
{
    return gs_intern_format("%s/job.pftrace", lab->traces_pattern);
}

static void set_variables(const struct gs_lab *lab, const struct gs_way *way)
{
    /* Drivers cache what they compile, and compile through temporary files. */
    setenv("TMPDIR", lab->folder, 1);
    setenv("XDG_CACHE_HOME", lab->folder, 1);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    /* Or the loader would not say why it left out a layer. */
    setenv("VK_LOADER_DEBUG", "error", 1);
    if (!way || !way->variable)
        return;
    setenv("GPUSPAN_OUTPUT", job_output(lab), 1);
    const char *ours = way->value[0] == '/' ? gs_checkup_path(way->value) : way->value;
    const char *others = getenv(way->variable);
    setenv(way->variable, others && *others ? gs_intern_format("%s:%s", ours, others) : ours, 1);
}

static _Noreturn void become_probe(const struct gs_lab *lab, const struct child *child)
{
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    int facts = fcntl(child->facts, F_DUPFD_CLOEXEC, GS_PROBE_DESCRIPTOR + 1);
    int output = fcntl(child->output, F_DUPFD_CLOEXEC, GS_PROBE_DESCRIPTOR + 1);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(facts, GS_PROBE_DESCRIPTOR);
    close(STDIN_FILENO);
    open("/dev/null", O_RDONLY);
    set_variables(lab, child->way);
    sigprocmask(SIG_SETMASK, &lab->original_mask, NULL);
    execv(child->argv[0], (char *const *)child->argv);
    dprintf(GS_PROBE_DESCRIPTOR, GS_FACT_ERROR "=can't run %s: %m%c", child->argv[0], '\0');
    _exit(EXIT_NOT_STARTED);
}

/* False at the deadline. */
static bool await_signal(struct gs_lab *lab, uint64_t deadline_ns)
{
    uint64_t now_ns = gs_now_ns();
    if (now_ns >= deadline_ns)
        return false;
    uint64_t left_ns = deadline_ns - now_ns;
    const struct timespec left = {(time_t)(left_ns / GS_NS_PER_S), (long)(left_ns % GS_NS_PER_S)};
    sigset_t awaited = gs_stop_signals_and(SIGCHLD);
    int number = sigtimedwait(&awaited, NULL, &left);
    if (number > 0 && number != SIGCHLD)
        lab->interruption = number;
    return true;
}

/* Leaves it unreaped, so that its number still names its process group. */
static bool has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void wait_for(struct gs_lab *lab, pid_t pid, uint64_t length_ns, struct gs_trial *trial)
{
    uint64_t deadline_ns;
    if (__builtin_add_overflow(gs_now_ns(), length_ns, &deadline_ns) ||
        __builtin_add_overflow(deadline_ns, lab->timeout_ns, &deadline_ns))
        deadline_ns = UINT64_MAX;
    while (!has_ended(pid) && !lab->interruption && !trial->timed_out)
        trial->timed_out = !await_signal(lab, deadline_ns);

    kill(pid, SIGKILL); /* it may have no group yet */
    kill(-pid, SIGKILL);
    deadline_ns = gs_now_ns() + KILL_PATIENCE_NS;
    while (waitpid(pid, &trial->status, WNOHANG) == 0 && await_signal(lab, deadline_ns))
        continue;
    for (pid_t other; (other = waitpid(-pid, NULL, WNOHANG)) >= 0;)
        if (other == 0 && !await_signal(lab, deadline_ns))
            break;
}

/* In memory, so that a full disk does not silence it; and of a fixed size, whatever is printed. */
static int create_file(size_t size)
{
    int file = memfd_create("probe", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (file >= 0 && ftruncate(file, (off_t)size) == 0)
        fcntl(file, F_ADD_SEALS, F_SEAL_GROW);
    return file;
}

/* Leaves the last two bytes zero, which ends a text and a list of facts alike. */
static void take_file(int file, char *contents, size_t size)
{
    if (file < 0)
        return;
    if (pread(file, contents, size - 2, 0) < 0)
        *contents = '\0';
    close(file);
}

const struct gs_trial *gs_lab_run(struct gs_lab *lab, const struct gs_way *way,
                                  const char *const *argv, uint64_t length_ns)
{
    static struct gs_trial trial;
    memset(&trial, 0, sizeof trial);
    if (lab->interruption) {
        trial.start_error = EINTR;
        return &trial;
    }

    struct child child = {.way = way,
                          .argv = argv,
                          .facts = create_file(sizeof trial.facts),
                          .output = create_file(sizeof trial.output)};
    gs_remove_tree(lab->traces);
    bool is_ready = child.facts >= 0 && child.output >= 0 && mkdir(lab->traces, S_IRWXU) == 0;
    pid_t pid = is_ready ? fork() : -1;
    if (pid == 0)
        become_probe(lab, &child);
    if (pid < 0)
        trial.start_error = errno;
    else
        wait_for(lab, pid, length_ns, &trial);
    take_file(child.facts, trial.facts, sizeof trial.facts);
    take_file(child.output, trial.output, sizeof trial.output);
    return &trial;
}

const struct gs_trial *gs_lab_try(struct gs_lab *lab, const struct gs_doctor_api *api,
                                  const struct gs_way *way, const char *action, const char *device)
{
    enum {
        LAUNCHER_WORDS = 5
    };
    const char *probe = gs_checkup_path(way && way->probe ? way->probe : api->probe);
    const char *const argv[] = {"/proc/self/exe", "run",  "-o", job_output(lab), "--", probe,
                                action,           device, NULL};
    return gs_lab_run(lab, way, way && way->kind == GS_WAY_LAUNCHER ? argv : argv + LAUNCHER_WORDS,
                      0);
}

bool gs_trial_succeeded(const struct gs_trial *trial)
{
    return !trial->timed_out && trial->status == 0 && gs_trial_last(trial, GS_FACT_DONE);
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
