/* Files that are cut, damaged, too large or not ours. */
#include <unistd.h>

#include "tests/reader/traces.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

#define JSON_PROCESS                                                               \
    "[\n{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"format\":1," \
    "\"process_id\":\"0000000000000001\"}},\n"

static void assert_refused(const char *path, const char *message)
{
    struct gs_reading reading = gs_read_lines(path);
    gs_assert_contains(reading.error, message);
    assert_false(gs_read_succeeded(reading.status));
}

static void assert_text_refused(const char *text, const char *message)
{
    gs_file_write_text("a", text);
    assert_refused("a", message);
}

static void a_cut_at_any_byte_keeps_what_came_before(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_random_trace(format, 5, format == GS_FORMAT_CHROME ? 12 : 25);
        gs_trace_save(trace, "a");
        const char *lines = gs_trace_lines(trace);
        size_t whole = trace->ends.count;
        /* JSON loses nothing with its last newline. */
        for (size_t size = trace->bytes.count - (format == GS_FORMAT_CHROME); size-- > 0;) {
            while (whole > 0 && trace->ends.items[whole - 1] > size)
                whole--;
            assert_int_equal(truncate("a", (off_t)size), 0);
            struct gs_reading reading = gs_read_lines("a");
            if (whole == 0) {
                assert_int_equal(reading.status, GS_READ_EMPTY);
                continue;
            }
            assert_in_range(reading.status, GS_READ_UNFINISHED, GS_READ_CUT);
            /* In JSON an event is whole before the flow events after it are. */
            assert_in_range(gs_count_occurrences(reading.lines, "\n"), whole, whole + 1);
            assert_memory_equal(reading.lines, lines, strlen(reading.lines));
        }
    }
}

static void cut_gzip_is_incomplete_and_damaged_gzip_is_refused(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_random_trace(format, 6, 2000);
        gs_trace_save(trace, "a");
        struct gs_result packed = GS_RUN_OK(.argv = GS_LIST("gzip", "-c", "a"));
        const size_t sizes[] = {packed.out_size / 2, packed.out_size - 1};
        for (size_t i = 0; i < GS_COUNT_OF(sizes); i++) {
            gs_file_write("cut", packed.out, sizes[i]);
            struct gs_reading reading = gs_read_lines("cut");
            assert_int_equal(reading.status, GS_READ_CUT);
            assert_true(gs_count_occurrences(reading.lines, "\n") > 500);
            assert_memory_equal(reading.lines, gs_trace_lines(trace), strlen(reading.lines));
        }
        char *damaged = memcpy(gs_test_alloc(packed.out_size), packed.out, packed.out_size);
        damaged[packed.out_size - 6] ^= 1;
        gs_file_write("damaged", damaged, packed.out_size);
        assert_refused("damaged", "damaged gzip data");
    }
}

static void damage_in_the_middle_is_refused_with_its_place(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_random_trace(format, 7, 100);
        size_t offset = trace->ends.items[50];
        size_t line = 1;
        for (size_t i = 0; i < offset; i++)
            line += trace->bytes.items[i] == '\n';
        trace->bytes.items[offset] = '?';
        gs_trace_save(trace, "a");
        assert_refused("a", format == GS_FORMAT_CHROME
                                ? gs_test_format("a: line %zu: invalid JSON", line)
                                : gs_test_format("a: byte %zu: damaged trace", offset));
    }
}

/* The reader holds a begin back until the next packet tells whether it is half of a span. */
static void a_zone_that_begins_just_before_damage_is_passed_on(void **state)
{
    static const struct gs_process process = {1, 2, "program"};
    static const struct gs_track thread = {0, GS_TRACK_THREAD, &process, .name = "main"};
    struct gs_trace *trace = gs_trace_create(GS_FORMAT_PERFETTO);
    gs_trace_add(trace, &(struct gs_event){GS_EVENT_BEGIN, GS_CATEGORY_CPU_ZONE, .track = &thread,
                                           .name = "zone"});
    gs_bytes_append_text(&trace->bytes, "?");
    gs_trace_save(trace, "a");
    assert_refused("a", "no packet starts here");
    gs_assert_same_lines(gs_read_lines("a").lines, gs_trace_lines(trace));
}

