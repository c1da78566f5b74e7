/* Which events go to which file: the program's own calls, the launcher and the options. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/environment.h"
#include "tests/zones/outline.h"

static void assert_file_count(size_t count)
{
    assert_int_equal(gs_list_count(gs_file_glob("*")), count);
}

static void what_began_outside_a_pause_is_recorded_whole(void **state)
{
    run_scenario("pauses", "t.json");
    const struct outline *outline = read_whole("t.json");
    assert_track(outline, "main", "before@0{ } after@1{ }");
    assert_track(outline, "job", "1>job@0 1<");
    assert_track(outline, "count", "=2");
    assert_track(outline, "Frames", "frame@1");
}

static void a_flush_puts_all_in_the_file(void **state)
{
    FOR_EACH_FORMAT (path) {
        run_scenario("flush_and_vanish", path);
        const struct outline *outline = read_outline(path);
        assert_int_equal(outline->status, GS_READ_UNFINISHED);
        assert_track(outline, "main", "open@0{ closed@0{ }");
    }
}

static void zones_reach_the_file_unasked_and_outlast_a_kill(void **state)
{
    struct gs_process *guest = GS_START(.argv = GS_LIST(GUEST, "hang", "t.json"));
    gs_process_await_output(guest, "hanging");
    for (int i = 0; i < 1000 && !strchr(track_text(read_outline("t.json"), "main"), '}'); i++)
        usleep(20000);
    kill(gs_process_pid(guest), SIGKILL);
    gs_process_wait(guest);
    const struct outline *outline = read_outline("t.json");
    assert_int_equal(outline->status, GS_READ_UNFINISHED);
    assert_track(outline, "main", "open@0{ closed@0{ }");
}

static void one_file_is_shared_and_another_is_apart(void **state)
{
    run_scenario("sharing", NULL);
    const struct outline *first = read_whole("folder/a.json");
    const struct outline *second = read_whole("b.pftrace");
    assert_track(first, "main", "first@0{ } still open@0{ }");
    assert_track(first, "Frames", "");
    assert_track(second, "main", "second@0{ }");
    assert_track(second, "Frames", "frame@0");
    assert_file_count(4);
}

static void a_new_trace_has_nothing_of_the_last(void **state)
{
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST(GUEST, "restarting")).err, "a.json exists");
    assert_file_count(2);
    assert_track(read_whole("a.json"), "main", "across@1{ }(unfinished=true)");
    const struct outline *outline = read_whole(gs_file_glob("a.*.json")[0]);
    assert_track(outline, "main", "new@0{ }");
    assert_track(outline, "job", "1>job@0 1<");
    assert_track(outline, "Frames", "");
}

static void a_thousand_starts_leave_no_descriptor_or_memory(void **state)
{
    run_scenario("thousand_starts", NULL);
    assert_track(read_whole("t.pftrace"), "main", "zone@0{ }");
}

static void errors_have_a_text_and_keep_errno(void **state)
{
    run_scenario("errors", NULL);
    assert_file_count(16);
    assert_track(read_whole("15.json"), "main", "15.json@0{ }");
}

static void a_full_disk_fails_that_trace_alone(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "full_disk"));
    const struct outline *outline = read_outline("t.json");
    assert_int_equal(outline->status, GS_READ_COMPLETE);
    assert_int_equal(outline->counts[GS_EVENT_BEGIN] + outline->counts[GS_EVENT_END] +
                         outline->losses[GS_LOSS_WRITE_FAILED],
                     2000);
    assert_track(read_whole("next.json"), "main", "zone@0{ }");
}

static void the_launcher_s_trace_is_the_main_one(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "-o", "run.pftrace", "--", GUEST, "own_file"));
    assert_track(read_whole("run.pftrace"), "main", "main@0{ } later@0{ }");
    assert_track(read_whole("own.json"), "main", "own@0{ }");
}

static void without_it_the_first_is(void **state)
{
    for (int is_on = 0; is_on < 2; is_on++) {
        GS_RUN_OK(.argv = GS_LIST(GUEST, "own_file"), .env = GS_LIST(is_on ? "GPUSPAN=1" : NULL));
        assert_track(read_whole("own.json"), "main", "own@0{ } main@0{ }");
        assert_file_count(1);
        unlink("own.json");
    }
}

static void an_overlay_needs_no_file_but_may_be_given_one(void **state)
{
    assert_string_equal(run_scenario("overlay_alone", NULL).out, "no file\n");
    /* A flight recorder's trigger shuts nothing out. */
    GS_RUN_OK(.argv = GS_LIST(GUEST, "overlay_alone"),
              .env = GS_LIST("GPUSPAN_HISTORY=5", "GPUSPAN_TRIGGER=go"));
    assert_file_count(0);
    GS_RUN_OK(.argv = GS_LIST(GUEST, "overlay_alone"), .env = GS_LIST("GPUSPAN=1"));
    assert_file_count(1);
    assert_track(read_whole(gs_file_glob("*")[0]), "main", "zone@0{ }");
}

