/* The table of shaders, on traces with zones, gaps and a flight recorder. */
#include "tests/frames/game.h"

static void zones_alone_point_to_the_tree(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    gs_game_begin(game, "load", 0, 0);
    gs_game_end(game, 5);
    gs_game_work(game, &game->own_gpu, "encode", 0, 0, 5);
    gs_game_save(game);
    assert_string_equal(GS_REPORT_OUT("a.pftrace"),
                        "Trace     a.pftrace\n"
                        "Program   ./game\n"
                        "\n"
                        "The trace has 2 zones and no timed GPU work.\n"
                        "For a tree of the zones: gpuspan report --tree 'a.pftrace'\n"
                        "0 dropped, 0 untimed\n");
    assert_int_equal(gs_json_integer(GS_REPORT("a.pftrace"), "zones"), 2);
}

static void time_per_frame_is_of_the_frames_own_work(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    gs_game_work(game, &game->graphics, "terrain", 5, 50, 52);
    gs_game_frame(game, 5, 50, 60);
    gs_game_work(game, &game->graphics, "upload", GS_NONE, 100, 200);
    gs_game_frame(game, 900, 9000, 9010);
    gs_game_work(game, &game->graphics, "terrain", 900, 9000, 9004);
    gs_game_work(game, &game->own_gpu, "encode", 900, 9000, 9050);
    gs_game_work(game, &game->graphics, "terrain", 901, 9010, 9020);
    gs_game_save(game);
    gs_assert_contains(
        GS_REPORT_OUT("a.pftrace"),
        "116 ms in 4 calls over 2 frames, 3.00 ms a frame and 110 ms outside them\n");
    gs_assert_contains(
        GS_REPORT_OUT("--frames=900-", "a.pftrace"),
        "14.0 ms in 2 calls over 1 frame, 4.00 ms a frame and 10.0 ms outside them\n");
    yajl_val report = GS_REPORT("a.pftrace");
    assert_int_equal(gs_json_integer(report, "frames"), 2);
    assert_int_equal(gs_json_integer(report, "outside_frames_ns"), 110 * GS_MS);
    assert_int_equal(gs_json_count(report, "rows"), 2);
}

static struct gs_game *start_recorder(const char *path)
{
    struct gs_game *game = gs_game_start(path, "game", 1);
    GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_RECORDER, GS_UINT_ARG("frames", 300));
    for (uint64_t frame = 7; frame <= 8; frame++)
        GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_HISTORY,
                        GS_TEXT_ARG("cause", "hitch"), GS_UINT_ARG("slow_frame", frame),
                        GS_UINT_ARG("slow_ns", (100 - frame) * GS_MS));
    return game;
}

static void a_flight_recorders_writes_are_summed_up(void **state)
{
    struct gs_game *game = start_recorder("a.pftrace");
    GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_HISTORY, GS_TEXT_ARG("cause", "end"));
    gs_game_save(game);
    const char *text = GS_REPORT_OUT("a.pftrace");
    gs_assert_contains(text,
                       "Flight recorder: written 2 times at a hitch (worst: frame 7, 93.0 ms), "
                       "at the end\n");
    gs_assert_lacks(text, "never written");
    assert_int_equal(gs_json_integer(GS_REPORT("a.pftrace"), "history.1.slow_frame"), 8);

    gs_trace_save(start_recorder("killed.pftrace")->trace, "killed.pftrace");
    gs_assert_contains(GS_REPORT_OUT("killed.pftrace"), "latest history was never written");
}

static void without_frames_shares_are_of_the_history_written(void **state)
{
    struct gs_game *game = start_recorder("a.pftrace");
    gs_game_begin(game, "step", 0, 900);
    gs_game_end(game, 920);
    const uint64_t starts[] = {100, 900, 910};
    for (size_t i = 0; i < GS_COUNT_OF(starts); i++)
        GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_HISTORY,
                        GS_UINT_ARG("start_ns", starts[i] * GS_MS),
                        GS_UINT_ARG("end_ns", (starts[i] + 20) * GS_MS));
    gs_game_save(game);
    const char *text = GS_REPORT_OUT("--tree", "a.pftrace");
    gs_assert_contains(text, "for the 50.0 ms recorded\n");
    gs_assert_contains(text, " 40.0%  20.0 ms ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(zones_alone_point_to_the_tree),
        GS_TEST(time_per_frame_is_of_the_frames_own_work),
        GS_TEST(a_flight_recorders_writes_are_summed_up),
        GS_TEST(without_frames_shares_are_of_the_history_written),
    };
    return GS_RUN_TESTS(tests);
}
