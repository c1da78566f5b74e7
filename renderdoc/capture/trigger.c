#include "renderdoc/capture/trigger.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/os/library.h"
#include "base/os/thread.h"
#include "renderdoc/capture/app_api.h"
#include "renderdoc/capture/exchange.h"

/* Recursive, since RenderDoc or the driver may call exit() while we hold it. */
static struct gs_mutex lock = GS_RECURSIVE_MUTEX_INIT;
static char folder[GS_PATH_SIZE / 2];
static struct gs_capture_exchange *exchange;
static const struct gs_renderdoc_api *renderdoc; /* only with an exchange */
static uint64_t position;                        /* the frames or submits that have ended */
static void *captured_instance;                  /* while this process captures */
static atomic_int capturing_pid;

static const char *in_folder(const char *name, char path[GS_PATH_SIZE])
{
    snprintf(path, GS_PATH_SIZE, "%s/%s", folder, name);
    return path;
}

static struct gs_capture_exchange *map_exchange(void)
{
    const char *given = gs_trusted_variable(GS_CAPTURE_FOLDER_VARIABLE);
    if (!given || snprintf(folder, sizeof folder, "%s", given) >= (int)sizeof folder)
        return NULL;
    char path[GS_PATH_SIZE];
    struct gs_mapped_file file;
    gs_mapped_file_init(&file, in_folder(GS_CAPTURE_EXCHANGE_FILE, path), true);
    return (struct gs_capture_exchange *)file.bytes;
}

/* RenderDoc's library stays open, so that its API outlives the instance. */
static const struct gs_renderdoc_api *find_renderdoc(const VkLayerInstanceLink *link)
{
    for (; link; link = link->pNext) {
        const char *path = gs_library_path_at((void *)link->pfnNextGetInstanceProcAddr, NULL);
        struct gs_library *library =
            path ? gs_library_open(path, GS_LIBRARY_BIND_NOW | GS_LIBRARY_IF_LOADED) : NULL;
        if (!library)
            continue;
        gs_renderdoc_get_api *get_api =
            (gs_renderdoc_get_api *)gs_library_symbol(library, "RENDERDOC_GetAPI");
        void *api = NULL;
        if (get_api && get_api(GS_RENDERDOC_API_VERSION, &api) == 1)
            return api;
        gs_library_close(library);
    }
    return NULL;
}

static bool stop_waiting(enum gs_capture_state next)
{
    enum gs_capture_state expected = GS_CAPTURE_WAITING;
    return atomic_compare_exchange_strong(&exchange->state, &expected, next);
}

void gs_trigger_attach(const VkLayerInstanceLink *below)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (!exchange)
        exchange = map_exchange();
    if (exchange && !renderdoc) {
        renderdoc = find_renderdoc(below);
        if (renderdoc) {
            renderdoc->SetFocusToggleKeys(NULL, 0);
            renderdoc->SetCaptureKeys(NULL, 0);
            renderdoc->MaskOverlayBits(0, 0);
        } else if (stop_waiting(GS_CAPTURE_NO_RENDERDOC)) {
            exchange->owner = (int)gs_process_id();
        }
    }
}

void gs_trigger_note_refusal(VkResult result)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (exchange)
        exchange->refusal = result;
}

void gs_trigger_note_device(void)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (exchange)
        exchange->has_device = true;
}

static bool rename_newest_capture(void)
{
    char written[GS_PATH_SIZE];
    char finished[GS_PATH_SIZE];
    uint32_t newest = renderdoc->GetNumCaptures() - 1;
    uint32_t size = 0;
    return renderdoc->GetCapture(newest, NULL, &size, NULL) && size <= sizeof written &&
           renderdoc->GetCapture(newest, written, NULL, NULL) &&
           rename(written, in_folder(GS_CAPTURE_FINISHED_FILE, finished)) == 0;
}

static bool is_capturing(void)
{
    return captured_instance && capturing_pid == (int)gs_process_id();
}

static bool write_capture(void)
{
    void *instance = captured_instance;
    captured_instance = NULL;
    /* Only now, since the program may set a path of its own. */
    char stem[GS_PATH_SIZE];
    renderdoc->SetCaptureFilePathTemplate(in_folder("draft", stem));
    return renderdoc->EndFrameCapture(instance, NULL);
}

static void end_capture(void)
{
    if (is_capturing())
        exchange->state =
            write_capture() && rename_newest_capture() ? GS_CAPTURE_WRITTEN : GS_CAPTURE_FAILED;
}

/* The rest of the range may come on another device. */
static void abandon_capture(void)
{
    write_capture();
    exchange->has_other_work = true;
    exchange->state = GS_CAPTURE_WAITING;
}

static void end_at_exit(void)
{
    /* In a forked child, the lock may be held for ever. */
    if (capturing_pid != (int)gs_process_id())
        return;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    end_capture();
}

/* Starting at the first work, and not with the device, passes over devices that only probe. */
static void capture_work_of(void *instance)
{
    if (captured_instance == instance && is_capturing())
        return;
    if (!stop_waiting(GS_CAPTURE_STARTED)) {
        exchange->has_other_work = true;
        return;
    }
    exchange->owner = capturing_pid = (int)gs_process_id();
    captured_instance = instance;
    renderdoc->StartFrameCapture(instance, NULL);
    /* Registered this late, it runs before RenderDoc's and the driver's destructors. */
    if (exchange->range.unit == GS_CAPTURE_DEVICE)
        atexit(end_at_exit);
}

static bool counts(enum gs_capture_unit unit)
{
    return renderdoc && exchange->range.unit == unit;
}

static bool range_overlaps_next(uint64_t count)
{
    return position + count > exchange->range.first && position <= exchange->range.last;
}

/* Returns whether that went past the end of the range. */
static bool advance(uint64_t count)
{
    bool was_inside = position <= exchange->range.last;
    position += count;
    uint64_t reached = exchange->reached;
    while (reached < position &&
           !atomic_compare_exchange_weak(&exchange->reached, &reached, position))
        continue;
    return was_inside && position > exchange->range.last;
}

bool gs_trigger_before_submit(void *instance, uint32_t batch_count)
{
    if (batch_count == 0)
        return false;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_DEVICE) || (counts(GS_CAPTURE_FRAMES) && range_overlaps_next(1)) ||
        (counts(GS_CAPTURE_SUBMITS) && range_overlaps_next(batch_count)))
        capture_work_of(instance);
    bool is_last = counts(GS_CAPTURE_SUBMITS) && advance(batch_count);
    return is_last;
}

void gs_trigger_after_submit(bool is_last)
{
    if (!is_last)
        return;
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    end_capture();
}

void gs_trigger_before_present(void *instance)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_FRAMES) && range_overlaps_next(1))
        capture_work_of(instance);
}

void gs_trigger_after_present(void)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (counts(GS_CAPTURE_FRAMES) && advance(1))
        end_capture();
}

void gs_trigger_before_destroy(void *instance)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&lock);
    if (captured_instance == instance && is_capturing()) {
        if (counts(GS_CAPTURE_DEVICE))
            end_capture();
        else
            abandon_capture();
    }
}
