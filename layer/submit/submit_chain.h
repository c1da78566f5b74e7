/* A batch's VkDeviceGroupSubmitInfo has a mask for each of its command buffers, so it can't stay
 * when we add some. On one GPU it says nothing that its absence does not. */
#ifndef GPUSPAN_LAYER_SUBMIT_SUBMIT_CHAIN_H
#define GPUSPAN_LAYER_SUBMIT_SUBMIT_CHAIN_H

#include "base/bytes.h"
#include "layer/entry_points.h"

/* Room for a copy of any one chain. */
#define GS_SUBMIT_CHAIN_BYTES 512

/* Leaves that structure out of *chain, by copying those before it into `room`, which must have
 * GS_SUBMIT_CHAIN_BYTES reserved. False if one of them is of a type that we can't copy. */
bool gs_chain_drop_device_group(const void **chain, struct gs_bytes *room);

#endif
