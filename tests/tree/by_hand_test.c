/* Trees worked out by hand. Each line is "name calls mean min max". */
#include <stdio.h>

#include "tests/tree/trees.h"

static struct gs_tree *whole_tree(void)
{
    return use_tree(gs_tree_create(0, GS_NONE));
}

static void two_frames_and_a_bit(void)
{
    begin(&main_thread, "draw", 0, 100);
    zone(&main_thread, "cull", 0, 110, 150);
    span(&main_thread, GS_CATEGORY_CPU_COMPILE, "sky", 0, 200, 500);
    zone(&main_thread, "cull", 0, 500, 520);
    end(&main_thread, 700);
    span(&main_thread, GS_CATEGORY_CPU_WAIT, "wait", 0, 800, 900);
    frame_span(0, 0, 1000);
    begin(&main_thread, "draw", 1, 1100);
    zone(&main_thread, "cull", 1, 1110, 1130);
    end(&main_thread, 1300);
    span(&main_thread, GS_CATEGORY_CPU_WAIT, "wait", 1, 1300, 3800);
    frame_span(1, 1000, 4000);
    zone(&main_thread, "shut down", 2, 4100, 9000);
}

static void zones_nest_with_their_calls(void **state)
{
    struct gs_tree *tree = whole_tree();
    two_frames_and_a_bit();
    emit((struct gs_event){GS_EVENT_TRACK_NAME, .track = &main_thread, .name = "render\xff"},
         GS_NONE);
    const struct gs_tree_view *view = read_view(tree);
    assert_string_equal(view_text(view), "render\xef\xbf\xbd 2 1700 700 2700\n"
                                         " draw 1 400 200 600\n"
                                         "  cull 1.5 40 20 60\n"
                                         "  sky 0.5 150 0 300\n"
                                         " wait 1 1300 100 2500\n");
    assert_int_equal(view->frames, 2);
    assert_int_equal(view->last_frame, 1);
    assert_true(view->frame_ns == 2000);
    const struct gs_tree_node *nodes = view->tracks[0].root;
    assert_true(nodes[1].percent == 20);
    assert_int_equal(nodes[1].descendants, 2);
    assert_string_equal(nodes[0].category, "cpu");
    assert_string_equal(nodes[3].category, "cpu.compile");
}

static void a_range_picks_frames(void **state)
{
    struct gs_tree *tree = use_tree(gs_tree_create(1, 5));
    two_frames_and_a_bit();
    assert_tree(tree, "main 2 2700 2700 2700\n"
                      " draw 1 200 200 200\n"
                      "  cull 1 20 20 20\n"
                      " wait 1 2500 2500 2500\n");
    tree = use_tree(gs_tree_create(7, 7));
    two_frames_and_a_bit();
    assert_tree(tree, "");
}

static void order_is_by_first_appearance_in_the_range(void **state)
{
    struct gs_tree *tree = use_tree(gs_tree_create(1, 1));
    zone(&main_thread, "last", 0, 900, 950);
    zone(&main_thread, "first", 1, 1000, 1010);
    zone(&main_thread, "last", 1, 1900, 1950);
    end_frame(0);
    end_frame(1);
    assert_tree(tree, "main 2 60 60 60\n first 1 10 10 10\n last 1 50 50 50\n");
}

static void a_long_zone_is_shared_among_its_frames(void **state)
{
    struct gs_tree *tree = whole_tree();
    begin(&main_thread, "loop", 0, 0);
    zone(&worker_thread, "load", 0, 900, 2300);
    for (uint64_t frame = 0; frame < 4; frame++) {
        zone(&main_thread, "step", frame, frame * 1000, frame * 1000 + 10);
        end_frame(frame);
    }
    assert_tree(tree, "main 0.25 1000 1000 1000\n"
                      " loop 0.25 1000 1000 1000\n"
                      "  step 1 10 10 10\n"
                      "worker 0.25 350 0 1000\n"
                      " load 0.25 350 0 1000\n");
}

static void time_between_frames_is_left_out(void **state)
{
    struct gs_tree *tree = whole_tree();
    end(&main_thread, 1);
    begin(&main_thread, "epoch", GS_NONE, 10);
    zone(&main_thread, "set up", GS_NONE, 20, 90);
    zone(&main_thread, "step", 0, 100, 200);
    frame_span(0, 100, 200);
    dispatch("stray", GS_NONE, 5);
    zone(&main_thread, "step", 50, 700, 1000);
    end(&main_thread, 1500);
    frame_span(50, 700, 1000);
    assert_tree(tree, "main 0 200 100 300\n"
                      " epoch 0 200 100 300\n"
                      "  step 1 200 100 300\n");
}

