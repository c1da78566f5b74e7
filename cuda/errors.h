/* The errors after which a context runs no more work. The runtime numbers them alike. */
#ifndef GPUSPAN_CUDA_ERRORS_H
#define GPUSPAN_CUDA_ERRORS_H

#include <stdbool.h>

/* By number, since older headers lack some that a newer driver gives. */
static inline bool gs_cuda_is_fatal(int status)
{
    switch (status) {
    case 214: /* ECC_UNCORRECTABLE */
    case 220: /* NVLINK_UNCORRECTABLE */
    case 226: /* CONTAINED */
    case 700: /* ILLEGAL_ADDRESS */
    case 702: /* LAUNCH_TIMEOUT */
    case 710: /* ASSERT */
    case 714: /* HARDWARE_STACK_ERROR */
    case 715: /* ILLEGAL_INSTRUCTION */
    case 716: /* MISALIGNED_ADDRESS */
    case 717: /* INVALID_ADDRESS_SPACE */
    case 718: /* INVALID_PC */
    case 719: /* LAUNCH_FAILED */
    case 721: /* TENSOR_MEMORY_LEAK */
    case 810: /* MPS_CLIENT_TERMINATED */
    case 911: /* EXTERNAL_DEVICE */
        return true;
    default:
        return false;
    }
}

#endif
