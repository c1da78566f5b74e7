/* Another OpenCL layer, above our hooks and below them. It launches each kernel twice, so the trace
 * shows the order; and it counts the events that only we ask for, so it does too. */
#include "base/os/system.h"
#include "tests/lifetime/ways.h"

#define OURS GS_OPENCL_LAYER_FILE
#define OTHER GS_TEST_LIB_DIR "/libother_opencl_layer.so"

#define ABOVE "one 24, copies 0", "other layer: 12 launches, 0 with events, 3 waits\n"
#define BELOW "one 12, copies 0", "other layer: 12 launches, 12 with events, 3 waits\n"

/* The last in OPENCL_LAYERS is nearest to the program. */
static const struct stacking {
    const char *name;
    enum gs_opencl_way way;
    const char *layers;
    const char *tally;
    const char *others_account;
} stackings[] = {
    {"above_the_layer", GS_OPENCL_LAYER, OURS ":" OTHER, ABOVE},
    {"below_the_layer", GS_OPENCL_LAYER, OTHER ":" OURS, BELOW},
    {"below_the_shim", GS_OPENCL_SHIM, OTHER, BELOW},
    {"between_the_shim_and_the_layer", GS_OPENCL_SHIM, OURS ":" OTHER, ABOVE},
    {"between_two_mentions_of_the_layer", GS_OPENCL_LAYER, OURS ":" OTHER ":" OURS, ABOVE},
};

static void each_sees_its_share(void **state)
{
    const struct stacking *stacking = *state;
    struct gs_command command = {
        GS_LIST(GS_LOAD, "once", "opencl"),
        GS_LIST(GS_CL_SIMULATED_DRIVER, gs_test_format("OPENCL_LAYERS=%s", stacking->layers)),
        .opencl = stacking->way};
    struct gs_traced_run run = gs_cl_trace_one(command);
    command.env = GS_LIST(GS_CL_SIMULATED_DRIVER, "OPENCL_LAYERS=" OTHER);
    command.opencl = GS_OPENCL_PLAIN;
    assert_string_equal(run.result.out, gs_process_wait_ok(gs_process_start(&command)).out);
    assert_string_equal(gs_cl_tally(run.trace), stacking->tally);
    assert_string_equal(run.result.err, stacking->others_account);
}

int main(void)
{
    struct CMUnitTest tests[GS_COUNT_OF(stackings)];
    for (size_t i = 0; i < GS_COUNT_OF(stackings); i++)
        tests[i] = GS_ROW_TEST(stackings[i].name, each_sees_its_share, &stackings[i]);
    return GS_RUN_TESTS(tests);
}