static void without_frames_the_tree_is_of_the_run(void **state)
{
    struct gs_tree *tree = whole_tree();
    begin(&main_thread, "main", 0, 0);
    zone(&main_thread, "step", 0, 100, 200);
    zone(&main_thread, "step", GS_NONE, 300, 350);
    dispatch("add", 0, 400);
    const struct gs_tree_view *view = read_view(tree);
    assert_string_equal(view_text(view), "main 1 400 400 400\n"
                                         " main 1 400 400 400\n"
                                         "  step 2 150 150 150\n"
                                         "queue 1 400 400 400\n"
                                         " add 1 400 400 400\n");
    assert_int_equal(view->tracks[0].frames, 0);
    assert_true(view->tracks[0].root[2].percent == 37.5);
}

#define AT(self_ns, labels) ((struct gs_work){0, 7, 0, self_ns, NULL, labels, "render/a\\/b"})

static void labels_and_passes_nest_either_way(void **state)
{
    struct gs_tree *tree = whole_tree();
    work(GS_CATEGORY_GPU_SUBMIT, "submit", 0, 900, AT(GS_NONE, NULL));
    work(GS_CATEGORY_GPU_PASS, "shadows", 10, 200, AT(GS_NONE, "scene"));
    work(GS_CATEGORY_GPU_DRAW, "depth", 20, 100, AT(80, "scene/opaque"));
    work(GS_CATEGORY_GPU_DRAW, "depth", 50, 130, AT(30, "scene/opaque"));
    work(GS_CATEGORY_GPU_COPY, "copy", 190, 250, AT(60, "scene"));
    work(GS_CATEGORY_GPU_PASS, "colour", 300, 500, AT(GS_NONE, "scene/lit"));
    work(GS_CATEGORY_GPU_DRAW, "pbr", 310, 400, AT(90, "scene/lit/opaque"));
    work(GS_CATEGORY_GPU_COPY, "clear", 400, 410, AT(10, "scene/lit"));
    work(GS_CATEGORY_GPU_DISPATCH, "blur", 450, 470, AT(20, NULL));
    work(GS_CATEGORY_GPU_LABEL, "scene", 10, 500, AT(GS_NONE, NULL));
    work(GS_CATEGORY_GPU_LABEL, "opaque", 20, 100, AT(GS_NONE, "scene"));
    work(GS_CATEGORY_GPU_LABEL, "opaque", 50, 130, AT(GS_NONE, "scene"));
    work(GS_CATEGORY_GPU_LABEL, "lit", 300, 500, AT(GS_NONE, "scene"));
    work(GS_CATEGORY_GPU_LABEL, "opaque", 310, 400, AT(GS_NONE, "scene/lit"));
    work(GS_CATEGORY_GPU_LABEL, "empty", 500, 500, AT(GS_NONE, NULL));
    work(GS_CATEGORY_GPU_PASS, "colour", 600, 700, AT(GS_NONE, "scene/lit"));
    work(GS_CATEGORY_GPU_LABEL, "lit", 600, 700, AT(GS_NONE, "scene"));
    work(GS_CATEGORY_GPU_DISPATCH, "tone", 900, 905,
         (struct gs_work){0, 8, .self_ns = 5, .zone = "render"});
    end_frame(0);
    assert_tree(tree, "queue 7 905 905 905\n"
                      " render 2 905 905 905\n"
                      "  a/b 1 900 900 900\n"
                      "   scene 1 520 520 520\n"
                      "    shadows 1 190 190 190\n"
                      "     opaque 2 110 110 110\n"
                      "      depth 2 110 110 110\n"
                      "     (outside its draws) 1 80 80 80\n"
                      "    copy 1 50 50 50\n"
                      "    lit 2 280 280 280\n"
                      "     colour 2 280 280 280\n"
                      "      opaque 1 90 90 90\n"
                      "       pbr 1 90 90 90\n"
                      "      clear 1 10 10 10\n"
                      "      (outside its draws) 2 180 180 180\n"
                      "   blur 1 20 20 20\n"
                      "   (outside timed commands) 1 360 360 360\n"
                      "  tone 1 5 5 5\n");
}

