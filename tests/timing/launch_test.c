/* What the compute APIs share, against a writer that only counts. */
#include "tests/support/test.h"
#include "writer/front_end/launch.h"

const struct gs_front_end gs_front_end = {0};

static const struct gs_track queues[] = {{.name = "first"}, {.name = "second"}};
static uint64_t span_count;
static uint64_t write_count;
static uint64_t submit_records;
static uint64_t calls_in_flight;

static void write_blocking(struct gs_trace *trace, struct gs_event *spans, size_t count)
{
    for (size_t i = 0; i < count; i++, span_count++) {
        assert_int_equal(spans[i].work.submit, span_count);
        assert_int_equal(spans[i].arg_count, 1);
        assert_int_equal(spans[i].args[0].as_uint, span_count);
        assert_string_equal(spans[i].name, span_count % 2 ? "blur" : "launch");
    }
    write_count++;
}

static void write_record(struct gs_trace *trace, const char *name, const struct gs_arg *args,
                         size_t count)
{
    const struct gs_arg *calls =
        gs_event_find_arg(&(struct gs_event){.args = args, .arg_count = count}, "calls");
    submit_records += !calls;
    calls_in_flight += calls ? calls->as_uint : 0;
}

static void a_group_writes_each_span_once_with_its_own_arguments(void **state)
{
    static const struct gs_named_shader blur = {.name = "blur"};
    struct gs_span_group group;
    gs_span_group_init(&group, NULL);
    for (uint64_t i = 0; i <= UINT64_C(2) * GS_WRITE_GROUP_SIZE; i++) {
        gs_span_group_add(&group, queues, GS_CATEGORY_GPU_DISPATCH,
                          &(struct gs_launch_info){"launch", i % 2 ? &blur : NULL, .submit = i});
        *gs_span_group_add_args(&group, 1) = GS_UINT_ARG("number", i);
    }
    gs_span_group_write(&group);
    gs_span_group_write(&group);
    assert_int_equal(span_count, 2 * GS_WRITE_GROUP_SIZE + 1);
    assert_int_equal(write_count, 3);
}

/* Each submit has two launches on each of two queues. */
static void in_flight_records_are_by_submit_and_queue_up_to_the_limit(void **state)
{
    struct gs_in_flight_launches launches = {0};
    for (uint64_t i = 0; i < 1000; i++)
        gs_in_flight_launches_add(&launches, &queues[i / 2 % 2],
                                  &(struct gs_launch_info){.submit = i / 4}, "blur");
    gs_in_flight_launches_finish(&launches);
    assert_int_equal(submit_records, GS_MAX_IN_FLIGHT_SUBMITS);
    assert_int_equal(calls_in_flight, 2 * GS_MAX_IN_FLIGHT_SUBMITS);
}

int main(void)
{
    static const struct gs_writer_api writer = {.write_blocking = write_blocking,
                                                .write_record_nonblocking = write_record};
    gs_writer = &writer;
    const struct CMUnitTest tests[] = {
        GS_TEST(a_group_writes_each_span_once_with_its_own_arguments),
        GS_TEST(in_flight_records_are_by_submit_and_queue_up_to_the_limit),
    };
    return GS_RUN_TESTS(tests);
}
