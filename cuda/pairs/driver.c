#include "cuda/pairs/driver.h"

#include "base/log.h"
#include "base/os/library.h"
#include "base/os/thread.h"

enum state {
    UNTRIED,
    LOADED,
    ABSENT,
};

struct gs_cuda_driver gs_cuda_driver;

static _Atomic(enum state) state;

static bool find_calls(struct gs_library *library, struct gs_cuda_driver *driver)
{
    bool is_whole = true;
#define FIND(member, symbol, parameters) \
    is_whole &= (*(void **)&driver->member = gs_library_symbol(library, symbol)) != NULL;
    GS_CUDA_DRIVER_CALLS(FIND)
#undef FIND
    *(void **)&driver->get_function_name = gs_library_symbol(library, "cuFuncGetName");
    *(void **)&driver->get_kernel_name = gs_library_symbol(library, "cuKernelGetName");
    void *newer = gs_library_symbol(library, "cuEventElapsedTime_v2");
    if (newer)
        *(void **)&driver->get_elapsed_ms = newer;
    return is_whole;
}

/* No lock is held across the dynamic loader's: a library's constructor may launch a kernel. */
static void load(void)
{
    static struct gs_mutex lock = GS_MUTEX_INIT;
    struct gs_cuda_driver driver;
    struct gs_library *library = gs_library_open("libcuda.so.1", 0);
    bool is_loaded = library && find_calls(library, &driver);
    if (library && !is_loaded)
        GS_WARN_ONCE("this driver is older than CUDA 12; CUDA is not traced");
    gs_library_take_error();

    gs_mutex_lock(&lock);
    if (state == UNTRIED) {
        if (is_loaded)
            gs_cuda_driver = driver;
        state = is_loaded ? LOADED : ABSENT;
    }
    gs_mutex_unlock(&lock);
}

bool gs_cuda_driver_load(void)
{
    if (state == UNTRIED)
        load();
    return state == LOADED;
}

CUresult gs_cuda_elapsed_ns(CUevent from, CUevent to, int64_t *elapsed_ns)
{
    float ms = 0;
    CUresult status = gs_cuda_driver.get_elapsed_ms(&ms, from, to);
    *elapsed_ns = (int64_t)((double)ms * (double)GS_NS_PER_MS + (ms < 0 ? -0.5 : 0.5));
    return status;
}

bool gs_cuda_is_primary_active(CUdevice device)
{
    unsigned flags;
    int is_active = 0;
    return gs_cuda_driver.get_primary_state(device, &flags, &is_active) == CUDA_SUCCESS &&
           is_active;
}

const char *gs_cuda_error_name(CUresult error)
{
    const char *name = NULL;
    gs_cuda_driver.get_error_name(error, &name);
    return name ? name : "an unknown error";
}