static void a_ranked_pass_or_submit_is_the_work(void **state)
{
    struct gs_tree *tree = whole_tree();
    work(GS_CATEGORY_GPU_PASS, "pass", 0, 100,
         (struct gs_work){0, 0, .self_ns = 100, .labels = "ui"});
    work(GS_CATEGORY_GPU_COPY, "copy", 50, 100, (struct gs_work){0, 0, .self_ns = 0});
    work(GS_CATEGORY_GPU_SUBMIT, "submit", 90, 400, (struct gs_work){0, 1, .self_ns = 300});
    end_frame(0);
    assert_tree(tree, "queue 3 400 400 400\n"
                      " ui 1 100 100 100\n"
                      "  pass 1 100 100 100\n"
                      " copy 1 0 0 0\n"
                      " submit 1 300 300 300\n");
}

static void shaders_differ_by_hash_and_processes_by_frames(void **state)
{
    struct gs_tree *tree = whole_tree();
    static const struct gs_process other = {2, 200, "other"};
    static const struct gs_track queue = {9, GS_TRACK_QUEUE, &other, .name = "stream", "cuda"};
    end_frame(0);
    end_frame(1);
    for (uint64_t i = 0; i < 3; i++)
        take_event(&(struct gs_event){GS_EVENT_SPAN, GS_CATEGORY_GPU_DISPATCH, .track = &queue,
                                      .name = "main", .shader = &(struct gs_shader){.hash = i % 2},
                                      .work.self_ns = 10});
    dispatch("add", 1, 8);
    const struct gs_tree_view *view = read_view(tree);
    assert_string_equal(view_text(view), "queue 0.5 4 0 8\n"
                                         " add 0.5 4 0 8\n"
                                         "stream 3 30 30 30\n"
                                         " main 2 20 20 20\n"
                                         " main 1 10 10 10\n");
    assert_int_equal(view->tracks[1].process.pid, 200);
    assert_string_equal(view->tracks[1].api, "cuda");
    assert_true(view->tracks[1].root[2].has_hash);
    assert_int_equal(view->tracks[1].root[2].hash, 1);
}

static void async_event(enum gs_event_kind kind, uint64_t id, uint64_t frame, uint64_t time_ns)
{
    emit((struct gs_event){kind, GS_CATEGORY_CPU_ZONE, .track = &async_track, .name = "load",
                           .async_id = id, .start_ns = time_ns},
         frame);
}

static void own_and_async_spans_count_whole(void **state)
{
    struct gs_tree *tree = whole_tree();
    end_frame(0);
    end_frame(1);
    span(&own_gpu, GS_CATEGORY_OTHER, "decode", 1, 1000, 1900);
    span(&own_gpu, GS_CATEGORY_OTHER, "filter", 0, 100, 2100);
    span(&own_gpu, GS_CATEGORY_OTHER, "decode", 0, 0, 700);
    async_event(GS_EVENT_ASYNC_BEGIN, 1, 0, 500);
    async_event(GS_EVENT_ASYNC_END, 2, GS_NONE, 1300);
    async_event(GS_EVENT_ASYNC_BEGIN, 3, 1, 1000);
    async_event(GS_EVENT_ASYNC_BEGIN, 2, 1, 1200);
    async_event(GS_EVENT_ASYNC_END, 1, GS_NONE, 1800);
    assert_tree(tree, "codec 1.5 1800 900 2700\n"
                      " decode 1 800 700 900\n"
                      " filter 0.5 1000 0 2000\n"
                      "async 1 700 100 1300\n"
                      " load 1 700 100 1300\n");
}

static void what_is_too_late_or_never_ends_is_counted(void **state)
{
    struct gs_tree *tree = whole_tree();
    begin(&main_thread, "loop", 0, 0);
    begin(&worker_thread, "keeps up", 5000, 5000000);
    for (uint64_t frame = 0; frame < 5000; frame++)
        end_frame(frame);
    end(&main_thread, 4999500);
    span(&own_cpu, GS_CATEGORY_CPU_ZONE, "late", 5000 - GS_TREE_OPEN_FRAMES, 0, 5000);
    span(&own_cpu, GS_CATEGORY_CPU_ZONE, "too late", 4999 - GS_TREE_OPEN_FRAMES, 0, 5000);
    for (uint64_t id = 0; id < 16384 + 2; id++)
        async_event(GS_EVENT_ASYNC_BEGIN, id, 4999, 0);
    const struct gs_tree_view *view = read_view(tree);
    assert_string_equal(view_text(view), "main 0.0002 999.9 500 1000\n"
                                         " loop 0.0002 999.9 500 1000\n"
                                         "own 0.0002 1 0 5000\n"
                                         " late 0.0002 1 0 5000\n");
    assert_int_equal(view->left_out, 3);
}

