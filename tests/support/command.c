#include "tests/support/command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/os/system.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/moved.h"

#define DEFAULT_TIMEOUT_S 120
#define STREAM_COUNT 3

struct gs_process {
    pid_t pid;
    const char *command_line;
    /* Files in memory: unlike pipes they never fill, and need no descendant to close them. */
    int streams[STREAM_COUNT];
    time_t deadline_s;
};

static time_t now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec;
}

static int create_stream(const char *content)
{
    int stream = memfd_create("test-stream", MFD_CLOEXEC);
    ssize_t size = content ? (ssize_t)strlen(content) : 0;
    if (stream < 0 || (size && pwrite(stream, content, size, 0) != size) ||
        fcntl(stream, F_SETFL, O_APPEND) != 0)
        gs_test_fail("can't make a stream: %s", strerror(errno));
    return stream;
}

static const char *read_stream(const struct gs_process *process, int index, size_t *size)
{
    return gs_file_read(gs_test_format("/proc/self/fd/%d", process->streams[index]), size);
}

static struct gs_result read_output(const struct gs_process *process)
{
    struct gs_result result = {.err = read_stream(process, STDERR_FILENO, NULL)};
    result.out = read_stream(process, STDOUT_FILENO, &result.out_size);
    return result;
}

static void close_streams(struct gs_process *process)
{
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (process->streams[i] >= 0)
            close(process->streams[i]);
        process->streams[i] = -1;
    }
}

static _Noreturn void fail_with_output(const char *what, struct gs_result result)
{
    gs_test_fail("%s (status %d, signal %d)\n--- stdout\n%s\n--- stderr\n%s", what, result.status,
                 result.signal, result.out, result.err);
}

/* The process is reaped only here, so until now nobody else can have been given its id. */
static void end_process_group(void *object)
{
    struct gs_process *process = object;
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    close_streams(process);
}

static char *const *moved_list(const char *const *list)
{
    char **moved = gs_test_alloc((gs_list_count(list) + 1) * sizeof(*moved));
    for (size_t i = 0; list[i]; i++)
        moved[i] = gs_test_format("%s", GS_MOVED(list[i]));
    return moved;
}

static _Noreturn void become(const char *directory, char *const *argv, char *const *environment,
                             const int streams[STREAM_COUNT])
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* A shell that starts the tests in the background leaves SIGINT ignored. */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int i = 0; i < STREAM_COUNT; i++)
        dup2(streams[i], i);
    if (!directory || chdir(directory) == 0)
        execvpe(argv[0], argv, environment);
    perror(argv[0]);
    _exit(127);
}

struct gs_process *gs_process_start(const struct gs_command *command)
{
    char *const *argv = moved_list(command->argv);
    char *const *environment = moved_list(gs_command_environment(command));
    struct gs_process *process = gs_test_alloc(sizeof(*process));
    process->command_line = command->argv[0];
    for (size_t i = 1; command->argv[i] && i < 32; i++)
        process->command_line = gs_test_format("%s %s", process->command_line, command->argv[i]);
    for (int i = 0; i < STREAM_COUNT; i++)
        process->streams[i] = create_stream(i == STDIN_FILENO ? command->input : NULL);
    process->deadline_s = now_s() + (command->timeout_s ? command->timeout_s : DEFAULT_TIMEOUT_S);

    process->pid = fork();
    if (process->pid < 0)
        gs_test_fail("can't fork: %s", strerror(errno));
    if (process->pid == 0)
        become(command->directory, argv, environment, process->streams);
    setpgid(process->pid, process->pid);
    gs_test_defer(end_process_group, process);
    return process;
}

pid_t gs_process_pid(const struct gs_process *process)
{
    return process->pid;
}

static bool has_ended(const struct gs_process *process, siginfo_t *ending)
{
    ending->si_pid = 0;
    if (waitid(P_PID, process->pid, ending, WEXITED | WNOHANG | WNOWAIT) != 0)
        gs_test_fail("can't wait for %s: %s", process->command_line, strerror(errno));
    return ending->si_pid != 0;
}

static void pause_or_time_out(const struct gs_process *process, useconds_t pause_us)
{
    if (now_s() > process->deadline_s)
        fail_with_output(gs_test_format("timed out: %s", process->command_line),
                         read_output(process));
    usleep(pause_us);
}

static const char *await_text(struct gs_process *process, const char *text, bool stderr_too)
{
    for (;;) {
        siginfo_t ending;
        bool ended = has_ended(process, &ending);
        struct gs_result so_far = read_output(process);
        if (strstr(so_far.out, text) || (stderr_too && strstr(so_far.err, text)))
            return so_far.out;
        if (ended)
            fail_with_output(gs_test_format("%s ended before \"%s\"", process->command_line, text),
                             gs_process_wait(process));
        pause_or_time_out(process, 10000);
    }
}

void gs_process_await_output(struct gs_process *process, const char *text)
{
    await_text(process, text, true);
}

const char *gs_process_await_line(struct gs_process *process)
{
    const char *out = await_text(process, "\n", false);
    return gs_test_format("%.*s", (int)strcspn(out, "\n"), out);
}

/* The exit status would miss a report from a descendant, or from a command expected to fail. */
static bool has_sanitizer_report(const char *err)
{
    return strstr(err, "Sanitizer:") || strstr(err, ": runtime error: ");
}

struct gs_result gs_process_wait(struct gs_process *process)
{
    siginfo_t ending;
    while (!has_ended(process, &ending))
        pause_or_time_out(process, 1000);
    struct gs_result result = read_output(process);
    close_streams(process);
    result.status = ending.si_code == CLD_EXITED ? ending.si_status : -1;
    result.signal = ending.si_code == CLD_EXITED ? 0 : ending.si_status;
    if (has_sanitizer_report(result.err))
        fail_with_output(gs_test_format("a sanitizer reported on %s", process->command_line),
                         result);
    return result;
}

struct gs_result gs_process_wait_ok(struct gs_process *process)
{
    struct gs_result result = gs_process_wait(process);
    if (result.status != 0)
        fail_with_output(gs_test_format("failed: %s", process->command_line), result);
    return result;
}

void gs_assert_status_at(struct gs_result result, int expected, const char *file, int line)
{
    if (result.status != expected)
        fail_with_output(gs_test_format("%s:%d: expected status %d", file, line, expected), result);
}

size_t gs_validation_message_count(struct gs_result result)
{
    static const char *const marks[] = {"Validation Error", "Validation Warning"};
    size_t count = 0;
    for (size_t i = 0; i < GS_COUNT_OF(marks); i++)
        count +=
            gs_count_occurrences(result.out, marks[i]) + gs_count_occurrences(result.err, marks[i]);
    return count;
}

void gs_assert_valid(struct gs_result result)
{
    if (gs_validation_message_count(result) != 0)
        fail_with_output("the validation layer complained", result);
}
