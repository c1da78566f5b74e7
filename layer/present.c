/* Decides which presents end a frame. A program with several windows presents each of them once a
 * frame, so frames are counted on one: the first to be presented, for as long as it keeps up. */
#include <inttypes.h>

#include "layer/collect/collect.h"
#include "layer/submit/splice.h"

/* Another window takes over once it has been presented this often and the counted one has not: that
 * one is hidden, or is drawn only when it changes. */
#define PRESENTS_TO_TAKE_OVER 4
/* This applies once the counted one has no swapchain. It may be about to get a new one. */
#define PRESENTS_TO_SUCCEED 2
#define MAX_NOTICES 4

/* A surface that has a swapchain. It outlives the swapchains that are made for it in turn. */
struct window {
    VkSurfaceKHR surface;
    const struct gs_device *device;
    VkSwapchainKHR swapchain; /* the newest */
    VkSwapchainKHR retired;   /* the one before, whose acquired images may still be presented */
    VkExtent2D extent;
    unsigned swapchain_number; /* from 1, in the order of their making */
    unsigned lead;             /* presents since the last one that was counted */
    bool was_presented;
};

/* Frames belong to the process, so these span its devices. */
GS_LOCK_AWAITED_BY_FORK(lock);
static GS_ARRAY(struct window) windows;
static VkSurfaceKHR counted;
static bool is_counted_named;
static unsigned swapchain_count;
static unsigned notice_count;

static struct window *find_surface(VkSurfaceKHR surface)
{
    GS_ARRAY_FOR_EACH (window, &windows)
        if (window->surface == surface)
            return window;
    return NULL;
}

static struct window *find_swapchain(const struct gs_device *device, VkSwapchainKHR swapchain)
{
    GS_ARRAY_FOR_EACH (window, &windows)
        if (window->device == device &&
            (window->swapchain == swapchain || window->retired == swapchain))
            return window;
    return NULL;
}

static void add_swapchain(const struct gs_device *device, const VkSwapchainCreateInfoKHR *info,
                          VkSwapchainKHR swapchain)
{
    GS_LOCK_GUARD(&lock);
    struct window *window = find_surface(info->surface);
    bool was_presented = window && window->was_presented;
    if (!window)
        window = GS_ARRAY_PUSH(&windows);
    if (window)
        *window = (struct window){
            info->surface,     device, swapchain,    info->oldSwapchain, info->imageExtent,
            ++swapchain_count, 0,      was_presented};
}

static void remove_swapchain(const struct gs_device *device, VkSwapchainKHR swapchain)
{
    GS_LOCK_GUARD(&lock);
    struct window *window = find_swapchain(device, swapchain);
    if (window && window->retired == swapchain)
        window->retired = VK_NULL_HANDLE;
    else if (window)
        *window = windows.items[--windows.count];
}

GS_DEFINE_CREATE_HOOK(CreateSwapchainKHR, VkSwapchainCreateInfoKHR, VkSwapchainKHR, add_swapchain)
GS_DEFINE_DESTROY_HOOK(DestroySwapchainKHR, VkSwapchainKHR,
                       remove_swapchain(device, (VkSwapchainKHR)key))

static bool takes_over(const struct window *window)
{
    if (find_surface(counted))
        return window->lead >= PRESENTS_TO_TAKE_OVER;
    return !window->was_presented || window->lead >= PRESENTS_TO_SUCCEED;
}

/* Returns the counted window, if it is among those presented, or takes over with this present. */
static const struct window *count_present(const struct gs_device *device,
                                          const VkPresentInfoKHR *info)
{
    const struct window *found = NULL;
    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        struct window *window = find_swapchain(device, info->pSwapchains[i]);
        if (!window)
            continue;
        window->lead++;
        if (window->surface == counted || (!found && takes_over(window)))
            found = window;
        window->was_presented = true;
    }
    if (found) {
        is_counted_named &= found->surface == counted;
        counted = found->surface;
        GS_ARRAY_FOR_EACH (window, &windows)
            window->lead = 0;
    }
    return found;
}

static size_t count_presented(void)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (window, &windows)
        count += window->was_presented;
    return count;
}

/* A program with one window at a time needs no notice. */
static bool should_name_counted(void)
{
    if (is_counted_named || notice_count == MAX_NOTICES || !find_surface(counted) ||
        (notice_count == 0 && count_presented() < 2))
        return false;
    notice_count++;
    is_counted_named = true;
    return true;
}

static bool present_ends_frame(const struct gs_device *device, const VkPresentInfoKHR *info)
{
    gs_mutex_lock(&lock);
    /* With no window known, as when memory ran out, every present counts. */
    bool ends_frame = count_present(device, info) || count_presented() == 0;
    struct window named = {0};
    if (gs_writer->ends_frames(device->trace, GS_FRAME_MARK_PRESENT) && should_name_counted())
        named = *find_surface(counted);
    bool is_last_notice = notice_count == MAX_NOTICES;
    gs_mutex_unlock(&lock);

    GS_KEEP_ERRNO;
    if (named.swapchain)
        gs_notice(device->trace,
                  "the program presents several windows; at frame %" PRIu64
                  ", frames are counted on that of its swapchain %u (%ux%u)%s",
                  gs_writer->frame(device->trace), named.swapchain_number,
                  (unsigned)named.extent.width, (unsigned)named.extent.height,
                  is_last_notice ? ". Later changes are not listed" : "");
    return ends_frame;
}

VKAPI_ATTR VkResult VKAPI_CALL gs_hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    struct gs_device *device = gs_device_of(queue);
    uint64_t start_ns = gs_call_start_ns(device->trace);
    VkResult result = device->next.QueuePresentKHR(queue, info);
    gs_write_wait_nonblocking(device->trace, "vkQueuePresentKHR", start_ns);
    if (gs_collect_check(device, result) == VK_ERROR_DEVICE_LOST)
        return result;
    if (gs_chain_ends_frame(info->pNext))
        gs_writer->end_frame(device->trace, GS_FRAME_MARK_BOUNDARY);
    else if (present_ends_frame(device, info))
        gs_writer->end_frame(device->trace, GS_FRAME_MARK_PRESENT);
    return result;
}