static void a_self_time_of_another_type_is_not_skipped(void **state)
{
    gs_trace_save(gs_random_trace(GS_FORMAT_CHROME, 7, 100), "a");
    GS_RUN_OK(.argv = GS_LIST("sed", "-i", "s/\"self_ns\":[0-9]*/&.5/", "a"));
    assert_refused("a", "self_ns is not a whole number");
}

static void any_corruption_is_read_or_explained(void **state)
{
    struct gs_random random = {8};
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_random_trace(format, 8, 60);
        gs_trace_save(trace, "a");
        size_t size = trace->bytes.count;
        uint8_t *bytes = gs_test_alloc(size);
        size_t refusals = 0;
        for (int round = 0; round < 1000; round++) {
            memcpy(bytes, trace->bytes.items, size);
            uint8_t *target = bytes + gs_random_below(&random, size - 16);
            const uint8_t *other = bytes + gs_random_below(&random, size - 16);
            if (round % 2)
                memmove(target, other, 1 + gs_random_below(&random, 16));
            else
                *target ^= 1U << gs_random_below(&random, 8);
            gs_file_write("a", bytes, size);
            struct gs_reading reading = gs_read_lines("a");
            assert_int_equal(*reading.error == '\0', gs_read_succeeded(reading.status));
            refusals += reading.status == GS_READ_FAILED;
        }
        assert_in_range(refusals, 100, 999);
    }
}

static void what_is_not_our_trace_is_named(void **state)
{
    static const char foreign[] = "not a trace that gpuspan wrote";
    assert_refused("absent", "absent: No such file or directory");
    assert_text_refused("", "a: the file is empty");
    assert_text_refused("[]\n", "a: it ends before its first event");
    assert_text_refused("frame,batch\n", "a: not a trace");
    assert_text_refused("\xff\xfe[", "UTF-16");
    /* A clock snapshot, then a track descriptor with only a uuid. */
    assert_text_refused("\x0a\x04\x32\x02\x10\x06", foreign);
    assert_text_refused("\x0a\x05\xe2\x03\x02\x08\x01", foreign);
}

static void a_newer_format_asks_for_a_newer_gpuspan(void **state)
{
    static const char message[] = "format 2, and this gpuspan reads up to 1";
    assert_text_refused(
        "[{\"ph\":\"M\",\"pid\":1,\"name\":\"process_name\",\"args\":{\"format\":2}}]", message);
    assert_text_refused("\x0a\x08\xe2\x03\x05\x82\x7d\x02\x08\x02", message);
}

static const char *repeated(const char *text, size_t count)
{
    char *result = gs_test_alloc(strlen(text) * count + 1);
    for (char *at = result; count-- > 0;)
        at = stpcpy(at, text);
    return result;
}

static void limits_are_named(void **state)
{
    assert_text_refused("\x0a\xff\xff\xff\x7f", "byte 0: not a trace that gpuspan wrote");
    assert_refused("a", "over the limit of 4 MiB");
    assert_text_refused(gs_test_format(JSON_PROCESS "{\"name\":\"%s", repeated("x", 5 << 20)),
                        "line 3: damaged trace: an event is over the limit of 4 MiB");
    assert_text_refused(gs_test_format(JSON_PROCESS "{\"x\":%s", repeated("[", 100)),
                        "over the limit of 64 deep");
    assert_text_refused(
        gs_test_format(JSON_PROCESS "{\"ph\":\"i\",\"s\":\"p\",\"pid\":1,\"ts\":1,\"args\":{%s}}",
                       repeated("\"a\":1,", 100)),
        "too many arguments");
    assert_text_refused(JSON_PROCESS "{\"ph\":\"i\",\"s\":\"p\",\"pid\":1,\"ts\":1e30}]",
                        "line 3: damaged trace: an event has no valid \"ts\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_cut_at_any_byte_keeps_what_came_before),
        GS_TEST(cut_gzip_is_incomplete_and_damaged_gzip_is_refused),
        GS_TEST(damage_in_the_middle_is_refused_with_its_place),
        GS_TEST(a_zone_that_begins_just_before_damage_is_passed_on),
        GS_TEST(a_self_time_of_another_type_is_not_skipped),
        GS_TEST(any_corruption_is_read_or_explained),
        GS_TEST(what_is_not_our_trace_is_named),
        GS_TEST(a_newer_format_asks_for_a_newer_gpuspan),
        GS_TEST(limits_are_named),
    };
    return GS_RUN_TESTS(tests);
}
