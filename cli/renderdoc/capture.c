#include "cli/renderdoc/capture.h"

#include <inttypes.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#include "base/os/child.h"
#include "base/os/library.h"
#include "base/os/network.h"
#include "cli/launch/environment.h"

#define CAPTURE_FOLDER "/lib/gpuspan/capture"

enum {
    /* What the command left running may go this long without a frame or a submit. */
    IDLE_MS = 10000,
    MAX_LAYERS = 256,
};

/* This runs in a child. It turns our timing off, and puts our capture layer above RenderDoc's. */
static bool prepare_for_capture(const void *context)
{
    const struct gs_capture_request *request = context;
    if (!request->opens_port && !gs_private_network_enter()) {
        gs_say("can't make a private network for the captured run: %s",
               errno == ENOSPC ? "the limit on namespaces is reached" : strerror(errno));
        return gs_say_failure("under RenderDoc, a program listens on every interface, from port "
                              "38920 up, with no password. Allow unprivileged user namespaces, or "
                              "accept the open port with --open-port");
    }
    /* Layers stack in the order in which they are found. The loader searches these folders before
     * /etc and the data folders, where RenderDoc registers. */
    return gs_emit_vulkan_layers(gs_set_variable,
                                 "VK_LAYER_GPUSPAN_capture,VK_LAYER_RENDERDOC_Capture",
                                 "XDG_CONFIG_DIRS", CAPTURE_FOLDER, "/etc/xdg") &&
           gs_check_memory(gs_set_variable("GPUSPAN_DISABLE", "1") &&
                           gs_set_variable("GPUSPAN_CAPTURE", "1") &&
                           gs_set_variable("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1"));
}

/* The program may bring its own loader, and then only the run can tell. */
static bool may_have_renderdoc(void)
{
    struct gs_library *loader = gs_library_open("libvulkan.so.1", GS_LIBRARY_BIND_NOW);
    PFN_vkEnumerateInstanceLayerProperties enumerate = NULL;
    if (loader)
        *(void **)&enumerate = gs_library_symbol(loader, "vkEnumerateInstanceLayerProperties");
    static VkLayerProperties layers[MAX_LAYERS];
    uint32_t count = MAX_LAYERS;
    if (!enumerate || enumerate(&count, layers) != VK_SUCCESS)
        return true;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(layers[i].layerName, "VK_LAYER_RENDERDOC_Capture") == 0)
            return true;
    }
    return gs_say_failure(
        "RenderDoc's Vulkan layer is missing. Install RenderDoc (on Debian, renderdoccmd), or "
        "register yours: renderdoccmd vulkanlayer --register --user");
}

static bool try_preparing(const void *request)
{
    return prepare_for_capture(request) && may_have_renderdoc();
}

static bool check_installed(const char *place)
{
    const char *path = gs_installed_path(place);
    return gs_path_allows(path, GS_ACCESS_READ) ||
           gs_say_failure("can't read %s: %s. Install gpuspan again", path, strerror(errno));
}

bool gs_capture_check(struct gs_capture_request *request)
{
    if (!gs_output_file_check(&request->file))
        return false;
    if (!gs_path_allows(gs_folder_of(request->file.path), GS_ACCESS_WRITE))
        return gs_output_file_check_error(&request->file, errno);
    if (!check_installed(CAPTURE_FOLDER "/vulkan/implicit_layer.d/VkLayer_gpuspan_capture.json") ||
        !check_installed(CAPTURE_FOLDER "/libVkLayer_gpuspan_capture.so"))
        return false;
    struct gs_child_exit outcome =
        gs_child_run(&(struct gs_child_plan){.prepare = try_preparing, .context = request});
    if (outcome.start_error && outcome.start_error != ECANCELED)
        gs_say("can't start a process: %s", strerror(outcome.start_error));
    if (outcome.signal)
        gs_say("the Vulkan loader died of signal %d while listing its layers", outcome.signal);
    return outcome.status == 0;
}

