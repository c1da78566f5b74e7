/* Between the two halves of the simulated CUPTI. */
#ifndef GPUSPAN_TESTS_CUDA_SIMULATED_CUPTI_PARTS_H
#define GPUSPAN_TESTS_CUDA_SIMULATED_CUPTI_PARTS_H

#include "tests/cuda/simulated/inside.h"

#pragma GCC visibility push(hidden)

/* Begins each entry point. */
#define GS_SIM_ADMIT()                        \
    do {                                      \
        int failure = gs_sim_admit(__func__); \
        if (failure)                          \
            return (CUptiResult)failure;      \
    } while (0)

/* Runs the client's code. */
#define GS_SIM_CALL_BACK(kind, statement)                    \
    do {                                                     \
        enum gs_sim_callback outer = gs_sim_thread.callback; \
        gs_sim_thread.callback = kind;                       \
        statement;                                           \
        gs_sim_thread.callback = outer;                      \
    } while (0)

/* Begins an entry point that has a _v2 form. */
#define GS_SIM_ADMIT_V1()                                          \
    do {                                                           \
        GS_SIM_ADMIT();                                            \
        if (gs_sim_is_shared())                                    \
            return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED; \
    } while (0)

/* Defines a _v2 entry point under another name in C, since toolkits differ in its types. */
#define GS_SIM_V2(function, parameters)                       \
    __attribute__((visibility("default")))                    \
    CUptiResult sim_##function parameters __asm__(#function); \
    CUptiResult sim_##function parameters

#define GS_SIM_MAX_SUBSCRIBERS 2

/* Whether there are subscribers who allow each other. */
bool gs_sim_is_shared(void);
/* From 0. Aborts unless it is subscribed. */
size_t gs_sim_subscriber_index(CUpti_SubscriberHandle subscriber);
/* Its buffers never come back. GS_SIM_MAX_SUBSCRIBERS stands for the calls without _v2. */
void gs_sim_end_records(size_t subscriber_index);

uint32_t gs_sim_cupti_version(void);
void gs_sim_attach_to_driver(void);
void gs_sim_record_work(const struct gs_sim_work *work);
/* Tells the subscriber, who gets no callback after it. */
void gs_sim_report_fatal_error(void);

#pragma GCC visibility pop

#endif
