/* gpuspan report --by frame */
#include <string.h>
#include <sys/stat.h>

#include "tests/frames/game.h"

static void text_view_of_both_formats(void **state)
{
    for (enum gs_format format = 0; format <= GS_FORMAT_CHROME; format++) {
        const char *path = gs_test_format("a%s", gs_format_ending(format));
        gs_game_write(path);
        assert_string_equal(
            strstr(GS_REPORT_OUT("--by", "frame", path), "Frames"),
            "Frames    12 (0 to 11) in 175 ms, 68.6 a second\n"
            "\n"
            " share     mean      min   median      p95      p99      max  in a frame\n"
            "100.0%  14.6 ms  10.0 ms  10.0 ms  30.0 ms  30.0 ms  30.0 ms  frame time\n"
            " 39.4%  5.75 ms  4.00 ms  4.00 ms  18.0 ms  18.0 ms  18.0 ms  GPU busy\n"
            " 60.6%  8.83 ms  4.00 ms  6.00 ms  26.0 ms  26.0 ms  26.0 ms  GPU idle\n"
            " 47.4%  6.92 ms  5.00 ms  5.00 ms  22.0 ms  22.0 ms  22.0 ms  GPU submitted\n"
            " 20.6%  3.00 ms  2.00 ms  2.00 ms  14.0 ms  14.0 ms  14.0 ms  CPU waiting\n"
            "  8.6%  1.25 ms     0 ns     0 ns  15.0 ms  15.0 ms  15.0 ms  CPU compiling\n"
            "\n"
            "Frame 2: 30.0 ms, 20.0 ms over the median; GPU busy 4.00 ms, idle 26.0 ms\n"
            "  +20.0 ms  zone      update/physics: 22.0 ms, usually 2.00 ms\n"
            "\n"
            "Frame 4: 25.0 ms, 15.0 ms over the median; GPU busy 4.00 ms, idle 21.0 ms\n"
            "  +15.0 ms  compile   water: 15.0 ms, usually none\n"
            "\n"
            "Frame 7: 22.0 ms, 12.0 ms over the median; GPU busy 18.0 ms, idle 4.00 ms\n"
            "  +17.0 ms  draw      terrain of frame 6: 20.0 ms, usually 3.00 ms\n"
            "  +12.0 ms  wait      vkWaitForFences: 14.0 ms, usually 2.00 ms\n"
            "\n"
            "Frame 8: 16.0 ms, 6.00 ms over the median; GPU busy 10.0 ms, idle 6.00 ms\n"
            "  +6.00 ms  dispatch  blur: 8.00 ms in 4 calls, usually 2.00 ms in 1 call\n"
            "\n"
            "Frame 9: 12.0 ms, 2.00 ms over the median; GPU busy 4.00 ms, idle 8.00 ms\n"
            "  No shader, compile, wait or zone stands out.\n"
            "\n"
            "0 dropped, 0 untimed\n");
    }
}

/* A run of 100 frames that take 10 ms, but for frame 0, which takes 110 and compiles for 100. */
static void write_slow_start(const char *path, uint64_t every)
{
    struct gs_game *game = gs_game_start(path, "game", 42);
    GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_PROCESS, GS_UINT_ARG("every", every));
    gs_game_call(game, GS_CATEGORY_CPU_COMPILE, "water", 0, 0, 100);
    for (uint64_t frame = 0; frame < 100; frame += every) {
        uint64_t end = 110 + 10 * frame;
        gs_game_work(game, &game->graphics, "terrain", frame, end - 5, end - 1);
        gs_game_frame(game, frame, frame ? end - 10 : 0, end);
    }
    gs_game_save(game);
}

/* Frame 0 uploads for 100 ms, and each of the 100 frames draws for 4. */
static void the_start_up_counts_once_in_the_gpu_time_of_a_frame(void **state)
{
    for (uint64_t every = 1; every <= 10; every += 9) {
        struct gs_game *game = gs_game_start("a.pftrace", "game", 42);
        GS_TRACE_RECORD(game->trace, &game->itself, GS_RECORD_PROCESS, GS_UINT_ARG("every", every));
        gs_game_work(game, &game->graphics, "upload", 0, 0, 100);
        for (uint64_t frame = 0; frame < 100; frame += every) {
            uint64_t end = 110 + 10 * frame;
            gs_game_work(game, &game->graphics, "terrain", frame, end - 5, end - 1);
            gs_game_frame(game, frame, frame ? end - 10 : 0, end);
        }
        gs_game_save(game);
        gs_assert_contains(GS_REPORT_OUT("a.pftrace"), " frames, 5.00 ms a frame\n");
        gs_assert_contains(GS_REPORT_OUT("--frames=10-", "a.pftrace"),
                           " frames, 4.00 ms a frame\n");
    }
}

