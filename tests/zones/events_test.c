/* Each kind of event of gpuspan.h, in both formats, as our reader and Perfetto see it. */
#include "tests/support/perfetto.h"
#include "tests/zones/outline.h"

static const struct outline *story_of(const char *scenario, const char *path)
{
    run_scenario(scenario, path);
    return read_whole(path);
}

static void zones_nest_and_end_with_their_scope(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("nesting", path);
        assert_track(outline, "main", "outer@0{ function@0{ } function@1{ rest[physics]@1{ } } }");
        assert_track(outline, "Frames", "frame@0");
    }
}

static void names_are_copied_and_never_taken_for_ours(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("names", path);
        assert_track(outline, "main",
                     "copied@0{ } unnamed@0{ } unnamed@0{ } \"\\\n</script>\xef\xbf\xbd@0{ } "
                     "a[gpu.draw_]@0{ } b[frame_]@0{ }");
        assert_track(outline, "process", "!gpuspan.end[gpuspan_]@0 !gpuspan.end@0");
    }
}

static void arguments_keep_their_types_at_both_ends(void **state)
{
    FOR_EACH_FORMAT (path)
        assert_track(story_of("arguments", path), "main",
                     "typed@0(u=18446744073709551615,i=-9223372036854775808,d=0.25,b=true,"
                     "t='\"q\"\n',both=-1){ }(both=-2,result='done') "
                     "odd@0(frame_=7,_gpuspan_track=1,cs_hash_='no',unnamed=''){ "
                     "}(unfinished_=true) none@0{ }");
}

static void too_many_arguments_are_cut_and_logged(void **state)
{
    FOR_EACH_FORMAT (path) {
        struct gs_result result = run_traced("large_arguments", path, NULL);
        assert_int_equal(gs_count_occurrences(result.err, "only its first 31 arguments"), 1);
        const char *text = track_text(read_whole(path), "main");
        assert_int_equal(gs_count_occurrences(text, "(nan="), 2);
        assert_int_equal(gs_count_occurrences(text, "k30="), 2);
        gs_assert_lacks(text, "k31=");
        assert_int_equal(strspn(strstr(text, "k30='") + 5, "x"), 4096);
    }
}

static void instants_have_a_scope(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("instants", path);
        assert_track(outline, "main", "around@0{ !t@0(n=-1) }");
        assert_track(outline, "process", "!p@1 !!g[io]@1");
    }
}

static void each_counter_has_a_track(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("counters", path);
        assert_track(outline, "bytes", "=1 =1e+15");
        assert_track(outline, "heat", "=-0.5");
    }
}

static void async_spans_cross_each_other_and_threads(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("asyncs", path);
        assert_track(outline, "load", "1>load@0(file='a') 2>load@0 1.parse 1<(error=-5) 2<");
        assert_track(outline, "save", "1>save[io]@0 1<");
        assert_track(outline, "loader", "work@0{ }");
    }
}

static void own_tracks_take_spans_for_earlier_frames(void **state)
{
    FOR_EACH_FORMAT (path) {
        const struct outline *outline = story_of("own_tracks", path);
        assert_track(outline, "codec", "filter@1(taps=-3) parse@1 copy@1");
        assert_track(outline, "engine", "decode[gpu.zone]@1");
    }
}

static void the_starts_of_1024_frames_are_known(void **state)
{
    assert_int_equal(story_of("late_frames", "t.pftrace")->counts[GS_EVENT_SPAN], 1024);
}

static void mistakes_are_counted_and_close_no_other_zone(void **state)
{
    FOR_EACH_FORMAT (path) {
        run_scenario("mistakes", path);
        const struct outline *outline = read_outline(path);
        assert_track(outline, "main",
                     "outer@0{ inner@0{ }(unfinished=true) } next@0{ inside@0{ } }");
        assert_track(outline, "other", "its own@0{ }");
        assert_track(outline, "job", "1>job@0 1<");
        assert_int_equal(outline->losses[GS_LOSS_INVALID], 9);
    }
}

static void perfetto_agrees(void **state)
{
    FOR_EACH_FORMAT (path) {
        run_scenario("all_kinds", path);
        run_scenario("own_tracks", gs_test_format("own-%s", path));
    }
    const struct gs_perfetto_result *results = gs_perfetto_query_each(
        GS_LIST("t.pftrace", "t.json", "own-t.pftrace", "own-t.json"),
        GS_LIST("select t.name, s.name, s.category, s.depth, s.dur >= 0 from slice s join "
                "thread_track k on s.track_id = k.id join thread t using (utid) "
                "where t.name != 'Frames' order by s.ts",
                "select key, display_value from args join slice using (arg_set_id) where name = "
                "'typed' and (key glob '*.[idbr]' or key glob '*.both' or key glob '*.result')",
                "select k.name glob '*bytes*', value from counter c join counter_track k on "
                "c.track_id = k.id order by ts",
                "select s.name, s.dur > 0, p.name from slice s left join slice p on s.parent_id = "
                "p.id where s.name in ('load', 'save', 'parse') order by s.ts",
                "select name, track_id in (select id from process_track) from slice where name in "
                "('p', 'g') order by ts",
                "select name, ts - (select max(ts) from slice where name = 'frame'), dur from "
                "slice where name != 'frame' and category != 'gpuspan' order by ts"));
    for (size_t i = 0; i < 2; i++) {
        const char *const *answers = results[i].answers;
        assert_string_equal(results[i].problems, "");
        assert_string_equal(answers[0], "main|outer|cpu.zone|0|1\nmain|function|cpu.zone|1|1\n"
                                        "main|function|cpu.zone|1|1\nmain|rest|physics|2|1\n"
                                        "main|typed|cpu.zone|0|1\nmain|odd|cpu.zone|0|1\n"
                                        "main|none|cpu.zone|0|1\nmain|around|cpu.zone|0|1\n"
                                        "main|t|cpu.zone|1|1\nloader|work|cpu.zone|0|1");
        gs_assert_contains(answers[1], ".i|-9223372036854775808");
        gs_assert_contains(answers[1], ".d|0.25");
        gs_assert_contains(answers[1], ".b|true");
        gs_assert_contains(answers[1], ".both|-2");
        gs_assert_contains(answers[1], ".result|done");
        assert_string_equal(answers[2], "1|1\n0|-0.5\n1|1000000000000000");
        assert_string_equal(answers[3], "load|1|NULL\nload|1|NULL\nsave|1|NULL\nparse|0|load");
        assert_string_equal(answers[4], "p|1\ng|0");
        assert_string_equal(results[2 + i].problems, "");
        assert_string_equal(results[2 + i].answers[5],
                            "parse|0|1000\ncopy|900|300\nfilter|1000|500\ndecode|1500|70");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(zones_nest_and_end_with_their_scope),
        GS_TEST(names_are_copied_and_never_taken_for_ours),
        GS_TEST(arguments_keep_their_types_at_both_ends),
        GS_TEST(too_many_arguments_are_cut_and_logged),
        GS_TEST(instants_have_a_scope),
        GS_TEST(each_counter_has_a_track),
        GS_TEST(async_spans_cross_each_other_and_threads),
        GS_TEST(own_tracks_take_spans_for_earlier_frames),
        GS_TEST(the_starts_of_1024_frames_are_known),
        GS_TEST(mistakes_are_counted_and_close_no_other_zone),
        GS_TEST(perfetto_agrees),
    };
    return GS_RUN_TESTS(tests);
}
