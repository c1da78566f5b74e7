/* The parts of the OpenCL hooks that call no driver. */
#include <string.h>

#include "base/hash.h"
#include "opencl/code/first_call.h"
#include "opencl/code/program_identity.h"
#include "opencl/collect/busy_time.h"
#include "tests/support/files.h"
#include "tests/support/random.h"
#include "writer/front_end/bounded_clock.h"

static void self_time_is_what_no_earlier_span_covered(void **state)
{
    static bool is_busy[3000];
    struct gs_busy_time busy = {0};
    struct gs_random random = {11};
    for (int i = 0; i < 600; i++) {
        uint64_t start_ns = gs_random_below(&random, 2900);
        uint64_t end_ns = start_ns + gs_random_below(&random, i % 50 ? 6 : 100);
        uint64_t expected_ns = 0;
        for (uint64_t ns = start_ns; ns < end_ns; ns++) {
            expected_ns += !is_busy[ns];
            is_busy[ns] = true;
        }
        assert_int_equal(gs_busy_time_add(&busy, start_ns, end_ns), expected_ns);
    }
    GS_ARRAY_FINISH(&busy.stretches);
}

static void a_long_span_after_many_short_ones_gets_the_gaps(void **state)
{
    struct gs_busy_time busy = {0};
    for (uint64_t i = 0; i < 100000; i++)
        assert_int_equal(gs_busy_time_add(&busy, 1000 + 10 * i, 1003 + 10 * i), 3);
    assert_in_range(busy.stretches.count, 1, GS_MAX_BUSY_STRETCHES);
    assert_int_equal(gs_busy_time_add(&busy, 0, 2000000), 2000000 - 300000);
    GS_ARRAY_FINISH(&busy.stretches);
}

/* An hour of enqueues that take up to 20 us, on a clock that runs 100 ppm fast and then jumps. */
static void the_clock_follows_drift_within_its_stated_error(void **state)
{
    struct gs_bounded_clock clock = {0};
    struct gs_random random = {12};
    uint64_t error_sum_ns = 0;
    const uint64_t count = 3600000;
    for (uint64_t i = 1; i <= count; i++) {
        uint64_t host_ns = i * 1000000;
        uint64_t offset = -(UINT64_C(1) << 60) - host_ns / 10000 + (i > count / 2 ? 5000000000 : 0);
        gs_bounded_clock_sample(&clock, host_ns, offset - gs_random_below(&random, 10000),
                                offset + gs_random_below(&random, 10000));
        uint64_t error_ns = (uint64_t)llabs((int64_t)(clock.offset - offset));
        if (error_ns > gs_bounded_clock_error_ns(&clock, clock.offset, host_ns))
            gs_test_fail("sample %d is %d ns off", (int)i, (int)error_ns);
        error_sum_ns += error_ns;
    }
    assert_in_range(error_sum_ns / count, 0, 3000);
}

static uint64_t hash_of_kernel(const struct gs_cl_program *program)
{
    return gs_cl_kernel_identity(gs_cl_program_built(program, "-DN=4", NULL, 0), "blur")
        ->shader.hash;
}

static void the_hash_is_over_the_documented_bytes(void **state)
{
    uint64_t recipe = gs_hash(&(uint64_t){gs_hash("-DN=4", 5)}, 8);
    uint64_t hash = gs_hash((uint64_t[]){0x0123456789abcdef, recipe, gs_hash("blur", 4)}, 24);
    assert_int_equal(hash_of_kernel(gs_cl_program_of_code(GS_CL_SOURCE, 0x0123456789abcdef)), hash);

    char text[GS_HASH_TEXT_SIZE];
    const char *manual = gs_file_read(GS_SOURCE_DIR "/docs/opencl.md", NULL);
    gs_assert_contains(manual, gs_hash_format(recipe, text));
    gs_assert_contains(manual, gs_hash_format(hash, text));
}

static const struct gs_cl_program *with(const struct gs_cl_program *program, uint32_t id,
                                        uint32_t value)
{
    return gs_cl_program_with_constant(program, id, &value, sizeof value);
}

static void constants_count_by_id_and_last_value(void **state)
{
    const struct gs_cl_program *il = gs_cl_program_of_code(GS_CL_IL, 1);
    uint64_t hash = hash_of_kernel(with(with(il, 1, 10), 2, 20));
    assert_int_equal(hash_of_kernel(with(with(with(il, 2, 99), 1, 10), 2, 20)), hash);
    assert_int_not_equal(hash_of_kernel(with(with(il, 1, 20), 2, 10)), hash);
    assert_int_not_equal(hash_of_kernel(il), hash);
}

static void an_unknown_input_gives_no_hash(void **state)
{
    const struct gs_cl_input inputs[] = {{gs_cl_program_of_code(GS_CL_SOURCE, 1), NULL},
                                         {NULL, NULL}};
    const struct gs_named_shader *kernel =
        gs_cl_kernel_identity(gs_cl_program_linked("", inputs, 2), "k");
    assert_null(gs_shader_of(kernel));
    assert_string_equal(kernel->name, "k");
}

static void no_launch_is_first_twice_however_many_forms_there_are(void **state)
{
    static const struct gs_named_shader kernel;
    const size_t sizes[] = {0, 64};
    const struct gs_cl_range empty = {1, .global = &sizes[0]};
    const struct gs_cl_range range = {1, .global = &sizes[1]};
    size_t first_calls[2] = {0};
    assert_false(gs_cl_note_launch(&kernel, (struct gs_cl_compiler){0}, &empty));
    for (size_t round = 0; round < 2; round++) {
        for (uint32_t device = 0; device < 2 * GS_CL_MAX_FORMS; device++) {
            bool is_first =
                gs_cl_note_launch(&kernel, (struct gs_cl_compiler){device, true}, &range);
            assert_true(is_first || round > 0 || device > GS_CL_MAX_FORMS / 8);
            first_calls[round] += is_first;
        }
    }
    assert_in_range(first_calls[0], GS_CL_MAX_FORMS / 2, GS_CL_MAX_FORMS);
    assert_int_equal(first_calls[1], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(self_time_is_what_no_earlier_span_covered),
        GS_TEST(a_long_span_after_many_short_ones_gets_the_gaps),
        GS_TEST(the_clock_follows_drift_within_its_stated_error),
        GS_TEST(the_hash_is_over_the_documented_bytes),
        GS_TEST(constants_count_by_id_and_last_value),
        GS_TEST(an_unknown_input_gives_no_hash),
        GS_TEST(no_launch_is_first_twice_however_many_forms_there_are),
    };
    return GS_RUN_TESTS(tests);
}
