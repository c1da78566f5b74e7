/* Finds the OpenCL loader that the program would have had without the shim. */
#ifndef GPUSPAN_OPENCL_SHIM_LOADER_H
#define GPUSPAN_OPENCL_SHIM_LOADER_H

/* What the shim looks up in the hooks. A libOpenCL that has this text in it is a shim. */
#define GS_ATTACH_NAME "gpuspan_opencl_attach"

/* Returns NULL if there is no loader. `caller` is an address in the calling code. Any thread may
 * call it. It blocks while another thread loads a library, and the loader stays open for good. */
struct gs_library *gs_shim_open_loader(const void *caller);

#endif
