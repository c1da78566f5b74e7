/* Reads the results of a device's finished submissions. It touches only our fences and mapped
 * memory, because vkGetQueryPoolResults waits for the whole device on some drivers.
 * Any thread may call. All of these may wait for the disk, and only gs_collect_stop for the GPU. */
#ifndef GPUSPAN_LAYER_COLLECT_COLLECT_H
#define GPUSPAN_LAYER_COLLECT_COLLECT_H

#include "layer/state/device.h"

/* Makes the device a source of its trace. Call gs_collect_finish later, even if this fails. */
bool gs_collect_start(struct gs_device *device);
/* Writes or counts all that is left. Call it before the device is destroyed. */
void gs_collect_stop(struct gs_device *device);
void gs_collect_finish(struct gs_device *device);

/* Returns when the work that has finished is in the file. For a lost device, so is its in-flight
 * work. */
void gs_collect_flush(struct gs_device *device);
/* Does the same under a launcher, for any other call that shows the program that work has finished.
 * It leaves a queue to the collector if that would take long, and is cheap if nothing is new. */
void gs_collect_after_wait(struct gs_device *device);

/* Check each call that can report a lost device with this, since the program may abort next. */
static inline VkResult gs_collect_check(struct gs_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST) {
        device->is_lost = true;
        gs_collect_flush(device);
    }
    return result;
}

#endif