static void the_program_can_t_stop_what_it_did_not_start(void **state)
{
    run_traced("not_ours_to_stop", "t.json", NULL);
    assert_track(read_whole("t.json"), "main", "zone@0{ }");
}

static void off_or_disabled_it_leaves_no_file(void **state)
{
    run_scenario("off", NULL);
    run_scenario("all_kinds", NULL);
    assert_string_equal(run_traced("off", "t.json", "GPUSPAN_DISABLE=1").err, "");
    assert_file_count(0);
}

static void frames_picks_zones_by_their_begin(void **state)
{
    run_traced("four_frames", "t.json", "GPUSPAN_FRAMES=1-2");
    const struct outline *outline = read_whole("t.json");
    assert_track(outline, "main", "step@1{ part@1{ } } idle@1{ } step@2{ part@2{ } } idle@2{ }");
    assert_track(outline, "count", "=1 =2");
    assert_track(outline, "Frames", "frame@1 frame@2");
}

static void nothing_is_recorded_before_the_delay(void **state)
{
    run_traced("all_kinds", "t.json", "GPUSPAN_DELAY=1000");
    const struct outline *outline = read_whole("t.json");
    GS_ARRAY_FOR_EACH (track, &outline->tracks)
        assert_string_equal((const char *)track->text.items, "");
}

static void the_trigger_opens_and_closes(void **state)
{
    run_traced("trigger", "t.json", "GPUSPAN_TRIGGER=go");
    assert_track(read_whole("t.json"), "main", "during@0{ } across@0{ }");
}

static void short_zones_are_left_out_and_counted(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GUEST, "long_and_short"),
              .env = GS_LIST("GPUSPAN=1", "GPUSPAN_OUTPUT=t.json", "GPUSPAN_MIN_DURATION=1000s",
                             gs_test_clock_variable()));
    const struct outline *outline = read_outline("t.json");
    assert_track(outline, "main", "long@0{ }");
    assert_int_equal(outline->losses[GS_LOSS_MIN_DURATION], 1);

    run_traced("thread_calls_exit", "t.pftrace", "GPUSPAN_MIN_DURATION=1000s");
    assert_int_equal(read_outline("t.pftrace")->losses[GS_LOSS_MIN_DURATION], 3);
}

static void a_frame_zone_takes_the_place_of_marks(void **state)
{
    run_traced("four_frames", "t.json", "GPUSPAN_FRAME_ZONE=step");
    const struct outline *outline = read_whole("t.json");
    gs_assert_contains(track_text(outline, "main"),
                       "all{ step@0{ part@0{ } } idle{ } step@1{ part@1{ } }");
    assert_track(outline, "Frames", "frame@0 frame@1 frame@2 frame@3");
}

static void a_zone_around_a_flight_recording_is_no_loss(void **state)
{
    run_traced("four_frames", "t.json", "GPUSPAN_HISTORY=1");
    const char *text = track_text(read_whole("t.json"), "main");
    gs_assert_contains(text, "step@3{ part@3{ } } idle@3{ }");
    gs_assert_lacks(text, "step@0");
}

static void a_history_that_was_never_written_is_not_complete(void **state)
{
    run_traced("vanish_when_idle", "t.json", "GPUSPAN_HISTORY=5");
    assert_int_equal(read_outline("t.json")->status, GS_READ_UNFINISHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(what_began_outside_a_pause_is_recorded_whole),
        GS_TEST(a_flush_puts_all_in_the_file),
        GS_TEST(zones_reach_the_file_unasked_and_outlast_a_kill),
        GS_TEST(one_file_is_shared_and_another_is_apart),
        GS_TEST(a_new_trace_has_nothing_of_the_last),
        GS_TEST(a_thousand_starts_leave_no_descriptor_or_memory),
        GS_TEST(errors_have_a_text_and_keep_errno),
        GS_TEST(a_full_disk_fails_that_trace_alone),
        GS_TEST(the_launcher_s_trace_is_the_main_one),
        GS_TEST(without_it_the_first_is),
        GS_TEST(an_overlay_needs_no_file_but_may_be_given_one),
        GS_TEST(the_program_can_t_stop_what_it_did_not_start),
        GS_TEST(off_or_disabled_it_leaves_no_file),
        GS_TEST(frames_picks_zones_by_their_begin),
        GS_TEST(nothing_is_recorded_before_the_delay),
        GS_TEST(the_trigger_opens_and_closes),
        GS_TEST(short_zones_are_left_out_and_counted),
        GS_TEST(a_frame_zone_takes_the_place_of_marks),
        GS_TEST(a_zone_around_a_flight_recording_is_no_loss),
        GS_TEST(a_history_that_was_never_written_is_not_complete),
    };
    return GS_RUN_TESTS(tests);
}
