/* Which presents end a frame. A program with several windows presents each of them once a frame, so
 * frames are counted on one: the first to be presented, for as long as it keeps up. */
#ifndef GPUSPAN_LAYER_SUBMIT_SWAPCHAINS_H
#define GPUSPAN_LAYER_SUBMIT_SWAPCHAINS_H

#include "layer/device.h"

/* Call it once for each present, from any thread. */
bool gs_present_ends_frame(const struct gs_device *device, const VkPresentInfoKHR *info);

#endif
