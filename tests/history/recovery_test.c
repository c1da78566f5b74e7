/* The launcher's recovery of a history, at chosen moments and from damaged memory. */
#include "cli/run/recovery.h"

#include <stdio.h>

#include "model/history/shared.h"
#include "tests/history/rig.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

static struct gs_rig *rig;
static struct gs_journal *journal;
static struct gs_served_part part;
static struct gs_file lent;

static void release(void *unused)
{
    gs_shared_memory_unmap(journal, gs_journal_size(true));
    gs_file_close(&lent);
    gs_file_close(&part.memory);
}

static void start(const char *ending, const char *length)
{
    part = (struct gs_served_part){.pid = 7, .program = "rig", .has_history = true};
    (void)snprintf(part.path, sizeof part.path, "recovered%s", ending);
    assert_int_equal(gs_shared_memory_create(gs_journal_size(true), &part.memory, &lent), 0);
    journal = gs_shared_memory_map(&lent, gs_journal_size(true));
    assert_non_null(journal);
    gs_test_defer(release, NULL);
    rig = gs_rig_create(gs_test_format("live%s", ending), journal, GS_LIST("history", length));
}

/* Returns what the launcher would make of the part if the process died now. */
static struct gs_contents *recover(void)
{
    gs_output_wait(&rig->stream.output);
    size_t size;
    const char *bytes = gs_file_read(rig->path, &size);
    gs_file_write(part.path, bytes, size);
    gs_recover_part(&part);
    return gs_contents_of(part.path);
}

static void (*prepare_commit)(void *history, void *state);
static const char *expected_zones;
static unsigned deaths;

/* Just before a commit, the memory has changed most since the last one. */
static void die_before_commit(void *history, void *state)
{
    prepare_commit(history, state);
    struct gs_contents *contents = recover();
    assert_int_equal(contents->status, GS_READ_COMPLETE);
    assert_int_equal(contents->dropped, 0);
    assert_string_equal(gs_frames_with(contents, "zone"), expected_zones);
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_BEGIN),
                     gs_count_of_kind(contents, GS_EVENT_END));
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_ASYNC_END), 10);
    assert_string_equal(gs_writes_of(contents), "call 5-14, end 5-14");
    deaths++;
}

static void a_death_during_a_write_loses_and_repeats_nothing(void **state)
{
    start(".json", "10");
    gs_rig_write(rig, GS_EVENT_BEGIN, "too old", 0);
    for (unsigned frame = 0; frame < 15; frame++) {
        gs_rig_write(rig, GS_EVENT_ASYNC_BEGIN, "job", frame + 1);
        for (unsigned i = 0; i < 3 * 600; i++)
            gs_rig_write(rig, i % 6 < 3 ? GS_EVENT_BEGIN : GS_EVENT_END, i % 6 < 3 ? "zone" : NULL,
                         0);
        gs_rig_write(rig, GS_EVENT_ASYNC_END, "job", frame + 1);
        gs_rig_frame(rig, 2 * GS_NS_PER_MS);
    }
    gs_rig_write(rig, GS_EVENT_END, NULL, 0);
    gs_history_start_write(rig->history, GS_HISTORY_CALL);
    gs_stream_commit(&rig->stream);

    expected_zones = "5-14:900";
    prepare_commit = rig->stream.prepare_history;
    rig->stream.prepare_history = die_before_commit;
    while (gs_history_is_writing(rig->history))
        gs_rig_poll(rig);
    gs_stream_commit(&rig->stream);
    assert_true(deaths > 5);
}

static void blocks_that_aged_out_since_the_last_commit_are_still_there(void **state)
{
    start(".pftrace", "20");
    rig->draws = 1000;
    gs_rig_frames(rig, 50);
    gs_stream_commit(&rig->stream);
    gs_rig_frames(rig, 100);
    struct gs_contents *contents = recover();
    assert_string_equal(gs_writes_of(contents), "end 30-49");
    assert_string_equal(gs_frames_with(contents, "gpu.draw"), "30-46:1000");
    assert_int_equal(contents->writes.items[0].let_go, 30 * 1005);
}

static void a_recorder_that_runs_out_of_blocks_commits_to_free_them(void **state)
{
    start(".pftrace", "3");
    static char text[4096];
    memset(text, 'x', sizeof text - 1);
    for (unsigned i = 0; i < GS_SHARED_BLOCK_COUNT * 80; i++) {
        memcpy(text, gs_test_format("%08u", i), 8);
        gs_rig_write(rig, GS_EVENT_INSTANT, text, 0);
        if (i % 80 == 79)
            gs_rig_frames(rig, 1);
    }
    assert_true(journal->commit_count > 0);
    gs_stream_commit(&rig->stream);
    struct gs_contents *contents = recover();
    assert_int_equal(gs_count_of_kind(contents, GS_EVENT_INSTANT), 3 * 80);
    assert_false(contents->writes.items[0].is_shortened);
}

static void damaged_memory_still_gives_a_trace_that_opens(void **state)
{
    start(".pftrace", "20");
    gs_rig_frames(rig, 10);
    gs_rig_write(rig, GS_EVENT_BEGIN, "outer", 0);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 20);
    gs_rig_poll(rig);
    struct gs_shared_history *shared = gs_journal_history(journal);
    struct gs_history_commit *commit = (void *)journal->commits[journal->commit_count % 2].history;
    struct gs_shared_selection *selection = &shared->selections[commit->selection];
    const struct {
        void *start;
        size_t size;
    } places[] = {
        {shared->blocks[commit->held.first].bytes, commit->held.last_size},
        {shared->blocks[commit->held.first].bytes, commit->held.last_size},
        {commit, sizeof *commit},
        {&selection->requested, 48},
        {&selection->nesting_count, 56},
    };
    struct gs_random random = {3};
    unsigned noticed = 0;
    for (unsigned i = 0; i < 1000; i++) {
        size_t place = i % GS_COUNT_OF(places);
        uint8_t *byte =
            (uint8_t *)places[place].start + gs_random_below(&random, places[place].size);
        uint8_t before = *byte;
        *byte = (uint8_t)gs_random_next(&random);
        struct gs_contents *contents = recover();
        bool is_noticed = strstr(contents->notices, "overwrote");
        assert_int_equal(contents->status, is_noticed ? GS_READ_UNFINISHED : GS_READ_COMPLETE);
        noticed += is_noticed;
        *byte = before;
    }
    assert_true(noticed > 0);
}

static void a_history_that_cannot_be_written_leaves_the_part_incomplete(void **state)
{
    start(".pftrace", "5");
    gs_rig_frames(rig, 10);
    gs_history_write(rig->history, GS_HISTORY_CALL);
    gs_rig_frames(rig, 10);
    gs_rig_poll(rig);
    gs_file_write_text("recovered.pftrace.draft", "in the way");
    struct gs_contents *contents = recover();
    assert_int_equal(contents->status, GS_READ_UNFINISHED);
    assert_string_equal(gs_writes_of(contents), "call 5-9");
    gs_assert_contains(contents->notices, "rig (pid 7) left a history that could not be written");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_death_during_a_write_loses_and_repeats_nothing),
        GS_TEST(blocks_that_aged_out_since_the_last_commit_are_still_there),
        GS_TEST(a_recorder_that_runs_out_of_blocks_commits_to_free_them),
        GS_TEST(damaged_memory_still_gives_a_trace_that_opens),
        GS_TEST(a_history_that_cannot_be_written_leaves_the_part_incomplete),
    };
    return GS_RUN_TESTS(tests);
}
