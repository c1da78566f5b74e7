#include "cli/doctor/checkup.h"

#include <math.h>

#include "cli/common/installation.h"

const char *gs_checkup_path(const char *place)
{
    char path[GS_PATH_SIZE];
    return gs_intern_format("%s", gs_installed_path(place, path) ? path : place);
}

size_t gs_checkup_count(const struct gs_checkup *checkup, enum gs_health health)
{
    size_t count = 0;
    for (size_t i = 0; i < checkup->finding_count; i++)
        count += checkup->findings[i].health == health;
    for (size_t i = 0; i < checkup->api_count; i++) {
        const struct gs_api_checkup *api = &checkup->apis[i];
        count += api->finding.health == health;
        for (size_t device = 0; device < api->device_count; device++) {
            count += api->devices[device].finding.health == health;
            count += api->devices[device].frame.finding.health == health;
        }
        for (size_t way = 0; way < api->way_count; way++)
            count += api->ways[way].finding.health == health;
    }
    return count;
}

uint64_t gs_device_floor_ns(const struct gs_device_checkup *device)
{
    double floor_ns = (double)device->empty_pair.p95_ns;
    for (size_t i = 0; i < device->timing_count; i++)
        floor_ns = fmax(floor_ns, ceil(device->timings[i].resolution_ns));
    return (uint64_t)floor_ns;
}
