/* What the encoders write, the reader gives back. */
#include <sys/stat.h>

#include "tests/reader/traces.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

static void assert_reads_as(const char *path, const char *lines, enum gs_read_status status)
{
    struct gs_reading reading = gs_read_lines(path);
    assert_string_equal(reading.error, "");
    gs_assert_same_lines(reading.lines, lines);
    assert_int_equal(reading.status, status);
}

static const char *save_random(enum gs_format format, uint64_t seed, size_t count, const char *path)
{
    struct gs_trace *trace = gs_random_trace(format, seed, count);
    gs_trace_save(trace, path);
    return gs_trace_lines(trace);
}

static void shell(const char *script)
{
    GS_RUN_OK(.argv = GS_LIST("sh", "-ec", script));
}

static void random_events_come_back(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        for (uint64_t seed = 0; seed < 20; seed++)
            assert_reads_as("a", save_random(format, seed, seed ? 500 : 40000, "a"),
                            GS_READ_COMPLETE);
    }
}

static void spans_beyond_the_last_lane_come_back(void **state)
{
    static const struct gs_process process = {1, 2, "program"};
    static const struct gs_track queue = {0, GS_TRACK_QUEUE, &process, .name = "Queue"};
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_trace_create(format);
        for (uint64_t i = 0; i < 300; i++)
            gs_trace_add(trace, &(struct gs_event){.category = GS_CATEGORY_GPU_DRAW,
                                                   .track = &queue,
                                                   .name = "draw",
                                                   .start_ns = i,
                                                   .end_ns = 1000 + i,
                                                   .work = {0, 0, i, i ? 1 : 1000}});
        gs_trace_save(trace, "a");
        assert_reads_as("a", gs_trace_lines(trace), GS_READ_UNFINISHED);
    }
}

/* Each member stays the same for eleven draws, and changes at a different draw from the others. */
static struct gs_work work_of_draw(uint64_t draw)
{
    static const char *const texts[] = {"a", NULL, "b"};
    struct gs_work work;
#define SET_NUMBER(member, counts_up) work.member = ++draw / 11 % 3 ? draw / 11 : GS_NONE;
#define SET_TEXT(member, is_name) work.member = texts[++draw / 11 % 3];
    GS_WORK_MEMBERS(SET_NUMBER, SET_TEXT)
    return work;
}

static bool check_work(void *context, const struct gs_event *event)
{
    struct gs_work expected = work_of_draw((*(uint64_t *)context)++);
#define CHECK_NUMBER(member, counts_up) assert_int_equal(event->work.member, expected.member);
#define CHECK_TEXT(member, is_name) \
    assert_string_equal(event->work.member ?: "none", expected.member ?: "none");
    GS_WORK_MEMBERS(CHECK_NUMBER, CHECK_TEXT)
    assert_int_equal(event->arg_count, 0);
    return true;
}

static void every_member_of_work_comes_back(void **state)
{
    static const struct gs_process process = {1, 2, "program"};
    static const struct gs_track queue = {0, GS_TRACK_QUEUE, &process, .name = "Queue"};
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *trace = gs_trace_create(format);
        for (uint64_t i = 0; i < 100; i++)
            gs_trace_add(trace, &(struct gs_event){.category = GS_CATEGORY_GPU_DRAW,
                                                   .track = &queue,
                                                   .name = "draw",
                                                   .start_ns = 10 * i,
                                                   .end_ns = 10 * i + 5,
                                                   .work = work_of_draw(i)});
        gs_trace_save(trace, "a");
        uint64_t count = 0;
        struct gs_reader *reader = gs_reader_create(check_work, &count);
        assert_int_equal(gs_reader_read(reader, "a"), GS_READ_UNFINISHED);
        gs_reader_destroy(reader);
        assert_int_equal(count, 100);
    }
}

static bool encode(void *context, const struct gs_event *event)
{
    assert_in_range(event->track->index, 0, 23);
    gs_trace_add(context, event);
    return true;
}

static void several_files_feed_one_encoder(void **state)
{
    const char *first = save_random(GS_FORMAT_PERFETTO, 1, 500, "a");
    const char *second = save_random(GS_FORMAT_CHROME, 2, 500, "b");
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        struct gs_trace *joined = gs_trace_create(format);
        struct gs_reader *reader = gs_reader_create(encode, joined);
        assert_int_equal(gs_reader_read(reader, "a"), GS_READ_COMPLETE);
        assert_int_equal(gs_reader_read(reader, "b"), GS_READ_COMPLETE);
        gs_trace_save(joined, "joined");
        gs_reader_destroy(reader);
        assert_reads_as("joined", gs_test_format("%s%s", first, second), GS_READ_COMPLETE);
    }
}

static void concatenated_and_gzipped_files_read_whole(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        const char *first = save_random(format, 1, 300, "a");
        const char *both = gs_test_format("%s%s", first, save_random(format, 2, 300, "b"));
        shell("cat a b >both; gzip <both >packed; gzip <a >members; gzip <b >>members");
        assert_reads_as("both", both, GS_READ_COMPLETE);
        assert_reads_as("packed", both, GS_READ_COMPLETE);
        assert_reads_as("members", both, GS_READ_COMPLETE);
    }
}

