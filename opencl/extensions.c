#include "opencl/extensions.h"

#include <string.h>

#include "base/hash.h"
#include "opencl/code/program.h"
#include "opencl/enqueue/forced_profiling.h"
#include "opencl/handles.h"
#include "opencl/unrecorded.h"
#include "writer/front_end/front_end.h"

#define EXTENSION_ROW(result, name, parameters) {"cl" #name, (gs_cl_function)gs_cl_hook_##name},
#define TRANSFER_ROW(name, ...) EXTENSION_ROW(cl_int, name, ())
#define NAME_ROW(name) "cl" #name,

static const struct {
    const char *name;
    gs_cl_function hook;
} extensions[GS_CL_EXTENSION_COUNT] = {GS_CL_EXTENSIONS(EXTENSION_ROW)
                                           GS_CL_EXTENSION_TRANSFERS(TRANSFER_ROW)};

/* Mostly one platform has a function, and then a call need not find out whose it is. */
static struct {
    _Atomic(void *) first;
    atomic_bool has_others;
} found[GS_CL_EXTENSION_COUNT];

/* By the hash of its name. */
GS_STATIC_MAP(unknown_commands, 4);

/* Without its signature, we can't even count its calls. */
static void note_if_unknown_command(const char *name)
{
    static const char *const known[] = {GS_CL_UNRECORDED(NAME_ROW) GS_CL_HOOKS(NAME_ROW)};
    if (strncmp(name, "clEnqueue", strlen("clEnqueue")) != 0)
        return;
    for (size_t i = 0; i < GS_COUNT_OF(known); i++)
        if (strcmp(known[i], name) == 0)
            return;
    uint64_t hash = gs_hash(name, strlen(name));
    if (gs_map_get(&unknown_commands, hash))
        return;
    GS_KEEP_ERRNO;
    gs_cl_put(&unknown_commands, hash, &unknown_commands);
    gs_notice(gs_session_trace(),
              "the program looked up %s, which gpuspan does not know: any calls of it are missing "
              "from the trace",
              name);
}

static void *hook_for(const char *name, void *address)
{
    if (!address || !gs_session_trace())
        return address;
    for (size_t i = 0; i < GS_CL_EXTENSION_COUNT; i++) {
        if (strcmp(extensions[i].name, name) != 0)
            continue;
        void *hook;
        memcpy(&hook, &extensions[i].hook, sizeof hook);
        void *first = NULL;
        /* A loader may answer one query by way of the other. */
        if (address != hook && !atomic_compare_exchange_strong(&found[i].first, &first, address) &&
            first != address)
            found[i].has_others = true;
        return hook;
    }
    note_if_unknown_command(name);
    return address;
}

void *CL_API_CALL gs_cl_hook_GetExtensionFunctionAddress(const char *name)
{
    return hook_for(name, gs_cl_next.clGetExtensionFunctionAddress(name));
}

void *CL_API_CALL gs_cl_hook_GetExtensionFunctionAddressForPlatform(cl_platform_id platform,
                                                                    const char *name)
{
    return hook_for(name, gs_cl_next.clGetExtensionFunctionAddressForPlatform(platform, name));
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

gs_cl_function gs_cl_find_extension(enum gs_cl_extension extension, struct gs_cl_owner owner)
{
    cl_platform_id platform =
        found[extension].has_others && gs_cl_next.clGetExtensionFunctionAddressForPlatform
            ? gs_cl_platform_of(owner)
            : NULL;
    void *address = platform ? gs_cl_next.clGetExtensionFunctionAddressForPlatform(
                                   platform, extensions[extension].name)
                             : NULL;
    if (!address)
        address = found[extension].first;
    gs_cl_function function;
    memcpy(&function, &address, sizeof function);
    return function;
}

cl_command_queue CL_API_CALL gs_cl_hook_CreateCommandQueueWithPropertiesKHR(
    cl_context context, cl_device_id device, const cl_queue_properties *properties,
    cl_int *status_out)
{
    return gs_cl_create_queue_with(
        GS_CL_EXTENSION(CreateCommandQueueWithPropertiesKHR, .context = context), context, device,
        properties, status_out);
}

cl_program CL_API_CALL gs_cl_hook_CreateProgramWithILKHR(cl_context context, const void *il,
                                                         size_t size, cl_int *status_out)
{
    return gs_cl_note_il(
        GS_CL_EXTENSION(CreateProgramWithILKHR, .context = context)(context, il, size, status_out),
        il, size);
}

#define TRANSFER(name, ...) \
    GS_CL_DEFINE_TRANSFER(name, GS_CL_EXTENSION(name, .queue = queue), __VA_ARGS__)
GS_CL_UNDISPATCHED_TRANSFERS(TRANSFER)

/* Only some loaders export each of these. */
#define DISPATCHED_TRANSFER(name, ...)                                                           \
    GS_CL_DEFINE_TRANSFER(                                                                       \
        name, gs_cl_next.cl##name ? gs_cl_next.cl##name : GS_CL_EXTENSION(name, .queue = queue), \
        __VA_ARGS__)
GS_CL_DISPATCHED_TRANSFERS(DISPATCHED_TRANSFER)
