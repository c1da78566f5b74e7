/* Says, once each, what the program may use and this build can't follow. */
#ifndef GPUSPAN_LAYER_BLIND_SPOTS_H
#define GPUSPAN_LAYER_BLIND_SPOTS_H

#include "layer/entry_points.h"
#include "writer/front_end/front_end.h"

void gs_warn_of_old_headers(struct gs_trace *trace, const VkDeviceCreateInfo *info);
/* For a function that has no hook: Vulkan gains draws and dispatches faster than any list of them.
 */
void gs_warn_of_unknown_action(struct gs_trace *trace, const char *name);

#endif
