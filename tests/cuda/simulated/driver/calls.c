/* What every call goes through; the driver's start and end. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cuda/simulated/driver/driver.h"

_Thread_local struct gs_sim_thread gs_sim_thread;
_Atomic(const struct gs_sim_tool *) gs_sim_tool;
struct gs_sim_settings gs_sim_settings = {.truth_file = -1};
struct gs_sim_counts gs_sim_counts;
pthread_mutex_t gs_sim_work_lock = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t gs_sim_setup_lock = PTHREAD_MUTEX_INITIALIZER;

static _Atomic CUresult driver_status = CUDA_ERROR_NOT_INITIALIZED;
static bool is_forked;
static _Thread_local bool is_injecting;

static struct {
    pthread_mutex_t lock;
    char function[64];
    int error;
    uint64_t skipped;
    _Atomic uint64_t count;
} planned = {.lock = PTHREAD_MUTEX_INITIALIZER};

void gs_sim_misuse(const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const char *function = gs_sim_thread.function;
    fprintf(stderr, GS_SIM_MISUSE "%s%s%s\n", text, function ? ", in " : "",
            function ? function : "");
    abort();
}

int64_t gs_sim_setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : 0;
}

void *gs_sim_allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        gs_sim_misuse("no memory for %zu bytes", size);
    return memory;
}

void gs_sim_count(uint64_t *counter)
{
    pthread_mutex_lock(&gs_sim_work_lock);
    ++*counter;
    pthread_mutex_unlock(&gs_sim_work_lock);
}

struct gs_sim_counts gs_sim_counts_so_far(void)
{
    pthread_mutex_lock(&gs_sim_work_lock);
    struct gs_sim_counts counts = gs_sim_counts;
    pthread_mutex_unlock(&gs_sim_work_lock);
    return counts;
}

void gs_sim_fail(const char *function, int error, uint64_t skipped, uint64_t count)
{
    pthread_mutex_lock(&planned.lock);
    snprintf(planned.function, sizeof planned.function, "%.*s", (int)strcspn(function, ":"),
             function);
    planned.error = error;
    planned.skipped = skipped;
    GS_SIM_SET(planned.count, count);
    pthread_mutex_unlock(&planned.lock);
}

bool gs_sim_is_forked(void)
{
    return is_forked;
}

int gs_sim_admit(const char *function)
{
    if (is_forked)
        gs_sim_misuse("%s in a forked child", function);
    if (!GS_SIM_GET(planned.count))
        return 0;

    int error = 0;
    pthread_mutex_lock(&planned.lock);
    size_t length = strcspn(function, "_");
    if (GS_SIM_GET(planned.count) && length == strlen(planned.function) &&
        strncmp(function, planned.function, length) == 0) {
        if (planned.skipped) {
            planned.skipped--;
        } else {
            planned.count--;
            error = planned.error;
        }
    }
    pthread_mutex_unlock(&planned.lock);
    return error;
}

int gs_sim_enter(struct gs_sim_call *call)
{
    static _Atomic uint32_t last_correlation;
    if (gs_sim_thread.callback)
        gs_sim_misuse("%s inside a CUPTI callback", call->name);
    if (is_injecting)
        gs_sim_misuse("%s inside InitializeInjection", call->name);
    int error = gs_sim_admit(call->name);

    call->outer_name = gs_sim_thread.function;
    gs_sim_thread.function = call->name;
    const struct gs_sim_tool *tool = GS_SIM_GET(gs_sim_tool);
    if (!call->outer_name)
        gs_sim_thread.correlation = 0;
    if (tool) {
        if (!gs_sim_thread.correlation)
            gs_sim_thread.correlation = GS_SIM_ADD(last_correlation, 1) + 1;
        tool->on_call(call, CUPTI_API_ENTER, &(int){0});
    }

    CUresult status = atomic_load_explicit(&driver_status, memory_order_acquire);
    bool needs_no_start =
        call->domain == CUPTI_CB_DOMAIN_RUNTIME_API || call->id == CUPTI_DRIVER_TRACE_CBID_cuInit;
    if (status == CUDA_ERROR_NOT_INITIALIZED && needs_no_start)
        status = CUDA_SUCCESS;
    return error ? error : (int)status;
}

int gs_sim_leave(struct gs_sim_call *call, int status)
{
    if (call->is_watched)
        GS_SIM_GET(gs_sim_tool)->on_call(call, CUPTI_API_EXIT, &status);
    gs_sim_thread.function = call->outer_name;
    return status;
}

void gs_sim_announce(CUpti_CallbackIdResource id, CUcontext context, CUstream stream, void *detail)
{
    const struct gs_sim_tool *tool = GS_SIM_GET(gs_sim_tool);
    if (tool)
        tool->on_resource(id, &(CUpti_ResourceData){context, {stream}, detail});
}

__attribute__((constructor)) static void read_settings(void)
{
    gs_sim_settings.drift_ppm = gs_sim_setting("CUDA_SIM_DRIFT_PPM");
    gs_sim_settings.launch_ns = (uint64_t)gs_sim_setting("CUDA_SIM_LAUNCH_NS");
    gs_sim_settings.event_ns = (uint64_t)gs_sim_setting("CUDA_SIM_EVENT_NS");
    gs_sim_settings.first_event_ns = (uint64_t)gs_sim_setting("CUDA_SIM_FIRST_EVENT_NS");
    gs_sim_settings.load_ns = (uint64_t)gs_sim_setting("CUDA_SIM_LOAD_NS");
    int64_t fault = gs_sim_setting("CUDA_SIM_FAULT");
    gs_sim_settings.fault = fault ? (CUresult)fault : CUDA_ERROR_LAUNCH_FAILED;

    const char *truth = getenv("CUDA_SIM_TRUTH");
    if (truth)
        gs_sim_settings.truth_file = open(truth, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

    const char *failure = getenv("CUDA_SIM_FAIL");
    char *rest = failure ? strchr(failure, ':') : NULL;
    if (rest) {
        int error = (int)strtol(rest + 1, &rest, 10);
        gs_sim_fail(failure, error, *rest ? strtoull(rest + 1, NULL, 10) : 0, UINT64_MAX);
    }
}

static void end_driver(void)
{
    atomic_store(&driver_status, CUDA_ERROR_DEINITIALIZED);
}

static void mark_forked(void)
{
    is_forked = true;
}

static void inject(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    int (*initialize)(void) = NULL;
    if (library)
        *(void **)&initialize = dlsym(library, "InitializeInjection");
    if (!initialize)
        gs_sim_misuse("CUDA_INJECTION64_PATH: %s", dlerror());
    is_injecting = true;
    initialize();
    is_injecting = false;
}

static void start_driver(void)
{
    /* Exit handlers that were registered before this find the driver gone. */
    atexit(end_driver);
    pthread_atfork(NULL, NULL, mark_forked);
    const char *injection = getenv("CUDA_INJECTION64_PATH");
    if (injection && *injection)
        inject(injection);
    atomic_store(&driver_status, CUDA_SUCCESS);
    gs_sim_announce(CUPTI_CBID_RESOURCE_CU_INIT_FINISHED, NULL, NULL, NULL);
}

