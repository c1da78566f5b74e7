/* Runs a scenario under the layer on the simulated driver, and compares three accounts of it: what
 * the program submitted, what the driver ran, and what the trace says. */
#ifndef GPUSPAN_TESTS_VULKAN_SIMULATED_OUTCOME_H
#define GPUSPAN_TESTS_VULKAN_SIMULATED_OUTCOME_H

#include "base/array.h"
#include "model/losses.h"
#include "reader/reader.h"
#include "tests/support/command.h"

#define GS_SCENARIOS GS_TEST_BIN_DIR "/scenarios"
#define GS_SIMULATED_DRIVER "VK_DRIVER_FILES=" GS_TEST_LIB_DIR "/simulated_driver.json"

struct gs_true_action {
    unsigned queue;
    enum gs_loss fate;
    const char *call; /* the command and its arguments */
    bool ran;
    uint64_t start_ticks, end_ticks;
    uint64_t start_ns, end_ns;
};

struct gs_traced_action {
    uint32_t track;
    enum gs_category category;
    const char *command;
    uint64_t size; /* vertices or groups_x; 0 if it has neither */
    uint64_t calls;
    uint64_t hash;
    uint64_t submit;
    uint64_t start_ns, end_ns, self_ns;
};

struct gs_in_flight {
    uint64_t submit;
    uint64_t hash;  /* 0 for a copy, and for the batch itself */
    uint64_t calls; /* 0 for the batch itself */
};

struct gs_outcome {
    struct gs_result result;
    const char *driver_log;
    GS_ARRAY(struct gs_true_action) submitted;

    enum gs_read_status status;
    GS_ARRAY(struct gs_traced_action) traced;
    GS_ARRAY(struct gs_in_flight) in_flight;
    uint64_t losses[GS_LOSS_COUNT];
    size_t notices;
    uint64_t last_device_number; /* the highest */
    const char *architecture;
    const char *clock;
    double resolution_ns;
    uint64_t clock_error_ns; /* the largest stated; GS_NONE if there was none */
};

/* Fails the test unless the program exits with 0 and the driver ran what it submitted, unchanged
 * and in order, except what was never to finish. */
struct gs_outcome *gs_outcome_of(const char *const *argv, const char *const *env);

/* The trace is complete and has exactly the actions that were to be timed, with their true lengths
 * and self times, placed within the clock error that it states. The rest are counted by reason. */
void gs_assert_exact(struct gs_outcome *outcome, double period_ns, double drift_ppm);

uint64_t gs_outcome_losses(struct gs_outcome *outcome, enum gs_loss_kind kind);

#endif