static void a_file_may_start_at_a_later_chunk(void **state)
{
    static const uint8_t chunk_start[] = {0x0a, 0x04, 0x68, 0x01, 0x50, 0x01};
    struct gs_trace *trace = gs_random_trace(GS_FORMAT_PERFETTO, 3, 80000);
    const char *lines = gs_trace_lines(trace);
    size_t chunks = 0;
    size_t start = 0;
    for (size_t i = 0; i + 1 < trace->ends.count && chunks < 2; i++) {
        start = trace->ends.items[i];
        lines = strchr(lines, '\n') + 1;
        chunks += memcmp(trace->bytes.items + start, chunk_start, sizeof chunk_start) == 0;
    }
    assert_int_equal(chunks, 2);
    gs_file_write("tail", trace->bytes.items + start, trace->bytes.count - start);

    /* Tracks now start under their later names, so the lines are compared from the category on. */
    struct gs_reading reading = gs_read_lines("tail");
    assert_true(gs_read_succeeded(reading.status));
    gs_file_write_text("actual", reading.lines);
    gs_file_write_text("expected", lines);
    shell("for f in actual expected; do sed '/^rename/d; s/ .* category=/ /' $f >$f.short; done;"
          "test -s actual.short; cmp actual.short expected.short");
}

static void json_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const edits[] = {
        "printf '\\357\\273\\277'; cat a",
        "sed 's/$/\\r/' a",
        "printf '\\n'; cat a",
        "printf '\\n\\n \\t\\n'; sed G a",
        "sed '$s/]/,]/' a",
        "tr -d '\\n' <a",
        "sed 's/,\"\\(pid\\|ts\\|args\\)\":/,\\n    \"\\1\" : /g' a",
        "sed 's/\"ts\":\\([0-9]*\\)\\.\\([0-9]*\\)/\"ts\":\\1.\\2e0/' a",
        "sed 's/^{/{\"extra\":[{\"args\":{\"ph\":null}},2],/' a",
    };
    const char *lines = save_random(GS_FORMAT_CHROME, 4, 200, "a");
    for (size_t i = 0; i < GS_COUNT_OF(edits); i++) {
        shell(gs_test_format("(%s) >edited.pftrace; ! cmp -s a edited.pftrace", edits[i]));
        assert_reads_as("edited.pftrace", lines, GS_READ_COMPLETE);
    }
}

static void a_folder_is_its_parts_in_order(void **state)
{
    assert_int_equal(mkdir("parts", 0700), 0);
    struct gs_reading empty = gs_read_lines("parts");
    assert_int_equal(empty.status, GS_READ_EMPTY);
    gs_assert_contains(empty.error, "parts: the folder holds no");

    const char *second = save_random(GS_FORMAT_PERFETTO, 1, 50, "parts/10.pftrace");
    const char *first = save_random(GS_FORMAT_CHROME, 2, 50, "parts/9.json");
    gs_file_write_text("parts/notes.txt", "not a part");
    const char *both = gs_test_format("%s%s", first, second);
    assert_reads_as("parts", both, GS_READ_COMPLETE);

    gs_file_write_text("parts/1.pftrace", "");
    struct gs_reading reading = gs_read_lines("parts");
    assert_int_equal(reading.status, GS_READ_CUT);
    gs_assert_same_lines(reading.lines, both);
}

static void a_join_that_lacks_a_part_is_unfinished(void **state)
{
    static const struct gs_process process = {1, 2, "program"};
    static const struct gs_track track = {0, GS_TRACK_PROCESS, &process, .name = ""};
    for (uint64_t parts = 1; parts <= 2; parts++) {
        struct gs_trace *trace = gs_trace_create(GS_FORMAT_PERFETTO);
        GS_TRACE_RECORD(trace, &track, GS_RECORD_JOIN, GS_UINT_ARG("parts", parts));
        gs_trace_add_record(trace, &track, GS_RECORD_PROCESS, NULL, 0);
        gs_trace_add_record(trace, &track, GS_RECORD_END, NULL, 0);
        gs_trace_save(trace, "a");
        assert_reads_as("a", gs_trace_lines(trace),
                        parts == 1 ? GS_READ_COMPLETE : GS_READ_UNFINISHED);
    }
}

static bool stop_at_third(void *context, const struct gs_event *event)
{
    return ++*(int *)context < 3;
}

static void the_callback_can_stop_it(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        save_random(format, 1, 50, "a");
        int calls = 0;
        struct gs_reader *reader = gs_reader_create(stop_at_third, &calls);
        assert_int_equal(gs_reader_read(reader, "a"), GS_READ_STOPPED);
        gs_reader_destroy(reader);
        assert_int_equal(calls, 3);
    }
}

static void format_1_stays_readable(void **state)
{
    const char *lines = gs_file_read(GS_SOURCE_DIR "/tests/reader/format-1/events.txt", NULL);
    assert_reads_as(GS_SOURCE_DIR "/tests/reader/format-1/trace.pftrace", lines, GS_READ_COMPLETE);
    assert_reads_as(GS_SOURCE_DIR "/tests/reader/format-1/trace.json", lines, GS_READ_COMPLETE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(random_events_come_back),
        GS_TEST(spans_beyond_the_last_lane_come_back),
        GS_TEST(every_member_of_work_comes_back),
        GS_TEST(several_files_feed_one_encoder),
        GS_TEST(concatenated_and_gzipped_files_read_whole),
        GS_TEST(a_file_may_start_at_a_later_chunk),
        GS_TEST(json_reads_the_same_however_it_was_saved),
        GS_TEST(a_folder_is_its_parts_in_order),
        GS_TEST(a_join_that_lacks_a_part_is_unfinished),
        GS_TEST(the_callback_can_stop_it),
        GS_TEST(format_1_stays_readable),
    };
    return GS_RUN_TESTS(tests);
}
