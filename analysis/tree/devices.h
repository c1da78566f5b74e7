/* What kind of device each queue is on, from a trace's records. */
#ifndef GPUSPAN_ANALYSIS_TREE_DEVICES_H
#define GPUSPAN_ANALYSIS_TREE_DEVICES_H

#include "base/map.h"
#include "model/event.h"
#include "model/queue_kind.h"

struct gs_devices {
    struct gs_map by_process; /* by address */
    uint64_t count;           /* grows with each change */
};

/* These two return false if memory ran out; it must still be finished. */
bool gs_devices_init(struct gs_devices *devices);
bool gs_devices_add(struct gs_devices *devices, const struct gs_event *record);
void gs_devices_finish(struct gs_devices *devices);

enum gs_architecture gs_architecture_of(const struct gs_devices *devices,
                                        const struct gs_track *queue);

#endif
