#include "tests/opencl/runs.h"

static void four_threads_on_their_own_queues_and_a_shared_one(void **state)
{
    struct gs_cl_runs runs = gs_cl_trace_every_way(GS_CL_SCENARIO("four_threads"));
    GS_ARRAY_FOR_EACH (run, &runs) {
        assert_string_equal(run->result.out, "total 101000\n");
        assert_string_equal(gs_cl_tally(run->trace), "hundred 1000, one 1000, copies 1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(four_threads_on_their_own_queues_and_a_shared_one),
    };
    return GS_RUN_TESTS(tests);
}
