/* What kind of device each queue is on, from a trace's records. It never blocks, and is not
 * thread-safe. */
#ifndef GPUSPAN_ANALYSIS_TREE_DEVICES_H
#define GPUSPAN_ANALYSIS_TREE_DEVICES_H

#include "base/store.h"
#include "model/event.h"
#include "model/queue_kind.h"

/* All zeros is an empty one. */
struct gs_devices {
    GS_STORE(enum gs_architecture) architectures;
    uint64_t changes;
};

/* Takes a device's record. Processes are told apart by address. False if memory ran out. */
bool gs_devices_add(struct gs_devices *devices, const struct gs_event *record);
void gs_devices_finish(struct gs_devices *devices);

enum gs_architecture gs_architecture_of(const struct gs_devices *devices,
                                        const struct gs_track *queue);

#endif
