#include "cuda/cupti/call_list.h"

#include <cupti.h>

#include "base/array.h"

/* Names lack their "cu", since cuda.h has macros that add a version to the whole ones. */
#define ROW(kind, call, suffix, is_per_thread, stream_at) \
    [CUPTI_DRIVER_TRACE_CBID_cu##call##                   \
        suffix] = {"cu" #call, GS_CUPTI_CALL_##kind, is_per_thread, stream_at}
#define PLAIN(kind, call, suffix) ROW(kind, call, suffix, false, 0)
#define ON_STREAM(kind, call, suffix)                                             \
    ROW(kind, call, suffix, false, offsetof(cu##call##suffix##_params, hStream)), \
        ROW(kind, call, suffix##_ptsz, true, offsetof(cu##call##suffix##_ptsz_params, hStream))
#define ON_DEFAULT_STREAM(kind, call, suffix) \
    PLAIN(kind, call, suffix), ROW(kind, call, suffix##_ptds, true, 0)
#define TWINS(kind, call, suffix) PLAIN(kind, call, suffix), ROW(kind, call, suffix##_ptsz, true, 0)
#define COPIES(call, suffix) \
    ON_DEFAULT_STREAM(BLOCKING_COPY, call, suffix), ON_STREAM(COPY, call##Async, suffix)
#define MEMSETS(call) ON_DEFAULT_STREAM(COPY, call, _v2), ON_STREAM(COPY, call##Async, )

const struct gs_cupti_call gs_cupti_calls[] = {
    ON_STREAM(LAUNCH, LaunchKernel, ),
    ON_STREAM(LAUNCH, LaunchCooperativeKernel, ),
    TWINS(LAUNCH_EX, LaunchKernelEx, ),
    PLAIN(LAUNCH, Launch, ),
    PLAIN(LAUNCH, LaunchGrid, ),
    ROW(LAUNCH, LaunchGridAsync, , false, offsetof(cuLaunchGridAsync_params, hStream)),
    PLAIN(GRAPH, LaunchCooperativeKernelMultiDevice, ),
    ON_STREAM(GRAPH, GraphLaunch, ),
    COPIES(Memcpy, ),
    COPIES(MemcpyPeer, ),
    COPIES(Memcpy3DPeer, ),
    COPIES(MemcpyHtoD, _v2),
    COPIES(MemcpyDtoH, _v2),
    COPIES(MemcpyDtoD, _v2),
    COPIES(MemcpyHtoA, _v2),
    COPIES(MemcpyAtoH, _v2),
    COPIES(Memcpy2D, _v2),
    COPIES(Memcpy3D, _v2),
    ON_DEFAULT_STREAM(BLOCKING_COPY, Memcpy2DUnaligned, _v2),
    ON_DEFAULT_STREAM(BLOCKING_COPY, MemcpyAtoA, _v2),
    ON_DEFAULT_STREAM(BLOCKING_COPY, MemcpyAtoD, _v2),
    ON_DEFAULT_STREAM(BLOCKING_COPY, MemcpyDtoA, _v2),
    MEMSETS(MemsetD8),
    MEMSETS(MemsetD16),
    MEMSETS(MemsetD32),
    MEMSETS(MemsetD2D8),
    MEMSETS(MemsetD2D16),
    MEMSETS(MemsetD2D32),
    TWINS(UNRECORDED, MemPrefetchAsync, ),
    TWINS(WAIT, StreamSynchronize, ),
    PLAIN(WAIT, EventSynchronize, ),
    PLAIN(DEVICE_WAIT, CtxSynchronize, ),
    TWINS(QUERY, StreamQuery, ),
    PLAIN(QUERY, EventQuery, ),
    PLAIN(PROFILER_START, ProfilerStart, ),
    PLAIN(PROFILER_STOP, ProfilerStop, ),
    PLAIN(CONTEXT_END, CtxDestroy, _v2),
    PLAIN(CONTEXT_END, DevicePrimaryCtxRelease, ),
    PLAIN(CONTEXT_END, DevicePrimaryCtxRelease, _v2),
    PLAIN(CONTEXT_END, DevicePrimaryCtxReset, ),
    PLAIN(CONTEXT_END, DevicePrimaryCtxReset, _v2),
    PLAIN(LOAD, ModuleLoad, ),
    PLAIN(LOAD, ModuleLoadData, ),
    PLAIN(LOAD, ModuleLoadDataEx, ),
    PLAIN(LOAD, ModuleLoadFatBinary, ),
    PLAIN(LOAD, LibraryLoadData, ),
    PLAIN(LOAD, LibraryLoadFromFile, ),
#if CUDA_VERSION >= 12020
    TWINS(UNRECORDED, MemPrefetchAsync, _v2),
#endif
#if CUDA_VERSION >= 12080
    ON_STREAM(COPY, MemcpyBatchAsync, ),
    ON_STREAM(COPY, Memcpy3DBatchAsync, ),
    TWINS(UNRECORDED, MemBatchDecompressAsync, ),
#endif
#if CUDA_VERSION >= 13000
    PLAIN(DEVICE_WAIT, CtxSynchronize, _v2),
    ON_STREAM(COPY, MemcpyBatchAsync, _v2),
    ON_STREAM(COPY, Memcpy3DBatchAsync, _v2),
    TWINS(UNRECORDED, MemPrefetchBatchAsync, ),
    TWINS(UNRECORDED, MemDiscardAndPrefetchBatchAsync, ),
#endif
#if CUDA_VERSION >= 13020
    ON_STREAM(COPY, MemcpyWithAttributesAsync, ),
    ON_STREAM(COPY, Memcpy3DWithAttributesAsync, ),
#endif
};
const size_t gs_cupti_call_count = GS_COUNT_OF(gs_cupti_calls);
