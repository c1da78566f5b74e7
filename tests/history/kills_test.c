/* Under the launcher, the history survives whatever ends the program, at whatever moment. */
#include <inttypes.h>
#include <stdio.h>

#include "model/event_args.h"
#include "reader/reader.h"
#include "tests/history/victim.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

#define KILLS 200
#define MAX_FRAMES (1 << 16)

struct frame {
    bool has_step[GS_VICTIM_STEPS];
    unsigned steps;
    unsigned spans;
    unsigned levels, level_ends;
    unsigned jobs, job_ends;
    bool is_claimed; /* by the record of a write */
};

static struct {
    const char *fault;
    struct frame frames[MAX_FRAMES];
    uint64_t open_step;  /* its serial, or GS_NONE */
    uint64_t open_level; /* its frame, or GS_NONE */
    unsigned end_writes;
    unsigned other_writes;
    uint64_t first_frame, last_frame; /* of the last write */
    uint64_t dropped;
} seen;

#define REQUIRE(condition) (seen.fault = seen.fault || (condition) ? seen.fault : #condition)

static struct frame *frame_at(uint64_t number)
{
    REQUIRE(number < MAX_FRAMES);
    return &seen.frames[number % MAX_FRAMES];
}

static void take_write(const struct gs_event *record)
{
    REQUIRE(seen.end_writes == 0);
    ++*(strcmp(gs_arg_text(record, "cause"), "end") == 0 ? &seen.end_writes : &seen.other_writes);
    seen.first_frame = gs_arg_number(record, "first_frame");
    seen.last_frame = gs_arg_number(record, "last_frame");
    for (uint64_t i = seen.first_frame; i <= seen.last_frame && i < MAX_FRAMES; i++)
        seen.frames[i].is_claimed = true;
}

static void take_begin(const struct gs_event *event)
{
    uint64_t serial = gs_arg_number(event, "serial");
    REQUIRE(seen.open_step == GS_NONE);
    if (serial == GS_NONE) {
        REQUIRE(seen.open_level == GS_NONE);
        seen.open_level = gs_frame_of(event);
        REQUIRE(frame_at(seen.open_level)->levels++ == 0);
        return;
    }
    seen.open_step = serial;
    struct frame *frame = frame_at(serial / GS_VICTIM_STEPS);
    REQUIRE(!frame->has_step[serial % GS_VICTIM_STEPS]);
    frame->has_step[serial % GS_VICTIM_STEPS] = true;
}

static void take_end(const struct gs_event *event)
{
    uint64_t serial = gs_arg_number(event, "serial");
    REQUIRE(serial == seen.open_step);
    if (serial == GS_NONE) {
        frame_at(seen.open_level)->level_ends++;
        seen.open_level = GS_NONE;
    } else {
        frame_at(serial / GS_VICTIM_STEPS)->steps++;
        seen.open_step = GS_NONE;
    }
}

static bool take(void *context, const struct gs_event *event)
{
    if (gs_is_record(event, GS_RECORD_HISTORY))
        take_write(event);
    else if (gs_is_record(event, GS_RECORD_END))
        seen.dropped += gs_arg_number(event, "dropped");
    else if (event->kind == GS_EVENT_BEGIN)
        take_begin(event);
    else if (event->kind == GS_EVENT_END)
        take_end(event);
    else if (event->kind == GS_EVENT_ASYNC_BEGIN)
        REQUIRE(frame_at(event->async_id - 1)->jobs++ == 0);
    else if (event->kind == GS_EVENT_ASYNC_END)
        REQUIRE(++frame_at(event->async_id - 1)->job_ends == frame_at(event->async_id - 1)->jobs);
    else if (gs_is_frame_span(event))
        REQUIRE(frame_at(gs_frame_of(event))->spans++ == 0);
    return true;
}

/* A frame before the last flush is there whole, or not at all. */
static void judge_frame(uint64_t number, uint64_t flushed)
{
    const struct frame *frame = frame_at(number);
    if (!frame->is_claimed && !frame->steps && !frame->spans && !frame->levels && !frame->jobs)
        return;
    REQUIRE(frame->steps == GS_VICTIM_STEPS && frame->spans == 1);
    REQUIRE(frame->levels == (number % GS_VICTIM_LEVEL_FRAMES == 0));
    REQUIRE(frame->jobs == (number % GS_VICTIM_JOB_FRAMES == 0));
    REQUIRE(frame->level_ends == frame->levels || number + GS_VICTIM_LEVEL_FRAMES >= flushed);
    REQUIRE(frame->job_ends == frame->jobs || number + GS_VICTIM_JOB_FRAMES >= flushed);
}

static void judge(const char *path, uint64_t kept)
{
    uint64_t flushed;
    size_t size;
    memcpy(&flushed, gs_file_read("flushed", &size), sizeof flushed);
    memset(&seen, 0, sizeof seen);
    seen.open_step = seen.open_level = GS_NONE;
    enum gs_read_status status = gs_read_once(path, take, NULL);
    REQUIRE(status == GS_READ_COMPLETE && seen.dropped == 0 && seen.end_writes == 1);
    REQUIRE(seen.last_frame + 1 >= flushed);
    REQUIRE(seen.first_frame == (seen.last_frame < kept ? 0 : seen.last_frame + 1 - kept));
    for (uint64_t i = 0; i < flushed && !seen.fault; i++) {
        judge_frame(i, flushed);
        if (seen.fault)
            seen.fault =
                gs_test_format("%s in frame %" PRIu64 " of %" PRIu64, seen.fault, i, flushed);
    }
}

static const char *number_text(uint64_t number)
{
    return gs_test_format("%" PRIu64, number);
}

static void the_history_survives_200_kills_at_random_moments(void **state)
{
    struct gs_random random = {14};
    unsigned other_writes = 0;
    for (unsigned i = 0; i < KILLS; i++) {
        const char *path = i % 5 ? "a.pftrace" : "a.json";
        uint64_t kept = 1 + gs_random_below(&random, i % 4 ? 300 : 10);
        uint64_t safe_frames = 1 + gs_random_below(&random, 600);
        uint64_t countdown_us = gs_random_below(&random, 15000);
        struct gs_result result =
            GS_RUN(.argv = GS_LIST(GS_GPUSPAN, "run", "-o", path, "--history", number_text(kept),
                                   "--hitch", i % 7 < 5 ? "5ms" : "900s", "--trigger", "now", "--",
                                   GS_TEST_BIN_DIR "/history_victim", number_text(i),
                                   number_text(i % GS_VICTIM_ENDING_COUNT),
                                   number_text(safe_frames), number_text(countdown_us)));
        judge(path, kept);
        if (seen.fault)
            gs_test_fail("kill %u: %s\n%s", i, seen.fault, result.err);
        other_writes += seen.other_writes;
        assert_int_equal(remove(path), 0);
    }
    assert_true(other_writes > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(the_history_survives_200_kills_at_random_moments),
    };
    return GS_RUN_TESTS(tests);
}
