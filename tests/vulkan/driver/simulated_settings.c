/* The simulated driver's variables, clock and faults. */
#include "tests/vulkan/driver/simulated.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static struct gs_sim_settings settings;

static const char *text_setting(const char *variable, const char *fallback)
{
    const char *text = getenv(variable);
    return text && *text ? text : fallback;
}

static uint64_t number_setting(const char *variable, const char *fallback)
{
    return strtoull(text_setting(variable, fallback), NULL, 0);
}

static void read_families(const char *text, struct gs_gpu *gpu)
{
    while (*text && gpu->family_count < GS_MAX_FAMILIES) {
        VkQueueFamilyProperties *family = &gpu->families[gpu->family_count++];
        size_t letters = strcspn(text, ":");
        family->queueFlags = (memchr(text, 'g', letters) ? VK_QUEUE_GRAPHICS_BIT : 0) |
                             (memchr(text, 'c', letters) ? VK_QUEUE_COMPUTE_BIT : 0) |
                             (memchr(text, 't', letters) ? VK_QUEUE_TRANSFER_BIT : 0) |
                             (memchr(text, 'p', letters) ? VK_QUEUE_PROTECTED_BIT : 0);
        char *end = (char *)text + letters;
        if (*end == ':')
            family->queueCount = (uint32_t)strtoul(end + 1, &end, 10);
        if (*end != ':' || family->queueCount > GS_MAX_QUEUES)
            gs_driver_violation("GPUSPAN_SIM_FAMILIES", "expected FLAGS:QUEUES:VALID_BITS,...");
        family->timestampValidBits = (uint32_t)strtoul(end + 1, &end, 10);
        text = *end == ',' ? end + 1 : end;
    }
}

static void read_settings(void)
{
    settings = (struct gs_sim_settings){
        .gpu = {.name = "gpuspan simulated device",
                .vendor_id = (uint32_t)number_setting("GPUSPAN_SIM_VENDOR", "0"),
                .period_ns = strtof(text_setting("GPUSPAN_SIM_PERIOD_NS", "1"), NULL),
                .has_calibration = number_setting("GPUSPAN_SIM_CALIBRATION", "1"),
                .group_size = number_setting("GPUSPAN_SIM_GROUP_SIZE", "1") > 1 ? 2 : 1},
        .log = gs_icd_need(fopen(text_setting("GPUSPAN_SIM_LOG", "/dev/null"), "we")),
        .epoch_ns = gs_icd_boottime_ns(),
        .overlap_ticks = number_setting("GPUSPAN_SIM_OVERLAP_TICKS", "0"),
        .barrier_ticks = number_setting("GPUSPAN_SIM_BARRIER_TICKS", "0"),
        .overtakes = number_setting("GPUSPAN_SIM_OVERTAKE", "0"),
        .has_late_bottom = number_setting("GPUSPAN_SIM_LATE_BOTTOM", "0"),
        .fail_call = number_setting("GPUSPAN_SIM_FAIL_CALL", "-1"),
        .fail_later = number_setting("GPUSPAN_SIM_FAIL_LATER", "0"),
        .hang_at = number_setting("GPUSPAN_SIM_HANG_AT", "0"),
        .block_at = number_setting("GPUSPAN_SIM_BLOCK_AT", "0"),
        .lose_at = number_setting("GPUSPAN_SIM_LOSE_AT", "0"),
    };
    read_families(text_setting("GPUSPAN_SIM_FAMILIES", "gct:1:64"), &settings.gpu);
    const char *teller = text_setting("GPUSPAN_SIM_RESET_TOLD_BY", NULL);
    if (teller) {
        settings.reset =
            strcmp(teller, "wait") == 0 ? GS_SIM_RESET_TOLD_BY_WAIT : GS_SIM_RESET_TOLD_BY_SUBMIT;
    }
    double drift_ppm = strtod(text_setting("GPUSPAN_SIM_DRIFT_PPM", "0"), NULL);
    settings.true_period_ns = settings.gpu.period_ns / (1 + drift_ppm / 1e6);

    /* Too large for a double to hold exactly, and nothing like the host's clock. */
    settings.epoch_ticks = (1ULL << 60) + 12345;
    uint64_t wrap_after_ns = number_setting("GPUSPAN_SIM_WRAP_AFTER_NS", "0");
    if (wrap_after_ns > 0) {
        uint32_t valid_bits = settings.gpu.families[0].timestampValidBits;
        settings.epoch_ticks = (1ULL << (valid_bits < 63 ? valid_bits : 63)) -
                               (uint64_t)((double)wrap_after_ns / settings.true_period_ns);
    }
}

const struct gs_sim_settings *gs_sim_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

const struct gs_gpu *gs_driver_gpu(void)
{
    return &gs_sim_settings()->gpu;
}

uint64_t gs_driver_ticks_at(uint64_t boottime_ns)
{
    return settings.epoch_ticks +
           (uint64_t)((double)(boottime_ns - settings.epoch_ns) / settings.true_period_ns);
}

uint64_t gs_sim_ns_at(uint64_t ticks)
{
    return settings.epoch_ns +
           (uint64_t)((double)(ticks - settings.epoch_ticks) * settings.true_period_ns + 0.5);
}

bool gs_driver_is_layer_code(const void *address)
{
    Dl_info library;
    return dladdr(address, &library) && strstr(library.dli_fname, "libVkLayer_gpuspan");
}

bool gs_driver_fails(const char *call)
{
    static _Atomic uint64_t calls;
    uint64_t number = ++calls;
    bool fails =
        number == settings.fail_call || (settings.fail_later && number > settings.fail_call);
    if (fails)
        (void)fprintf(settings.log, "failed %s\n", call);
    return fails;
}

void gs_driver_violation(const char *call, const char *problem)
{
    (void)fprintf(stderr, "simulated driver: %s: %s\n", call, problem);
    abort();
}

PFN_vkVoidFunction gs_driver_entry_point(const char *name)
{
    PFN_vkVoidFunction function = gs_entry_point_find(gs_sim_recording_entry_points, name);
    return function ? function : gs_entry_point_find(gs_sim_queue_entry_points, name);
}