static void explain_failed_command(const struct gs_capture_request *request,
                                   const struct gs_capture_exchange *exchange,
                                   const struct gs_child_exit *outcome)
{
    if (outcome->signal)
        gs_say("under RenderDoc, %s died of signal %d (%s)", request->command[0], outcome->signal,
               strsignal(outcome->signal));
    else if (outcome->status != 0)
        gs_say("under RenderDoc, %s exited with status %d", request->command[0], outcome->status);
    if (exchange->refusal != 0)
        gs_say("it was refused a Vulkan instance or device, with VkResult %d",
               (int)exchange->refusal);
    if (outcome->status == 0 && exchange->refusal == 0)
        return;
    gs_say("RenderDoc hides the Vulkan versions and extensions that it doesn't support, and allows "
           "one device for each instance. Try the program without those, or a newer RenderDoc");
    if (!request->opens_port)
        gs_say("the command also had no network, which a display such as ssh -X's "
               "needs: --open-port keeps it, and opens RenderDoc's port to it");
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

/* If we ended the command, its outcome is all zeros. */
static bool judge(const struct gs_capture_request *request,
                  const struct gs_capture_exchange *exchange, const struct gs_child_exit *outcome)
{
    if (gs_stop_signal_has_come())
        return gs_say_failure("interrupted: no capture was kept");
    switch (atomic_load(&exchange->state)) {
    case GS_CAPTURE_NO_RENDERDOC:
        return gs_say_failure(
            "no capture: RenderDoc's Vulkan layer was not loaded below gpuspan's. Check that no "
            "DISABLE_VULKAN_RENDERDOC_CAPTURE variable is set; VK_LOADER_DEBUG=layer shows what "
            "is loaded");
    case GS_CAPTURE_FAILED:
        return gs_say_failure(
            "RenderDoc could not write the capture: check that there is room for %s",
            request->file.path);
    case GS_CAPTURE_WRITTEN:
        /* Once a range is captured, the status may be our own doing. */
        if (request->range.unit == GS_CAPTURE_DEVICE && outcome->status != 0)
            explain_failed_command(request, exchange, outcome);
        if (exchange->has_other_work)
            gs_say("the capture holds the work of one Vulkan device; the command used others too");
        return true;
    default:
        explain_no_capture(exchange);
        explain_failed_command(request, exchange, outcome);
        return false;
    }
}

/* A program without frames may still have results to save after its device is gone. */
static bool is_settled(const struct gs_capture_exchange *exchange, const struct gs_child *command)
{
    enum gs_capture_state state = exchange->state;
    if (state == GS_CAPTURE_WRITTEN)
        return exchange->range.unit != GS_CAPTURE_DEVICE || !command->is_running;
    return state != GS_CAPTURE_WAITING && state != GS_CAPTURE_STARTED;
}

/* Waits for the capture, and then ends every process that is left. */
static void supervise(const struct gs_capture_exchange *exchange, struct gs_child *command)
{
    uint64_t reached = 0;
    uint64_t active_ms = gs_now_ms();
    while (gs_children_poll(command) && !gs_stop_signal_has_come() &&
           !is_settled(exchange, command) && gs_now_ms() < active_ms + IDLE_MS) {
        bool is_capturing =
            exchange->state == GS_CAPTURE_STARTED && gs_process_exists((uint32_t)exchange->owner);
        if (command->is_running || is_capturing || exchange->reached != reached)
            active_ms = gs_now_ms();
        reached = exchange->reached;
    }
    if (command->is_running && exchange->state == GS_CAPTURE_WRITTEN && !gs_stop_signal_has_come())
        gs_say("the capture is written; ending the command");
    gs_descendants_end((uint32_t)exchange->owner);
}

static bool run_command(const struct gs_capture_request *request, const char *folder,
                        const struct gs_capture_exchange *exchange)
{
    const struct gs_child_plan plan = {
        .argv = (const char *const *)request->command,
        /* RenderDoc's log goes there too: a program that we end would leave it behind. */
        .variables = GS_WORDS(gs_intern_format(GS_CAPTURE_FOLDER_VARIABLE "=%s", folder),
                              gs_intern_format("RENDERDOC_TEMP=%s", folder)),
        .streams[1] = stderr,
        .prepare = prepare_for_capture,
        .context = request};
    struct gs_child command;
    gs_adopt_orphans(true);
    if (gs_child_start(&command, &plan))
        supervise(exchange, &command);
    else if (command.exit.start_error != ECANCELED)
        gs_say_cannot_run(request->command[0], command.exit.start_error);
    gs_adopt_orphans(false);
    return !command.exit.start_error && judge(request, exchange, &command.exit);
}

static bool capture_in(const char *folder, const struct gs_capture_request *request)
{
    const char *path = gs_intern_format("%s/" GS_CAPTURE_EXCHANGE_FILE, folder);
    struct gs_capture_exchange exchange = {.range = request->range};
    struct gs_mapped_file file;
    int error = gs_file_write_new(path, &exchange, sizeof exchange);
    if (error || !gs_mapped_file_init(&file, path, true))
        return gs_output_file_check_error(&request->file, error ? error : errno);
    bool is_written = run_command(request, folder, (const void *)file.bytes);
    gs_mapped_file_finish(&file);
    return is_written &&
           gs_output_file_publish(&request->file,
                                  gs_intern_format("%s/" GS_CAPTURE_FINISHED_FILE, folder));
}

bool gs_capture_run(struct gs_capture_request *request)
{
    if (!gs_capture_check(request))
        return false;
    gs_signals_hold(GS_HOLD_ALL);
    /* The folder is beside the file, so that the capture gets there by renaming. */
    char folder[GS_PATH_SIZE];
    bool has_folder = gs_folder_create_unique(gs_folder_of(request->file.path), "gpuspan", folder);
    bool is_in_place = has_folder ? capture_in(folder, request)
                                  : gs_output_file_check_error(&request->file, errno);
    if (has_folder)
        gs_folder_remove_tree(folder);
    gs_signals_release();
    return is_in_place;
}
