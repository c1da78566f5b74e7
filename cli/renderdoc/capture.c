#include "cli/renderdoc/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/common/stop_signals.h"
#include "cli/renderdoc/capture_environment.h"
#include "cli/renderdoc/capture_process.h"

#define FOLDER_TEMPLATE "/gpuspan-XXXXXX"

enum {
    FOLDER_SIZE = PATH_MAX + sizeof FOLDER_TEMPLATE,
    FILE_SIZE = FOLDER_SIZE + 16,
};

static bool find_parent(const struct gs_output_file *file, char parent[PATH_MAX])
{
    char path[GS_PATH_SIZE];
    memcpy(path, file->path, sizeof path);
    bool is_writable = realpath(dirname(path), parent) && access(parent, W_OK) == 0;
    return gs_output_file_check_error(file, is_writable ? 0 : errno) && is_writable;
}

/* Beside the file, so that the capture gets there by renaming. */
static bool make_folder(const struct gs_output_file *file, char folder[FOLDER_SIZE])
{
    char parent[PATH_MAX];
    if (!find_parent(file, parent))
        return false;
    snprintf(folder, FOLDER_SIZE, "%s" FOLDER_TEMPLATE, parent);
    return gs_output_file_check_error(file, mkdtemp(folder) ? 0 : errno);
}

/* NULL after a message. */
static struct gs_capture_exchange *create_exchange(const struct gs_capture_request *request,
                                                   const char *folder)
{
    char path[FILE_SIZE];
    snprintf(path, sizeof path, "%s/" GS_CAPTURE_EXCHANGE_FILE, folder);
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct gs_capture_exchange *exchange = MAP_FAILED;
    int error = file < 0 ? errno : posix_fallocate(file, 0, sizeof *exchange);
    if (error == 0)
        exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (exchange == MAP_FAILED)
        gs_output_file_check_error(&request->file, error ? error : errno);
    else
        exchange->range = request->range;
    if (file >= 0)
        close(file);
    return exchange == MAP_FAILED ? NULL : exchange;
}

static void explain_failed_command(const struct gs_capture_request *request,
                                   const struct gs_capture_exchange *exchange, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        gs_say("under RenderDoc, %s died of signal %d (%s)", request->command[0],
               WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else if (wait_status != 0)
        gs_say("under RenderDoc, %s exited with status %d", request->command[0],
               WEXITSTATUS(wait_status));
    if (exchange->refusal != 0)
        gs_say("it was refused a Vulkan instance or device, with VkResult %d",
               (int)exchange->refusal);
    if (wait_status == 0 && exchange->refusal == 0)
        return;
    gs_say("RenderDoc hides the Vulkan versions and extensions that it doesn't support, and allows "
           "one device for each "
           "instance. Try the program without those, or a newer RenderDoc");
    if (!request->opens_port)
        gs_say("the command also had no network, which a display such as ssh -X's "
               "needs: " GS_CAPTURE_OPEN_PORT_FLAG " keeps it, and opens RenderDoc's port to it");
}

static void explain_no_capture(const struct gs_capture_exchange *exchange)
{
    const struct gs_capture_range *range = &exchange->range;
    const char *unit = range->unit == GS_CAPTURE_FRAMES ? "frame" : "submit";
    uint64_t reached = exchange->reached;
    if (!exchange->has_device)
        gs_say("no capture: the command made no Vulkan device. Only Vulkan programs can be "
               "captured, and they must inherit the command's environment");
    else if (range->unit != GS_CAPTURE_DEVICE && reached <= range->last)
        gs_say("no capture: the command ended after %" PRIu64 " %s%s, before the end of %s %" PRIu64
               ". Choose an earlier frame, or let it run longer",
               reached, unit, reached == 1 ? "" : "s", unit, range->last);
    else if (exchange->state == GS_CAPTURE_STARTED)
        gs_say("no capture: the program ended before RenderDoc had written it. A program without "
               "frames must destroy its device, return from main or call exit");
    else
        gs_say("no capture: the command submitted no Vulkan work");
}

/* False after a message. */
static bool judge(const struct gs_capture_request *request,
                  const struct gs_capture_exchange *exchange,
                  const struct gs_capture_ending *ending)
{
    if (ending->interruption) {
        gs_say("interrupted: no capture was kept");
        return false;
    }
    switch (atomic_load(&exchange->state)) {
    case GS_CAPTURE_NO_RENDERDOC:
        gs_say("no capture: RenderDoc's Vulkan layer was not loaded below gpuspan's. Check that no "
               "DISABLE_VULKAN_RENDERDOC_CAPTURE variable is set; VK_LOADER_DEBUG=layer shows what "
               "is loaded");
        return false;
    case GS_CAPTURE_FAILED:
        gs_say("RenderDoc could not write the capture: check that there is room for %s",
               request->file.path);
        return false;
    case GS_CAPTURE_WRITTEN:
        /* Once a range is captured, the status may be our own doing. */
        if (request->range.unit == GS_CAPTURE_DEVICE && ending->wait_status != 0)
            explain_failed_command(request, exchange, ending->wait_status);
        if (exchange->has_other_work)
            gs_say("the capture holds the work of one Vulkan device; the command used others too");
        return true;
    default:
        explain_no_capture(exchange);
        explain_failed_command(request, exchange, ending->wait_status);
        return false;
    }
}

static void release_signals(const struct gs_signal_state *original)
{
    sigaction(SIGCHLD, &original->on_child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
}

bool gs_capture_check(struct gs_capture_request *request)
{
    char parent[PATH_MAX];
    struct gs_signal_state signals;
    gs_supervisor_hold_signals(&signals);
    bool can_run = gs_output_file_check(&request->file) && find_parent(&request->file, parent) &&
                   gs_capture_check_layer() && gs_capture_rehearse(request);
    release_signals(&signals);
    return can_run;
}

static bool capture_in(const char *folder, const struct gs_capture_request *request,
                       const struct gs_signal_state *signals, int *interruption)
{
    struct gs_capture_exchange *exchange = create_exchange(request, folder);
    if (!exchange)
        return false;
    struct gs_capture_ending ending = gs_capture_supervise(request, folder, exchange, signals);
    *interruption = ending.interruption;
    bool is_written = ending.started && judge(request, exchange, &ending);
    munmap(exchange, sizeof *exchange);
    char finished[FILE_SIZE];
    snprintf(finished, sizeof finished, "%s/" GS_CAPTURE_FINISHED_FILE, folder);
    return is_written && gs_output_file_publish(&request->file, finished);
}

bool gs_capture_run(struct gs_capture_request *request)
{
    if (!gs_capture_check(request))
        return false;
    struct gs_signal_state signals;
    gs_supervisor_hold_signals(&signals);
    char folder[FOLDER_SIZE];
    int interruption = 0;
    bool is_in_place = false;
    if (make_folder(&request->file, folder)) {
        is_in_place = capture_in(folder, request, &signals, &interruption);
        gs_remove_tree(folder);
    }
    if (interruption)
        gs_die_of(interruption);
    release_signals(&signals);
    return is_in_place;
}
