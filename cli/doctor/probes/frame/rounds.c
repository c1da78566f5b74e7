/* The probe that times the frame in rounds:
 *
 *     PROBE DEVICE passes|shaders NANOSECONDS GPUSPAN FOLDER
 *
 * It runs the untraced variants itself. For each level of detail it starts `PROBE DEVICE` under
 * GPUSPAN, with the trace in FOLDER/LEVEL.pftrace. Such a worker reads a size from a socket, and
 * answers with the frame's time. All stay alive and take turns, so that the variants of a round are
 * only milliseconds apart, and see the same clocks and the same load. */
#include <errno.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/doctor/probes/frame/renderer.h"

enum argument {
    PROBE,
    DEVICE,
    UNIT,
    NANOSECONDS,
    GPUSPAN,
    FOLDER,
    ARGUMENT_COUNT,
};

struct worker {
    const char *level;
    pid_t pid;
    int socket;
};

struct contest {
    const struct gs_renderer *renderer;
    uint32_t size;
    bool by_pass;
    struct worker workers[GS_FRAME_LEVELS];
};

static void work(const struct gs_renderer *renderer)
{
    for (uint32_t size; recv(STDIN_FILENO, &size, sizeof size, 0) == sizeof size;) {
        uint64_t frame_ns = gs_renderer_frame_ns(renderer, size, GS_PART_NONE);
        send(STDIN_FILENO, &frame_ns, sizeof frame_ns, MSG_NOSIGNAL);
    }
}

static struct worker start_worker(char **argv, const char *level)
{
    char output[4 * GS_PATH_SIZE];
    snprintf(output, sizeof output, "%s/%s.pftrace", argv[FOLDER], level);
    const char *command[] = {argv[GPUSPAN], "run", "--detail",  level,        "-o",
                             output,        "--",  argv[PROBE], argv[DEVICE], NULL};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        gs_probe_give_up(GS_FACT_ERROR, "can't make a socket: %m");

    struct worker worker = {level, .socket = ends[0]};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDIN_FILENO);
    /* Onto itself, which keeps it open across the exec. */
    posix_spawn_file_actions_adddup2(&files, GS_PROBE_DESCRIPTOR, GS_PROBE_DESCRIPTOR);
    errno = posix_spawn(&worker.pid, *command, &files, NULL, (char *const *)command, environ);
    if (errno)
        gs_probe_give_up(GS_FACT_ERROR, "can't run %s: %m", *command);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    return worker;
}

static void stop_worker(const struct worker *worker, bool has_answered)
{
    close(worker->socket);
    int status = 0;
    waitpid(worker->pid, &status, 0);
    if (WIFSIGNALED(status))
        gs_probe_give_up(GS_FACT_ERROR, "the job crashed under --detail %s (%s)", worker->level,
                         strsignal(WTERMSIG(status)));
    if (status != 0 || !has_answered)
        gs_probe_give_up(GS_FACT_ERROR, "the job ended under --detail %s with status %d",
                         worker->level, WEXITSTATUS(status));
}

static uint64_t time_variant(const struct contest *contest, unsigned variant)
{
    if (variant < GS_VARIANT_TRACED)
        return gs_renderer_frame_ns(contest->renderer, contest->size, variant);

    const struct worker *worker = &contest->workers[variant - GS_VARIANT_TRACED];
    uint64_t frame_ns = 0;
    if (send(worker->socket, &contest->size, sizeof contest->size, MSG_NOSIGNAL) < 0 ||
        recv(worker->socket, &frame_ns, sizeof frame_ns, 0) != sizeof frame_ns)
        stop_worker(worker, false);
    return frame_ns;
}

/* The count of variants is a prime, so each stride visits all, and gives each another neighbour.
 * False if a variant got no time. */
static bool run_round(const struct contest *contest, unsigned round)
{
    _Static_assert(GS_VARIANT_COUNT == 13, "it must be a prime");
    unsigned stride = 1 + round % (GS_VARIANT_COUNT - 1);
    uint64_t times_ns[GS_VARIANT_COUNT] = {0};
    bool is_complete = true;
    for (unsigned i = 0; i < GS_VARIANT_COUNT; i++) {
        unsigned variant = (round + i * stride) % GS_VARIANT_COUNT;
        if (variant < GS_VARIANT_WHOLE && !gs_part_has_share(variant, contest->by_pass))
            continue;
        times_ns[variant] = time_variant(contest, variant);
        is_complete &= times_ns[variant] > 0;
    }
    char text[GS_VARIANT_COUNT * sizeof " 18446744073709551615"];
    for (size_t i = 0, length = 0; i < GS_VARIANT_COUNT; i++)
        length += (size_t)sprintf(text + length, " %" PRIu64, times_ns[i]);
    gs_probe_tell(GS_FACT_ROUND, "%s", text + 1);
    return is_complete;
}

static void conduct(const struct gs_renderer *renderer, char **argv)
{
    gs_probe_tell(GS_FACT_STEP, "the untraced frame");
    struct contest contest = {renderer, gs_renderer_calibrate(renderer),
                              .by_pass = strcmp(argv[UNIT], "passes") == 0};
    gs_probe_tell(GS_FACT_TRACING, "1");
    for (size_t i = 0; i < GS_FRAME_LEVELS; i++)
        contest.workers[i] = start_worker(argv, gs_detail_name(i));
    /* A first frame may compile shaders and allocate queries. */
    for (unsigned variant = GS_VARIANT_TRACED; variant < GS_VARIANT_COUNT; variant++)
        time_variant(&contest, variant);

    gs_probe_tell(GS_FACT_STEP, "the rounds");
    uint64_t length_ns = strtoull(argv[NANOSECONDS], NULL, 10);
    uint64_t start_ns = gs_now_ns();
    for (unsigned round = 0, complete = 0; round < GS_FRAME_MAX_ROUNDS; round++) {
        bool has_enough = complete >= GS_FRAME_MIN_ROUNDS || round >= 2 * GS_FRAME_MIN_ROUNDS;
        if (has_enough && gs_now_ns() - start_ns >= length_ns)
            break;
        complete += run_round(&contest, round);
    }
    for (size_t i = 0; i < GS_FRAME_LEVELS; i++)
        stop_worker(&contest.workers[i], true);
}

int main(int argc, char **argv)
{
    bool is_worker = argc == DEVICE + 1;
    gs_probe_begin(is_worker || argc == ARGUMENT_COUNT);
    struct gs_renderer renderer;
    gs_renderer_init(&renderer, (unsigned)strtoul(argv[DEVICE], NULL, 10));
    if (is_worker)
        work(&renderer);
    else
        conduct(&renderer, argv);
    gs_renderer_finish(&renderer);
    return is_worker ? EXIT_SUCCESS : gs_probe_end();
}
