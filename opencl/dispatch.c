#include "opencl/dispatch.h"

#include "base/text.h"

#define NAME(name, ...) "cl" #name,

static const char *const extension_names[] = {GS_CL_EXTENSIONS(NAME)
                                                  GS_CL_EXTENSION_TRANSFERS(NAME)};

/* Mostly one platform has a function, and then a call need not find out whose it is. */
static struct {
    _Atomic(void *) first;
    atomic_bool has_others;
} found[GS_CL_EXTENSION_COUNT];

cl_icd_dispatch gs_cl_next;

GS_LOCK_RESET_BY_FORK(maps_lock);

bool gs_cl_put(struct gs_map *map, uint64_t key, const void *value)
{
    GS_KEEP_ERRNO;
    GS_LOCK_GUARD(&maps_lock);
    return gs_map_set(map, key, value);
}

cl_int gs_cl_answer(const void *answer, size_t answer_size, size_t size, void *value,
                    size_t *size_out)
{
    if (value && size < answer_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, answer_size);
    if (size_out)
        *size_out = answer_size;
    return CL_SUCCESS;
}

enum gs_cl_extension gs_cl_extension_named(const char *name)
{
    return gs_text_index(name, extension_names, GS_CL_EXTENSION_COUNT);
}

void gs_cl_add_extension(enum gs_cl_extension extension, void *address)
{
    void *first = NULL;
    if (!atomic_compare_exchange_strong(&found[extension].first, &first, address) &&
        first != address)
        found[extension].has_others = true;
}

static cl_device_id first_device_of(cl_context context)
{
    GS_KEEP_ERRNO;
    size_t size = 0;
    gs_cl_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    cl_device_id *devices = calloc(1, size + sizeof(cl_device_id));
    if (!devices)
        return NULL;
    gs_cl_next.clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL);
    cl_device_id first = devices[0];
    free(devices);
    return first;
}

cl_platform_id gs_cl_platform_of(struct gs_cl_owner owner)
{
    cl_device_id device = owner.context ? first_device_of(owner.context) : NULL;
    if (owner.queue)
        gs_cl_next.clGetCommandQueueInfo(owner.queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                         &device, NULL);
    if (device)
        gs_cl_next.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                   &owner.platform, NULL);
    return owner.platform;
}

void *gs_cl_find_extension(enum gs_cl_extension extension, struct gs_cl_owner owner)
{
    __auto_type look_up = gs_cl_next.clGetExtensionFunctionAddressForPlatform;
    cl_platform_id platform =
        found[extension].has_others && look_up ? gs_cl_platform_of(owner) : NULL;
    void *address = platform ? look_up(platform, extension_names[extension]) : NULL;
    return address ? address : found[extension].first;
}