static void the_start_up_counts_once_in_the_means_of_sampled_frames(void **state)
{
    for (uint64_t every = 1; every <= 10; every += 9) {
        write_slow_start("a.pftrace", every);
        const char *text = GS_REPORT_OUT("--by=frame", "a.pftrace");
        gs_assert_contains(text, ", 90.9 a second\n");
        gs_assert_contains(text, "100.0%  11.0 ms");
        gs_assert_contains(text, " 36.4%  4.00 ms");
        gs_assert_contains(text, "  9.1%  1.00 ms");
        text = GS_REPORT_OUT("--tree", "a.pftrace");
        gs_assert_contains(text, "11.0 ms on average");
        gs_assert_contains(text, " 36.4%  4.00 ms      1");
        gs_assert_contains(text, "  9.1%  1.00 ms   0.01");

        gs_assert_contains(GS_REPORT_OUT("--by=frame", "--frames=10-", "a.pftrace"),
                           "100.0%  10.0 ms");
        gs_assert_contains(GS_REPORT_OUT("--tree", "--frames=10-", "a.pftrace"),
                           "10.0 ms on average");
        gs_assert_contains(GS_REPORT_OUT("--by=frame", "--frames=0", "a.pftrace"),
                           "100.0%   110 ms");
    }
}

static void json_view(void **state)
{
    gs_game_write("a.pftrace");
    yajl_val report = GS_REPORT("--by=frame", "--top=3", "a.pftrace");
    gs_assert_report_whole(report);
    assert_int_equal(gs_json_integer(report, "schema"), 1);
    assert_int_equal(gs_json_integer(report, "frames"), 12);
    yajl_val process = gs_json_get(report, "by_frame.0");
    assert_int_equal(gs_json_integer(process, "time.p99_ns"), 30 * GS_MS);
    assert_int_equal(gs_json_integer(process, "gpu_busy.total_ns"), 69 * GS_MS);
    assert_int_equal(gs_json_integer(process, "gpu_idle.total_ns"), 106 * GS_MS);
    assert_int_equal(gs_json_integer(process, "gpu_submitted.total_ns"), 83 * GS_MS);
    assert_int_equal(gs_json_count(process, "slowest"), 3);
    assert_int_equal(gs_json_integer(process, "slowest.2.frame"), 7);
    yajl_val terrain = gs_json_get(process, "slowest.2.differences.0");
    assert_string_equal(gs_json_string(terrain, "name"), "terrain");
    assert_string_equal(gs_json_string(terrain, "hash"),
                        gs_json_string(GS_REPORT("a.pftrace"), "rows.0.hash"));
    assert_int_equal(gs_json_integer(terrain, "frame"), 6);
    assert_int_equal(gs_json_integer(terrain, "time_ns"), 20 * GS_MS);
    assert_int_equal(gs_json_integer(terrain, "typical_ns"), 3 * GS_MS);
}

/* Frame 7 is busy with the work of frame 6, which is not among those chosen. */
static void csv_has_a_row_for_each_chosen_frame(void **state)
{
    gs_game_write("a.pftrace");
    struct gs_result result =
        GS_REPORT_RUN("--by=frame", "--format=csv", "--frames=7-8", "a.pftrace");
    assert_string_equal(
        result.out, "process,pid,frame,start_ns,time_ns,gpu_busy_ns,gpu_idle_ns,gpu_submitted_ns,"
                    "wait_ns,compile_ns,gpu_calls\n"
                    "game,42,7,1105000000,22000000,18000000,4000000,5000000,14000000,0,2\n"
                    "game,42,8,1127000000,16000000,10000000,6000000,11000000,2000000,0,5\n");
    assert_string_equal(result.err, "0 dropped, 0 untimed\n");
}

static void add_frames(struct gs_game *game, uint64_t count, uint64_t last_time)
{
    for (uint64_t frame = 0; frame < count; frame++)
        gs_game_frame(game, frame, frame * 10, frame * 10 + (frame == count - 1 ? last_time : 10));
}

