/* Reads, writes, copies, fills, maps and migrations. */
#include "opencl/enqueue/enqueue.h"

static uint64_t image_bytes(cl_mem image, const size_t region[3])
{
    size_t element_size;
    if (gs_cl_next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_size, &element_size,
                                  NULL) != CL_SUCCESS)
        return GS_NONE;
    return element_size * gs_cl_volume(region);
}

#define TRANSFER(name, ...) GS_CL_DEFINE_TRANSFER(name, gs_cl_next.cl##name, __VA_ARGS__)

// clang-format off
#define HOST_BUFFER(name, host_type) \
    TRANSFER(name, blocks, size, \
             (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, host_type host), \
             (buffer, blocks, offset, size, host))
#define HOST_RECT(name, host_type) \
    TRANSFER(name, blocks, gs_cl_volume(region), \
             (cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin, \
              const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, \
              host_type host), \
             (buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host))
#define HOST_IMAGE(name, host_type) \
    TRANSFER(name, blocks, image_bytes(image, region), \
             (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, \
              size_t row, size_t slice, host_type host), \
             (image, blocks, origin, region, row, slice, host))

HOST_BUFFER(EnqueueReadBuffer, void *)
HOST_BUFFER(EnqueueWriteBuffer, const void *)
HOST_RECT(EnqueueReadBufferRect, void *)
HOST_RECT(EnqueueWriteBufferRect, const void *)
HOST_IMAGE(EnqueueReadImage, void *)
HOST_IMAGE(EnqueueWriteImage, const void *)
TRANSFER(EnqueueCopyBuffer, CL_FALSE, size,
         (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size),
         (from, to, from_offset, to_offset, size))
TRANSFER(EnqueueCopyBufferRect, CL_FALSE, gs_cl_volume(region),
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region, size_t from_row, size_t from_slice, size_t to_row, size_t to_slice),
         (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice))
TRANSFER(EnqueueFillBuffer, CL_FALSE, size,
         (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size),
         (buffer, pattern, pattern_size, offset, size))
TRANSFER(EnqueueCopyImage, CL_FALSE, image_bytes(from, region),
         (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin,
          const size_t *region),
         (from, to, from_origin, to_origin, region))
TRANSFER(EnqueueFillImage, CL_FALSE, image_bytes(image, region),
         (cl_mem image, const void *colour, const size_t *origin, const size_t *region),
         (image, colour, origin, region))
TRANSFER(EnqueueCopyImageToBuffer, CL_FALSE, image_bytes(image, region),
         (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region, size_t offset),
         (image, buffer, origin, region, offset))
TRANSFER(EnqueueCopyBufferToImage, CL_FALSE, image_bytes(image, region),
         (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin, const size_t *region),
         (buffer, image, offset, origin, region))
TRANSFER(EnqueueUnmapMemObject, CL_FALSE, GS_NONE, (cl_mem object, void *mapped), (object, mapped))
TRANSFER(EnqueueMigrateMemObjects, CL_FALSE, GS_NONE,
         (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags),
         (count, objects, flags))
TRANSFER(EnqueueSVMMemcpy, blocks, size,
         (cl_bool blocks, void *to, const void *from, size_t size), (blocks, to, from, size))
TRANSFER(EnqueueSVMMemFill, CL_FALSE, size,
         (void *to, const void *pattern, size_t pattern_size, size_t size),
         (to, pattern, pattern_size, size))
TRANSFER(EnqueueSVMMap, blocks, size,
         (cl_bool blocks, cl_map_flags flags, void *memory, size_t size),
         (blocks, flags, memory, size))
TRANSFER(EnqueueSVMUnmap, CL_FALSE, GS_NONE, (void *memory), (memory))
TRANSFER(EnqueueSVMMigrateMem, CL_FALSE, GS_NONE,
         (cl_uint count, const void **memory, const size_t *sizes, cl_mem_migration_flags flags),
         (count, memory, sizes, flags))
// clang-format on

/* A map returns a pointer, and its status where the program may not have asked for it. */
#define DEFINE_MAP(name, size, parameters, arguments)                                              \
    void *CL_API_CALL gs_cl_hook_##name(cl_command_queue queue, cl_mem object, cl_bool blocks,     \
                                        cl_map_flags flags, GS_CL_UNWRAP parameters,               \
                                        GS_CL_WAIT_LIST, cl_int *status_out)                       \
    {                                                                                              \
        struct gs_cl_enqueue enqueue;                                                              \
        cl_int status = CL_SUCCESS;                                                                \
        event =                                                                                    \
            gs_cl_enqueue_begin(&enqueue, queue, "cl" #name, GS_CATEGORY_GPU_COPY, blocks, event); \
        void *mapped = gs_cl_next.cl##name(queue, object, blocks, flags, GS_CL_UNWRAP arguments,   \
                                           wait_count, wait_list, event, &status);                 \
        if (status_out)                                                                            \
            *status_out = status;                                                                  \
        if (gs_cl_enqueue_is_recorded(&enqueue, status)) {                                         \
            enqueue.command.bytes = (size);                                                        \
            gs_cl_enqueue_record(&enqueue);                                                        \
        }                                                                                          \
        return mapped;                                                                             \
    }

// clang-format off
DEFINE_MAP(EnqueueMapBuffer, size, (size_t offset, size_t size), (offset, size))
DEFINE_MAP(EnqueueMapImage, image_bytes(object, region),
           (const size_t *origin, const size_t *region, size_t *row, size_t *slice),
           (origin, region, row, slice))
// clang-format on
