/* However many threads come and go, their zones nest and their tracks stay few. */
#include "tests/zones/outline.h"
#include "writer/intake/tracks.h"

#define NESTED "outer@0{ inner@0{ } }"
#define IN_DOMAIN "packet@0{ slice@0{ } }"

static size_t count_in_tracks(const struct outline *outline, const char *name, const char *text)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (track, &outline->tracks)
        if (track->name && strncmp(track->name, name, strlen(name)) == 0)
            count += gs_count_occurrences((const char *)track->text.items, text);
    return count;
}

static size_t count_tracks(const struct outline *outline, const char *name)
{
    size_t count = 0;
    GS_ARRAY_FOR_EACH (track, &outline->tracks)
        count += track->name && strcmp(track->name, name) == 0;
    return count;
}

static void threads_that_come_and_go_keep_their_nesting(void **state)
{
    enum {
        COUNT = GS_MAX_OWN_TRACKS + 2500
    };
    static const char *const ways[][2] = {{"t.json"}, {"t.pftrace", "GPUSPAN_HISTORY=600s"}};
    for (size_t i = 0; i < GS_COUNT_OF(ways); i++) {
        assert_string_equal(run_traced("crowd_passes", ways[i][0], ways[i][1]).err, "");
        const struct outline *outline = read_whole(ways[i][0]);
        assert_int_equal(count_in_tracks(outline, "worker", NESTED), COUNT);
        assert_int_equal(count_in_tracks(outline, "codec", IN_DOMAIN), COUNT);
        assert_in_range(count_tracks(outline, "worker (later threads)"), 1, 4);
        assert_in_range(count_tracks(outline, "codec (later threads)"), 1, 12);
    }
}

static void later_threads_are_shown_under_their_names_while_there_is_room(void **state)
{
    run_traced("later_threads_are_named", "t.pftrace", NULL);
    const struct outline *outline = read_whole("t.pftrace");
    assert_int_equal(
        gs_count_occurrences(track_text(outline, "reading (later threads)"), "read@0{ }"), 50);
    assert_int_equal(
        gs_count_occurrences(track_text(outline, "writing (later threads)"), "write@0{ }"), 50);
    assert_track(outline, "job 1000 (later threads)", NESTED);
    assert_int_equal(count_in_tracks(outline, "job", NESTED) +
                         count_in_tracks(outline, "later threads", NESTED),
                     1100);
    assert_int_equal(count_tracks(outline, "later threads"), 1);
}

static void threads_that_are_alive_share_no_track(void **state)
{
    run_traced("crowd_stays", "t.pftrace", NULL);
    const struct outline *outline = read_whole("t.pftrace");
    assert_int_equal(count_in_tracks(outline, "", NESTED), 1100);
    assert_int_equal(count_tracks(outline, "zones_guest (later threads)") +
                         count_tracks(outline, "later threads"),
                     1100);
}

static void a_thread_s_last_destructor_still_has_its_track(void **state)
{
    run_scenario("zone_in_a_destructor", "t.json");
    assert_track(read_whole("t.json"), "worker", "early@0{ } late@0{ }");
}

/* The test's one thread stands for several that get its id in turn. */
static void a_reused_id_does_not_take_the_track_of_an_ended_thread(void **state)
{
    static const struct gs_process process = {.name = "test"};
    static struct gs_tracks tracks;
    struct gs_thread_tracks own = {0};
    assert_true(gs_tracks_init(&tracks, &process));
    const struct gs_track *first = gs_thread_tracks_claim(&own, &tracks, "audio", false);
    assert_int_equal(first->tid, gs_thread_id());
    assert_ptr_equal(gs_tracks_find_thread(&tracks, first->tid, "audio"), first);
    gs_thread_tracks_return(&own, &tracks);

    const struct gs_track *second = gs_thread_tracks_claim(&own, &tracks, "video", false);
    assert_string_equal(second->name, "video (later threads)");
    assert_int_not_equal(second->tid, first->tid);
    assert_null(gs_tracks_find_thread(&tracks, first->tid, "video"));

    /* Its log is older, and would be drained before that of the thread that has ended. */
    struct gs_thread_tracks newer = {0};
    gs_thread_tracks_claim(&newer, &tracks, "video", false);
    const struct gs_track *returned = gs_thread_tracks_domain(&newer, &tracks, "codec");
    gs_thread_tracks_return(&newer, &tracks);
    assert_ptr_not_equal(gs_thread_tracks_domain(&own, &tracks, "codec"), returned);
    gs_thread_tracks_claim(&newer, &tracks, "video", false);
    assert_ptr_equal(gs_thread_tracks_domain(&newer, &tracks, "codec"), returned);
    gs_thread_tracks_return(&newer, &tracks);
    gs_thread_tracks_return(&own, &tracks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(threads_that_come_and_go_keep_their_nesting),
        GS_TEST(later_threads_are_shown_under_their_names_while_there_is_room),
        GS_TEST(threads_that_are_alive_share_no_track),
        GS_TEST(a_thread_s_last_destructor_still_has_its_track),
        GS_TEST(a_reused_id_does_not_take_the_track_of_an_ended_thread),
    };
    return GS_RUN_TESTS(tests);
}