static void many_short_compiles_are_summed(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    for (uint64_t i = 0; i < 100; i++)
        gs_game_call(game, GS_CATEGORY_CPU_COMPILE, gs_test_format("%d", (int)i), 2, 20 + i,
                     21 + i);
    add_frames(game, 3, 110);
    gs_game_save(game);
    gs_assert_contains(
        GS_REPORT_OUT("--by=frame", "a.pftrace"),
        "median\n   +100 ms  compile  100 smaller ones: 100 ms in 100 calls, usually "
        "none\n\n");
    assert_int_equal(gs_json_integer(GS_REPORT("--by=frame", "a.pftrace"),
                                     "by_frame.0.slowest.0.differences.0.summed"),
                     100);
}

static void cpu_time_counts_in_the_frame_in_which_it_passed(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    gs_game_begin(game, "main loop", 0, 0);
    gs_game_call(game, GS_CATEGORY_CPU_WAIT, "clFinish", 3, 39, 70);
    gs_game_end(game, 80);
    add_frames(game, 5, 40);
    gs_game_save(game);
    gs_assert_contains(GS_REPORT_OUT("--by=frame", "a.pftrace"),
                       "median\n  +30.0 ms  wait  clFinish: 30.0 ms, usually none\n\n");
}

static void the_programs_gpu_track_explains_but_is_not_busy_time(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    add_frames(game, 3, 30);
    gs_game_work(game, &game->own_gpu, "encode", 2, 20, 45);
    gs_game_save(game);
    yajl_val process = gs_json_get(GS_REPORT("--by=frame", "a.pftrace"), "by_frame.0");
    assert_int_equal(gs_json_integer(process, "gpu_busy.total_ns"), 0);
    assert_int_equal(gs_json_integer(process, "gpu_submitted.total_ns"), 0);
    assert_string_equal(gs_json_string(process, "slowest.0.differences.0.kind"), "gpu zone");
}

static void gaps_are_neither_frames_nor_idle_time(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    gs_game_frame(game, 5, 50, 60);
    gs_game_work(game, &game->graphics, "terrain", 5, 55, 65);
    gs_game_work(game, &game->graphics, "terrain", 899, 8998, 9001);
    gs_game_frame(game, 900, 9000, 9010);
    gs_game_frame(game, 901, 9010, 9020);
    gs_game_save(game);
    const char *text = GS_REPORT_OUT("--by=frame", "a.pftrace");
    gs_assert_contains(text, "Frames    3 (5 to 901, with 1 gap) in 30.0 ms, 100.0 a second\n");
    gs_assert_contains(text, "No frame was slower than the median.");
    gs_assert_contains(text, "3.00 ms of GPU work was submitted outside these frames.");
    assert_int_equal(
        gs_json_integer(GS_REPORT("--by=frame", "a.pftrace"), "by_frame.0.gpu_idle.total_ns"),
        24 * GS_MS);
    gs_assert_refused(GS_REPORT_RUN("--by=frame", "--frames=7-9", "a.pftrace"), "a gap there");
    gs_assert_refused(GS_REPORT_RUN("--by=frame", "--frames=899", "a.pftrace"),
                      "no frame within --frames has both its start and its end");
}

static void processes_in_a_gzipped_folder_stay_apart(void **state)
{
    assert_int_equal(mkdir("parts", 0700), 0);
    for (uint32_t pid = 0; pid < 11; pid++) {
        struct gs_game *game =
            gs_game_start(gs_test_format("parts/%02u.pftrace", pid), "rank", 100 + pid);
        add_frames(game, pid, 10);
        gs_game_save(game);
    }
    GS_RUN_OK(.argv = GS_LIST("gzip", "-r", "parts"));
    yajl_val report = GS_REPORT("--by=frame", "parts");
    assert_int_equal(gs_json_count(report, "by_frame"), 10);
    for (size_t i = 0; i < 10; i++) {
        assert_int_equal(gs_json_integer(gs_json_item(report, "by_frame", i), "pid"), 101 + i);
        assert_int_equal(gs_json_integer(gs_json_item(report, "by_frame", i), "frames"), 1 + i);
    }
    const char *text = GS_REPORT_OUT("--by=frame", "parts");
    gs_assert_contains(text, "\nProcess   rank, pid 102\nFrames    2 (0 to 1)");
    gs_assert_contains(text, "And 2 more with frames");
}

static void no_frames_is_explained(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    gs_game_work(game, &game->compute, "blur", 0, 0, 1);
    gs_game_save(game);
    struct gs_result result = GS_REPORT_RUN("--by=frame", "a.pftrace");
    gs_assert_refused(result, "the trace has no frames");
    gs_assert_contains(result.err, "--frame-zone");
}

