/* Logs and inboxes whose reader has stalled: memory stays bounded, and no begin loses its end. */
#include "tests/support/test.h"
#include "writer/intake/thread_log.h"
#include "writer/intake/tracks.h"

static const struct gs_track track = {.kind = GS_TRACK_THREAD};
static const struct gpuspan_interned name = {"zone", NULL};

struct tally {
    size_t begins;
    size_t ends;
};

static void take(void *context, struct gs_event *event)
{
    struct tally *tally = context;
    bool is_begin = event->kind == GS_EVENT_BEGIN || event->kind == GS_EVENT_ASYNC_BEGIN;
    assert_int_equal(tally->begins - tally->ends, !is_begin);
    ++*(is_begin ? &tally->begins : &tally->ends);
}

static void take_logged(void *tally, struct gs_thread_log *log, struct gs_event *event)
{
    take(tally, event);
}

static void ignore_log(void *tally, struct gs_thread_log *log)
{
}

static void ignore_wake(struct gs_thread_logs *all)
{
}

static bool add_zone(struct gs_thread_log *log, const char *begin_name, const char *end_name)
{
    struct gs_event event = {.kind = GS_EVENT_BEGIN, .track = &track, .name = begin_name};
    if (!gs_thread_log_begin(log, 1, 0, &name) && gs_thread_log_write(log, &event, 0))
        return false;
    event.kind = GS_EVENT_END;
    event.name = end_name;
    assert_true(gs_thread_log_end(log, 2) || !gs_thread_log_write(log, &event, 0));
    return true;
}

static size_t drain(struct gs_thread_logs *all)
{
    struct tally tally = {0};
    gs_thread_logs_drain(all, &(struct gs_log_reader){1, take_logged, ignore_log, &tally});
    assert_int_equal(tally.begins, tally.ends);
    return tally.ends;
}

/* After a name of another length, the last block fills at another place in a zone. */
static void a_full_log_refuses_begins_alone(void **state)
{
    for (int shape = 0; shape < 9; shape++) {
        const char *begin_name = gs_test_format("%*s", 8 * (shape / 3), "");
        const char *end_name = gs_test_format("%*s", 8 * (shape % 3), "");
        const size_t others_bytes = GS_LOGS_MAX_BYTES - (100 << 10);
        struct gs_thread_logs all = {.wake_reader = ignore_wake, .total_bytes = others_bytes};
        struct gs_thread_log *log = gs_thread_log_create(&all, &track, 1);
        size_t added = 0;
        for (int i = 0; i < 20000; i++)
            added += add_zone(log, begin_name, end_name);
        assert_in_range(all.total_bytes, 0, GS_LOGS_MAX_BYTES + (40 << 10));
        assert_int_equal(drain(&all), added);

        assert_true(add_zone(log, begin_name, end_name));
        log->is_retired = true;
        assert_int_equal(drain(&all), 1);
        assert_int_equal(all.total_bytes, others_bytes);
    }
}

static void a_full_inbox_refuses_begins_alone(void **state)
{
    const size_t room = 64 << 10;
    struct gs_inboxes all = {.total_bytes = GS_INBOXES_MAX_BYTES - room};
    struct gs_inbox inbox = {.lock = GS_MUTEX_INIT};
    for (int round = 0; round < 20; round++) {
        const char *end_name = gs_test_format("%*s", 40 * round, "");
        size_t added = 0;
        for (int i = 0; i < 2000; i++) {
            bool is_filling_up;
            struct gs_event event = {.kind = GS_EVENT_ASYNC_BEGIN, .track = &track};
            if (gs_inbox_push(&all, &inbox, &event, &is_filling_up))
                continue;
            event.kind = GS_EVENT_ASYNC_END;
            event.name = end_name;
            assert_int_equal(gs_inbox_push(&all, &inbox, &event, &is_filling_up), GS_LOSS_NONE);
            added++;
        }
        assert_in_range(all.total_bytes, 0, GS_INBOXES_MAX_BYTES + room);
        struct tally tally = {0};
        gs_inboxes_drain(&all, take, &tally);
        assert_int_equal(tally.ends, added);
        assert_in_range(added, 1, 1999);
    }
    gs_bytes_finish(&inbox.filling);
    gs_bytes_finish(&inbox.draining);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_full_log_refuses_begins_alone),
        GS_TEST(a_full_inbox_refuses_begins_alone),
    };
    return GS_RUN_TESTS(tests);
}
