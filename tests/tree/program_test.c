/* A real Vulkan program's overlay, against what it did and against its trace file. */
#include <string.h>

#include "reader/reader.h"
#include "tests/support/command.h"
#include "tests/tree/trees.h"

static const char *run_program(const char *trace, const char *detail)
{
    return GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "run", "--output", trace, "--detail", detail, "--",
                                     GS_TEST_BIN_DIR "/overlay_program"))
        .out;
}

static bool add_event(void *tree, const struct gs_event *event)
{
    return gs_tree_add(tree, event);
}

/* Of the frames that the program kept. */
static const struct gs_tree_view *tree_of_file(const char *trace)
{
    struct gs_tree *tree = use_tree(gs_tree_create(4, 7));
    struct gs_reader *reader = gs_reader_create(add_event, tree);
    assert_non_null(reader);
    enum gs_read_status status = gs_reader_read(reader, trace);
    gs_reader_destroy(reader);
    assert_int_equal(status, GS_READ_COMPLETE);
    return read_view(tree);
}

/* Siblings may stand in another order, since the overlay saw earlier frames too. */
static void assert_same_lines(const char *overlay, const struct gs_tree_view *view)
{
    const char *lines = gs_test_format("\n%s", overlay);
    char *rest = gs_test_format("%s", view_text(view));
    assert_int_equal(gs_count_occurrences(overlay, "\n"), view->node_count);
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        gs_assert_contains(lines, gs_test_format("\n%s\n", line));
}

static const char *shape_of_track(const struct gs_tree_view *view, const char *api)
{
    const char *shape = "";
    for (size_t i = 0; i < view->track_count; i++) {
        const struct gs_tree_track *track = &view->tracks[i];
        if (strcmp(track->api ? track->api : "", api) != 0)
            continue;
        for (const struct gs_tree_node *node = track->root + 1;
             node <= track->root + track->root->descendants; node++)
            shape = gs_test_format("%s%*s%s %g\n", shape, (int)node->depth, "", node->name,
                                   node->calls);
    }
    return shape;
}

static void the_overlay_is_what_the_program_did(void **state)
{
    const char *overlay = run_program("a.pftrace", "draw");
    gs_assert_contains(overlay, "codec 2 5800 4300 7300\n"
                                " decode 1 5500 4000 7000\n"
                                " filter 1 300 300 300\n");
    gs_assert_contains(overlay, "game 0 ");
    const struct gs_tree_view *view = tree_of_file("a.pftrace");
    assert_same_lines(overlay, view);
    assert_string_equal(shape_of_track(view, ""), " loop 0\n"
                                                  "  render 1\n"
                                                  "   vkQueueSubmit 1\n"
                                                  "   vkQueueWaitIdle 1\n");
    assert_string_equal(shape_of_track(view, "vulkan"), " loop 1\n"
                                                        "  render 1\n"
                                                        "   world 1\n"
                                                        "    render pass 64x64: leaves 1\n"
                                                        "     trees 2\n"
                                                        "      leaves 6\n"
                                                        "   blur 2\n"
                                                        "   (outside timed commands) 1\n");
}

static void coarser_details_rank_passes_and_submits(void **state)
{
    const char *overlay = run_program("pass.json", "pass");
    const struct gs_tree_view *view = tree_of_file("pass.json");
    assert_same_lines(overlay, view);
    assert_string_equal(shape_of_track(view, "vulkan"), " loop 1\n"
                                                        "  render 1\n"
                                                        "   world 1\n"
                                                        "    render pass 64x64: leaves 1\n"
                                                        "   blur 2\n"
                                                        "   (outside timed commands) 1\n");
    overlay = run_program("submit.pftrace", "submit");
    view = tree_of_file("submit.pftrace");
    assert_same_lines(overlay, view);
    assert_string_equal(shape_of_track(view, "vulkan"), " loop 1\n"
                                                        "  render 1\n"
                                                        "   submit 1\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {GS_TEST(the_overlay_is_what_the_program_did),
                                       GS_TEST(coarser_details_rank_passes_and_submits)};
    return GS_RUN_TESTS(tests);
}