static void hostile_names_stay_text_and_kernels_are_shortened(void **state)
{
    static const char name[] = "=a,\"b\"\x1b[2J\n%s";
    static const char kernel[] = "void lib::sum<float>(float*)";
    struct gs_game *game = gs_game_start("a.pftrace", name, 1);
    gs_game_begin(game, name, 2, 20);
    gs_game_end(game, 50);
    gs_game_work(game, &game->cuda, kernel, 2, 20, 30);
    add_frames(game, 3, 40);
    gs_game_save(game);
    const char *text = GS_REPORT_OUT("--by=frame", "a.pftrace", "a.pftrace");
    gs_assert_contains(text, "zone      =a,\"b\"\\x1b[2J\\n%s: 30.0 ms");
    gs_assert_contains(text, "dispatch  sum<float>: 10.0 ms");
    gs_assert_lacks(text, "\x1b");
    gs_assert_contains(GS_REPORT_OUT("--by=frame", "--format=csv", "a.pftrace"),
                       "\n\"'=a,\"\"b\"\"\\x1b[2J\n%s\",1,0,");
    yajl_val slow = gs_json_get(GS_REPORT("--by=frame", "a.pftrace"), "by_frame.0.slowest.0");
    assert_string_equal(gs_json_string(slow, "differences.0.name"), name);
    assert_string_equal(gs_json_string(slow, "differences.1.name"), kernel);
}

static void a_narrow_terminal_keeps_the_end_of_a_zones_path(void **state)
{
    struct gs_game *game = gs_game_start("a.pftrace", "game", 1);
    for (const char *const *name = GS_LIST("the main loop of it all", "update", "physics"); *name;
         name++)
        gs_game_begin(game, *name, 2, 20);
    gs_game_end(game, 50);
    add_frames(game, 3, 40);
    gs_game_save(game);
    const char *command = "stty cols 60; '" GS_GPUSPAN "' report --by frame a.pftrace";
    struct gs_result result = GS_RUN_OK(.argv = GS_LIST("script", "-qec", command, "/dev/null"),
                                        .env = GS_LIST("NO_COLOR=1", "SHELL=/bin/sh"));
    gs_assert_contains(result.out, "  +30.0 ms  zone  …/update/physics: 30.0 ms, usually none\r\n");
}

static void both_views_of_vkcube(void **state)
{
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "--", "vkcube", "--c", "20"), .display = true,
              .foreign = true);
    int64_t self_ns = gs_json_integer(GS_REPORT("gpuspan.pftrace"), "self_ns");
    yajl_val report = GS_REPORT("--by=frame", "gpuspan.pftrace");
    gs_assert_report_whole(report);
    yajl_val process = gs_json_get(report, "by_frame.0");
    assert_int_equal(gs_json_integer(process, "frames"), 20);
    assert_int_equal(gs_json_integer(process, "gpu_submitted.total_ns"), self_ns);
    int64_t busy_ns = self_ns + gs_json_integer(report, "compile_ns");
    assert_in_range(gs_json_integer(process, "gpu_busy.total_ns"), 1, busy_ns);
    assert_true(gs_json_integer(process, "gpu_busy.max_ns") <=
                gs_json_integer(process, "time.max_ns"));
    assert_true(gs_json_integer(process, "wait.total_ns") > 0);

    yajl_val tree = GS_REPORT("--tree", "gpuspan.pftrace");
    int64_t gpu_ns = 0;
    for (size_t i = 0; i < gs_json_count(tree, "tracks"); i++)
        if (gs_json_has(gs_json_item(tree, "tracks", i), "api"))
            gpu_ns += gs_json_integer(gs_json_item(tree, "tracks", i), "total_ns");
    assert_int_equal(gpu_ns, busy_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(text_view_of_both_formats),
        GS_TEST(the_start_up_counts_once_in_the_gpu_time_of_a_frame),
        GS_TEST(the_start_up_counts_once_in_the_means_of_sampled_frames),
        GS_TEST(json_view),
        GS_TEST(csv_has_a_row_for_each_chosen_frame),
        GS_TEST(many_short_compiles_are_summed),
        GS_TEST(cpu_time_counts_in_the_frame_in_which_it_passed),
        GS_TEST(the_programs_gpu_track_explains_but_is_not_busy_time),
        GS_TEST(gaps_are_neither_frames_nor_idle_time),
        GS_TEST(processes_in_a_gzipped_folder_stay_apart),
        GS_TEST(no_frames_is_explained),
        GS_TEST(hostile_names_stay_text_and_kernels_are_shortened),
        GS_TEST(a_narrow_terminal_keeps_the_end_of_a_zones_path),
        GS_TEST(both_views_of_vkcube),
    };
    return GS_RUN_TESTS(tests);
}
