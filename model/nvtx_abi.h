/* The little of NVTX 3's binary interface that gpuspan needs, as a tool (nvtx/) and as a client
 * (writer/forward/), so that neither needs the CUDA Toolkit. tests/nvtx compares it with NVIDIA's
 * headers.
 *
 * Each binary that uses NVTX has tables of function pointers of its own. At its first call it loads
 * the tool, whose InitializeInjectionNvtx2 fills in those that it wants. */
#ifndef GPUSPAN_MODEL_NVTX_ABI_H
#define GPUSPAN_MODEL_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

#define GS_NVTX_VERSION 3
#define GS_NVTX_TOOL_VARIABLE "NVTX_INJECTION64_PATH"
#define GS_NVTX_OWN_LIBRARY "libgpuspan_nvtx.so"
/* What we send under this domain, we don't receive. */
#define GS_NVTX_OWN_DOMAIN "gpuspan"

enum gs_nvtx_export {
    GS_NVTX_EXPORT_CALLBACKS = 1,
    GS_NVTX_EXPORT_VERSION = 3,
};

enum gs_nvtx_module {
    GS_NVTX_CORE = 1,
    GS_NVTX_CUDA,
    GS_NVTX_OPENCL,
    GS_NVTX_CUDART,
    GS_NVTX_CORE2,
    GS_NVTX_SYNC,
    GS_NVTX_MODULE_COUNT,
};

enum gs_nvtx_core_slot {
    GS_NVTX_MARK_EX = 1,
    GS_NVTX_MARK_A,
    GS_NVTX_MARK_W,
    GS_NVTX_START_EX,
    GS_NVTX_START_A,
    GS_NVTX_START_W,
    GS_NVTX_END,
    GS_NVTX_PUSH_EX,
    GS_NVTX_PUSH_A,
    GS_NVTX_PUSH_W,
    GS_NVTX_POP,
    GS_NVTX_NAME_CATEGORY_A,
    GS_NVTX_NAME_CATEGORY_W,
    GS_NVTX_NAME_THREAD_A,
    GS_NVTX_NAME_THREAD_W,
};

enum gs_nvtx_core2_slot {
    GS_NVTX_DOMAIN_MARK = 1,
    GS_NVTX_DOMAIN_START,
    GS_NVTX_DOMAIN_END,
    GS_NVTX_DOMAIN_PUSH,
    GS_NVTX_DOMAIN_POP,
    GS_NVTX_DOMAIN_NAME_CATEGORY_A = 8,
    GS_NVTX_DOMAIN_NAME_CATEGORY_W,
    GS_NVTX_DOMAIN_REGISTER_A,
    GS_NVTX_DOMAIN_REGISTER_W,
    GS_NVTX_DOMAIN_CREATE_A,
    GS_NVTX_DOMAIN_CREATE_W,
};

/* Slots count from 1, and the sizes include slot 0. */
#define GS_NVTX_MAX_SLOTS 16
static const unsigned gs_nvtx_slot_counts[GS_NVTX_MODULE_COUNT] = {
    [GS_NVTX_CORE] = 16,  [GS_NVTX_CUDA] = 9,   [GS_NVTX_OPENCL] = 15,
    [GS_NVTX_CUDART] = 7, [GS_NVTX_CORE2] = 16, [GS_NVTX_SYNC] = 7,
};

enum gs_nvtx_message_type {
    GS_NVTX_MESSAGE_ASCII = 1,
    GS_NVTX_MESSAGE_WIDE,
    GS_NVTX_MESSAGE_REGISTERED,
};

enum gs_nvtx_payload_type {
    GS_NVTX_PAYLOAD_UINT64 = 1,
    GS_NVTX_PAYLOAD_INT64,
    GS_NVTX_PAYLOAD_DOUBLE,
    GS_NVTX_PAYLOAD_UINT32,
    GS_NVTX_PAYLOAD_INT32,
    GS_NVTX_PAYLOAD_FLOAT,
};

#define GS_NVTX_COLOR_ARGB 1

struct gs_nvtx_attributes {
    uint16_t version;
    uint16_t size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type;
    int32_t reserved;
    union {
        uint64_t as_uint64;
        int64_t as_int64;
        double as_double;
        uint32_t as_uint32;
        int32_t as_int32;
        float as_float;
    } payload;
    int32_t message_type;
    const void *message;
};

/* Cast to the slot's real type before a call. */
typedef void (*gs_nvtx_function)(void);

struct gs_nvtx_callbacks {
    size_t size;
    /* Gives the address of each slot. 0 for an unknown module. */
    int (*get_module)(enum gs_nvtx_module module, gs_nvtx_function ***slots, unsigned *count);
};

struct gs_nvtx_version {
    size_t size;
    uint32_t version;
    uint32_t reserved;
    void (*set_tool_version)(uint32_t version);
};

typedef const void *gs_nvtx_get_export(uint32_t export_id);
/* 0 if the tool does not listen. */
typedef int gs_nvtx_initialize(gs_nvtx_get_export *get_export);

#endif
