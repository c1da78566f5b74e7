#include "cuda/common/driver.h"

#include "base/log.h"
#include "base/os/library.h"
#include "base/os/thread.h"

struct gs_cuda_driver gs_cuda_driver;

static atomic_bool is_loaded;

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
enum gs_cuda_driver_status gs_cuda_driver_open(void)
{
    static struct gs_mutex lock = GS_MUTEX_INIT;
    struct gs_cuda_driver driver;
    struct gs_library *library = gs_library_open("libcuda.so.1", 0);
    bool is_whole = library && find_calls(library, &driver);
    gs_library_take_error();
    if (!is_whole)
        return library ? GS_CUDA_DRIVER_TOO_OLD : GS_CUDA_DRIVER_ABSENT;
    GS_LOCK_GUARD(&lock);
    if (!is_loaded)
        gs_cuda_driver = driver;
    is_loaded = true;
    return GS_CUDA_DRIVER_LOADED;
}

bool gs_cuda_driver_load(void)
{
    static atomic_bool has_tried;
    if (!has_tried) {
        if (gs_cuda_driver_open() == GS_CUDA_DRIVER_TOO_OLD)
            GS_WARN_ONCE("this driver is older than CUDA 12; CUDA is not traced");
        has_tried = true;
    }
    return is_loaded;
}

const char *gs_cuda_error_name(CUresult error)
{
    const char *name = NULL;
    gs_cuda_driver.get_error_name(error, &name);
    return name ? name : "an unknown error";
}
