/* The extensions' commands that move data, or may. Each row has what GS_CL_DEFINE_TRANSFER takes:
 *
 *     X(name, whether it blocks, bytes, (parameters), (arguments)) */
#ifndef GPUSPAN_OPENCL_EXTENSION_TRANSFERS_H
#define GPUSPAN_OPENCL_EXTENSION_TRANSFERS_H

// clang-format off
/* A driver may copy or convert an object that it shares with another API. */
#define GS_CL_SHARING(X, name) \
    X(name, CL_FALSE, GS_NONE, (cl_uint count, const cl_mem *objects), (count, objects))
#define GS_CL_HOST_PIPE(X, name, host_type) \
    X(name, blocks, size, \
      (cl_program program, const char *symbol, cl_bool blocks, host_type host, size_t size), \
      (program, symbol, blocks, host, size))
#define GS_CL_MEMCPY(X, name) \
    X(name, blocks, size, (cl_bool blocks, void *to, const void *from, size_t size), \
      (blocks, to, from, size))
#define GS_CL_MEMFILL(X, name) \
    X(name, CL_FALSE, size, (void *to, const void *pattern, size_t pattern_size, size_t size), \
      (to, pattern, pattern_size, size))

/* Loaders dispatch these too, so they are in GS_CL_HOOKS as well. */
#define GS_CL_DISPATCHED_TRANSFERS(X) \
    GS_CL_SHARING(X, EnqueueAcquireGLObjects) \
    GS_CL_SHARING(X, EnqueueReleaseGLObjects) \
    GS_CL_SHARING(X, EnqueueAcquireEGLObjectsKHR) \
    GS_CL_SHARING(X, EnqueueReleaseEGLObjectsKHR)

#define GS_CL_UNDISPATCHED_TRANSFERS(X) \
    GS_CL_SHARING(X, EnqueueAcquireExternalMemObjectsKHR) \
    GS_CL_SHARING(X, EnqueueReleaseExternalMemObjectsKHR) \
    GS_CL_SHARING(X, EnqueueAcquireVA_APIMediaSurfacesINTEL) \
    GS_CL_SHARING(X, EnqueueReleaseVA_APIMediaSurfacesINTEL) \
    GS_CL_SHARING(X, EnqueueAcquireGrallocObjectsIMG) \
    GS_CL_SHARING(X, EnqueueReleaseGrallocObjectsIMG) \
    X(EnqueueMigrateMemObjectEXT, CL_FALSE, GS_NONE, \
      (cl_uint count, const cl_mem *objects, cl_bitfield flags), (count, objects, flags)) \
    X(EnqueueCopyBufferP2PAMD, CL_FALSE, size, \
      (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), \
      (from, to, from_offset, to_offset, size)) \
    GS_CL_MEMCPY(X, EnqueueSVMMemcpyARM) \
    GS_CL_MEMFILL(X, EnqueueSVMMemFillARM) \
    X(EnqueueSVMMapARM, blocks, size, \
      (cl_bool blocks, cl_map_flags flags, void *memory, size_t size), \
      (blocks, flags, memory, size)) \
    X(EnqueueSVMUnmapARM, CL_FALSE, GS_NONE, (void *memory), (memory)) \
    X(EnqueueGenerateMipmapIMG, CL_FALSE, GS_NONE, \
      (cl_mem from, cl_mem to, cl_uint filter, const size_t *layers, const size_t *levels), \
      (from, to, filter, layers, levels)) \
    GS_CL_MEMCPY(X, EnqueueMemcpyINTEL) \
    GS_CL_MEMFILL(X, EnqueueMemFillINTEL) \
    X(EnqueueMemsetINTEL, CL_FALSE, size, (void *to, cl_int byte, size_t size), (to, byte, size)) \
    X(EnqueueMigrateMemINTEL, CL_FALSE, GS_NONE, \
      (const void *memory, size_t size, cl_mem_migration_flags flags), (memory, size, flags)) \
    GS_CL_HOST_PIPE(X, EnqueueReadHostPipeINTEL, void *) \
    GS_CL_HOST_PIPE(X, EnqueueWriteHostPipeINTEL, const void *) \
    X(EnqueueSVMMemcpyRectPOCL, blocks, gs_cl_volume(region), \
      (cl_bool blocks, void *to, const void *from, const size_t *to_origin, \
       const size_t *from_origin, const size_t *region, size_t to_row, size_t to_slice, \
       size_t from_row, size_t from_slice), \
      (blocks, to, from, to_origin, from_origin, region, to_row, to_slice, from_row, from_slice))
// clang-format on

#define GS_CL_EXTENSION_TRANSFERS(X) GS_CL_DISPATCHED_TRANSFERS(X) GS_CL_UNDISPATCHED_TRANSFERS(X)

#endif