static void zones_and_frames_may_come_in_long_turns(void **state)
{
    const uint64_t turn = 70000;
    struct gs_tree *tree = whole_tree();
    for (uint64_t frame = 0; frame < turn; frame++)
        zone(&main_thread, "step", frame, frame * 1000, frame * 1000 + 10);
    for (uint64_t frame = 0; frame < 2 * turn; frame++)
        end_frame(frame);
    for (uint64_t frame = turn; frame < 2 * turn; frame++)
        zone(&main_thread, "step", frame, frame * 1000, frame * 1000 + 30);
    const struct gs_tree_view *view = read_view(tree);
    assert_string_equal(view_text(view), "main 1 20 10 30\n step 1 20 10 30\n");
    assert_int_equal(view->left_out, 0);
}

static void unique_names_overflow_and_keep_their_time(void **state)
{
    struct gs_tree *tree = whole_tree();
    const uint64_t count = GS_TREE_MAX_TRACK_NODES + 100;
    for (uint64_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "op, seq = %u", (unsigned)i);
        begin(&main_thread, name, 0, i * 10);
        if (i >= GS_TREE_MAX_TRACK_NODES)
            zone(&main_thread, "inner", 0, i * 10, i * 10 + 1);
        end(&main_thread, i * 10 + 3);
    }
    zone(&worker_thread, "spared", 0, 0, 1);
    const struct gs_tree_view *view = read_view(tree);
    assert_true(view->has_overflow);
    assert_int_equal(view->tracks[0].root->total_ns, count * 3);
    assert_int_equal(view->tracks[0].root->descendants, GS_TREE_MAX_TRACK_NODES + 1);
    gs_assert_contains(view_text(view), " (others) 100 300 300 300\nworker 1 1 1 1\n spared ");
}

static void deep_recursion_overflows(void **state)
{
    struct gs_tree *tree = whole_tree();
    for (uint64_t i = 0; i < 500; i++)
        begin(&main_thread, "walk", 0, i);
    for (uint64_t i = 0; i < 500; i++)
        end(&main_thread, 501 + i);
    zone(&main_thread, "after", 0, 2000, 2001);
    const struct gs_tree_node *nodes = read_view(tree)->tracks[0].root;
    assert_int_equal(nodes->descendants, GS_TREE_MAX_DEPTH + 2);
    assert_true(nodes[GS_TREE_MAX_DEPTH + 1].is_overflow);
    assert_int_equal(nodes[GS_TREE_MAX_DEPTH + 1].total_ns, 1000 - 2 * GS_TREE_MAX_DEPTH);
    assert_int_equal(nodes[GS_TREE_MAX_DEPTH + 2].depth, 1);
}

static void large_frames_are_kept_as_far_as_memory_goes(void **state)
{
    enum {
        FRAMES = 360,
        SHADERS = 3100
    };
    struct gs_tree *tree = use_tree(gs_tree_create_live(FRAMES));
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        for (uint64_t i = 0; i < SHADERS; i++)
            take_event(&(struct gs_event){
                GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = &device_queue, .name = "shader",
                .shader = &(struct gs_shader){.hash = i}, .work = {frame, .self_ns = 2}});
        end_frame(frame);
    }
    const struct gs_tree_view *view = read_view(tree);
    assert_in_range(view->frames, FRAMES / 2, FRAMES - 1);
    assert_int_equal(view->last_frame, FRAMES - 1);
    assert_true(view->tracks[0].root->mean_ns == 2 * SHADERS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(zones_nest_with_their_calls),
        GS_TEST(a_range_picks_frames),
        GS_TEST(order_is_by_first_appearance_in_the_range),
        GS_TEST(a_long_zone_is_shared_among_its_frames),
        GS_TEST(time_between_frames_is_left_out),
        GS_TEST(without_frames_the_tree_is_of_the_run),
        GS_TEST(labels_and_passes_nest_either_way),
        GS_TEST(a_ranked_pass_or_submit_is_the_work),
        GS_TEST(shaders_differ_by_hash_and_processes_by_frames),
        GS_TEST(own_and_async_spans_count_whole),
        GS_TEST(what_is_too_late_or_never_ends_is_counted),
        GS_TEST(zones_and_frames_may_come_in_long_turns),
        GS_TEST(unique_names_overflow_and_keep_their_time),
        GS_TEST(deep_recursion_overflows),
        GS_TEST(large_frames_are_kept_as_far_as_memory_goes),
    };
    return GS_RUN_TESTS(tests);
}
