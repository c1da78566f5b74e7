/* Eight threads at once, received and forwarded. */
#include "tests/nvtx/listing.h"

static void eight_threads_lose_no_range(void **state)
{
    const size_t rounds = (size_t)8 * 500;
    GS_RUN_OK(.argv = RUN_ARGV(PROGRAM, "threads"));
    const char *zones = gs_list_zones(TRACE);
    assert_int_equal(gs_count_lines(zones, "begin outer"), rounds);
    assert_int_equal(gs_count_lines(zones, "end\n"), rounds);
    assert_int_equal(gs_count_lines(zones, "begin* inner"), rounds);
    assert_int_equal(gs_count_lines(zones, "end*\n"), rounds);
    assert_int_equal(gs_count_lines(zones, "mark tick"), rounds);
    assert_int_equal(gs_count_lines(zones, "start relay"), rounds + 1);
    assert_int_equal(gs_count_lines(zones, "stop relay"), rounds + 1);
    gs_assert_report_whole(GS_REPORT(TRACE));
}

static void eight_threads_forward_every_zone(void **state)
{
    const char *out =
        GS_RUN_OK(.argv = GS_LIST(ZONES_PROGRAM, "threads"), .env = GS_LIST(INJECTION "=" TOOL))
            .out;
    for (const char *const *call = GS_LIST("nvtx push", "nvtx pop", "nvtx start", "nvtx end");
         *call; call++)
        assert_int_equal(gs_count_lines(out, *call), 8 * 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(eight_threads_lose_no_range),
        GS_TEST(eight_threads_forward_every_zone),
    };
    return GS_RUN_TESTS(tests);
}