static pthread_once_t started = PTHREAD_ONCE_INIT;

GS_SIM_ENTRY(cuInit, (unsigned Flags), (Flags), pthread_once(&started, start_driver))

CUresult cuDriverGetVersion(int *driverVersion)
{
    GS_SIM_TRY(gs_sim_admit(__func__));
    if (gs_sim_thread.callback)
        gs_sim_misuse("%s inside a CUPTI callback", __func__);
    int version = (int)gs_sim_setting("CUDA_SIM_DRIVER_VERSION");
    return GS_SIM_ANSWER(driverVersion, version ? version : CUDA_VERSION);
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
#define NAME(code) \
    case code:     \
        return GS_SIM_ANSWER(pStr, #code)
    switch (error) {
        NAME(CUDA_SUCCESS);
        NAME(CUDA_ERROR_INVALID_VALUE);
        NAME(CUDA_ERROR_OUT_OF_MEMORY);
        NAME(CUDA_ERROR_NOT_INITIALIZED);
        NAME(CUDA_ERROR_DEINITIALIZED);
        NAME(CUDA_ERROR_NO_DEVICE);
        NAME(CUDA_ERROR_INVALID_DEVICE);
        NAME(CUDA_ERROR_INVALID_IMAGE);
        NAME(CUDA_ERROR_INVALID_CONTEXT);
        NAME(CUDA_ERROR_FILE_NOT_FOUND);
        NAME(CUDA_ERROR_INVALID_HANDLE);
        NAME(CUDA_ERROR_ILLEGAL_STATE);
        NAME(CUDA_ERROR_NOT_FOUND);
        NAME(CUDA_ERROR_NOT_READY);
        NAME(CUDA_ERROR_CONTAINED);
        NAME(CUDA_ERROR_ILLEGAL_ADDRESS);
        NAME(CUDA_ERROR_CONTEXT_IS_DESTROYED);
        NAME(CUDA_ERROR_LAUNCH_FAILED);
        NAME(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
        NAME(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
        NAME(CUDA_ERROR_UNKNOWN);
    default:
        *pStr = NULL;
        return CUDA_ERROR_INVALID_VALUE;
    }
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    return cuGetErrorName(error, pStr);
}
