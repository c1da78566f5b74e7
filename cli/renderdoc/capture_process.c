#include "cli/renderdoc/capture_process.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include "base/os/system.h"
#include "cli/common/messages.h"
#include "cli/common/stop_signals.h"
#include "cli/renderdoc/capture_environment.h"
#include "cli/renderdoc/capture_network.h"
#include "cli/run/descendants.h"

enum {
    POLL_MS = 20,
    /* How long what the command left running may go without a frame or a submit. */
    IDLE_MS = 10000,
    /* How long processes have to end before the next, harder step. */
    PATIENCE_MS = 2000,
    EVERY_PROCESS = -1,
    MAX_LAYERS = 256,
};

struct run {
    const struct gs_capture_exchange *exchange;
    pid_t command; /* 0 once it has ended */
    bool has_processes;
    struct gs_capture_ending ending;
};

static uint64_t now_ms(void)
{
    return gs_now_ns() / GS_NS_PER_MS;
}

static bool enter_surroundings(const struct gs_capture_request *request)
{
    return (request->opens_port || gs_private_network_enter()) &&
           gs_capture_environment(gs_launch_set_variable);
}

/* False after a message. The program may bring its own loader: then only the run can tell. */
static bool may_have_renderdoc(void)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    PFN_vkEnumerateInstanceLayerProperties enumerate =
        loader ? (PFN_vkEnumerateInstanceLayerProperties)dlsym(loader,
                                                               "vkEnumerateInstanceLayerProperties")
               : NULL;
    static VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    if (!enumerate || enumerate(&count, layers) != VK_SUCCESS)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(layers[i].layerName, "VK_LAYER_RENDERDOC_Capture") == 0)
            return true;
    }
    gs_say("RenderDoc's Vulkan layer is missing. Install RenderDoc (on Debian, renderdoccmd), or "
           "register yours: renderdoccmd vulkanlayer --register --user");
    return false;
}

bool gs_capture_rehearse(const struct gs_capture_request *request)
{
    pid_t child = fork();
    if (child == 0)
        _exit(!enter_surroundings(request) || !may_have_renderdoc());
    int status;
    if (child < 0 || waitpid(child, &status, 0) != child) {
        gs_say("can't start a process: %s", strerror(errno));
        return false;
    }
    if (WIFSIGNALED(status))
        gs_say("the Vulkan loader died of signal %d while listing its layers", WTERMSIG(status));
    return status == 0;
}

/* Returns only after a message. */
static void become_command(const struct gs_capture_request *request, const char *folder,
                           const struct gs_signal_state *original)
{
    if (!enter_surroundings(request))
        return;
    sigaction(SIGCHLD, &original->on_child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
    /* RenderDoc's log goes there too: a program that we end would leave it behind. */
    if (gs_launch_set_variable(GS_CAPTURE_FOLDER_VARIABLE, folder) &&
        gs_launch_set_variable("RENDERDOC_TEMP", folder) && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        execvp(request->command[0], request->command);
    gs_say_cannot_run(request->command[0], errno);
}

/* 0 after a message. */
static pid_t start_command(const struct gs_capture_request *request, const char *folder,
                           const struct gs_signal_state *original)
{
    int failures[2] = {-1, -1};
    pid_t child = pipe2(failures, O_CLOEXEC) == 0 ? fork() : -1;
    char failure = 0;
    if (child == 0) {
        become_command(request, folder, original);
        _exit(write(failures[1], &failure, 1) < 0 ? 2 : 1);
    }
    if (child < 0)
        gs_say("can't start a process: %s", strerror(errno));
    close(failures[1]);
    if (child > 0 && read(failures[0], &failure, 1) > 0) {
        waitpid(child, NULL, 0);
        child = 0;
    }
    close(failures[0]);
    return child > 0 ? child : 0;
}

/* Waits for a signal, for POLL_MS at most, and reaps. */
static void watch(struct run *run)
{
    sigset_t awaited = gs_stop_signals_and(SIGCHLD);
    int number = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = POLL_MS * 1000000L});
    if (number > 0 && number != SIGCHLD)
        run->ending.interruption = number;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid == run->command) {
            run->command = 0;
            run->ending.wait_status = status;
        }
    }
    run->has_processes = pid == 0;
}

/* A program without frames may still have results to save after its device is gone. */
static bool is_settled(const struct run *run)
{
    enum gs_capture_state state = run->exchange->state;
    if (state == GS_CAPTURE_WRITTEN)
        return run->exchange->range.unit != GS_CAPTURE_DEVICE || run->command == 0;
    return state != GS_CAPTURE_WAITING && state != GS_CAPTURE_STARTED;
}

static void wait_for_capture(struct run *run)
{
    const struct gs_capture_exchange *exchange = run->exchange;
    uint64_t reached = 0;
    uint64_t active_ms = now_ms();
    while (run->has_processes && !run->ending.interruption && !is_settled(run) &&
           now_ms() < active_ms + IDLE_MS) {
        watch(run);
        bool is_capturing = exchange->state == GS_CAPTURE_STARTED && kill(exchange->owner, 0) == 0;
        if (run->command != 0 || is_capturing || exchange->reached != reached)
            active_ms = now_ms();
        reached = exchange->reached;
    }
}

/* Only ever a descendant: `pid` may be from another pid namespace. Returns whether there was one.
 */
static bool signal_descendants(pid_t pid, int signal_number)
{
    gs_descendants processes = {0};
    gs_descendants_list(&processes, 0);
    bool was_sent = false;
    GS_ARRAY_FOR_EACH (process, &processes) {
        if (pid == EVERY_PROCESS || process->pid == pid)
            was_sent |= kill(process->pid, signal_number) == 0;
    }
    GS_ARRAY_FINISH(&processes);
    return was_sent;
}

static void wait_for_processes(struct run *run)
{
    uint64_t deadline_ms = now_ms() + PATIENCE_MS;
    while (run->has_processes && now_ms() < deadline_ms)
        watch(run);
}

/* The captured program goes first, so that a script around it can clean up. Ctrl-C has reached
 * them all already. */
static void end_processes(struct run *run)
{
    if (run->ending.interruption == SIGINT || signal_descendants(run->exchange->owner, SIGTERM))
        wait_for_processes(run);
    if (signal_descendants(EVERY_PROCESS, SIGTERM))
        wait_for_processes(run);
    while (signal_descendants(EVERY_PROCESS, SIGKILL))
        watch(run);
}

struct gs_capture_ending gs_capture_supervise(const struct gs_capture_request *request,
                                              const char *folder,
                                              const struct gs_capture_exchange *exchange,
                                              const struct gs_signal_state *original)
{
    /* Orphans become our children instead of init's, so that we can tell when all have ended. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct run run = {.exchange = exchange, .command = start_command(request, folder, original)};
    run.ending.started = run.has_processes = run.command != 0;
    wait_for_capture(&run);
    if (run.command != 0 && exchange->state == GS_CAPTURE_WRITTEN && !run.ending.interruption)
        gs_say("the capture is written; ending the command");
    run.command = 0;
    if (run.has_processes)
        end_processes(&run);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    return run.ending;
}
