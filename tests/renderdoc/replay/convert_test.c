/* `gpuspan convert CAPTURE.rdc`, against the layer's trace of the same work. */
#include <stdio.h>
#include <string.h>

#include "tests/renderdoc/replay/captures.h"
#include "tests/support/files.h"
#include "tests/support/report.h"

struct actions {
    yajl_val items[1024];
    size_t count;
};

static const char *text_at(yajl_val event, const char *path)
{
    return gs_json_has(event, path) ? gs_json_string(event, path) : "";
}

static struct actions *read_actions(const char *path)
{
    struct actions *actions = gs_test_alloc(sizeof *actions);
    yajl_val events = gs_json_parse(gs_file_read(path, NULL));
    for (size_t i = 0; i < gs_json_count(events, ""); i++) {
        yajl_val event = gs_json_item(events, "", i);
        if (!gs_json_has(event, "args.ordinal"))
            continue;
        assert_true(actions->count < sizeof actions->items / sizeof(yajl_val));
        actions->items[actions->count++] = event;
    }
    return actions;
}

static struct actions *convert(const char *const *scenarios)
{
    gs_capture_scenarios(scenarios);
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "convert", GS_CAPTURE, "-o", "replay.json"));
    return read_actions("replay.json");
}

static void actions_are_the_layers(void **state)
{
    const char *const *scenarios = GS_LIST("specialisation", "entry_point", "names", "awkward_text",
                                           "nested_labels", "vulkan_1_0_actions", "transfers",
                                           "pipeline_libraries", "inline_spirv", "leaked_labels");
    const struct actions *replayed = convert(scenarios);
    GS_RUN_OK(.argv = gs_list_join(GS_LIST(GS_GPUSPAN, "run", "-o", "live.json", "--", GS_SUBJECT),
                                   scenarios));
    const struct actions *live = read_actions("live.json");

    /* The target is cleared before the capture starts. */
    assert_int_equal(replayed->count + 1, live->count);
    assert_true(replayed->count > 530);
    const char *const *paths = GS_LIST("cat", "name", "args.command", "args.labels", "args.hash",
                                       "args.vs_hash", "args.fs_hash", "args.cs_hash");
    for (size_t i = 0; i < replayed->count; i++) {
        for (const char *const *path = paths; *path; path++)
            assert_string_equal(text_at(replayed->items[i], *path),
                                text_at(live->items[i + 1], *path));
        assert_int_equal(gs_json_integer(replayed->items[i], "args.ordinal"),
                         gs_json_integer(live->items[i + 1], "args.ordinal"));
    }
    assert_string_not_equal(text_at(replayed->items[1], "args.hash"),
                            text_at(replayed->items[2], "args.hash"));
    assert_string_equal(text_at(replayed->items[4], "name"), "rain");
    assert_string_equal(text_at(replayed->items[10], "args.labels"), "bad \ufffd\ufffd bytes");

    yajl_val diff = gs_json_parse(GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "diff", "live.json",
                                                            "replay.json", "--format", "json"))
                                      .out);
    size_t shaders = 0;
    for (size_t i = 0; i < gs_json_count(diff, "rows"); i++) {
        yajl_val row = gs_json_item(diff, "rows", i);
        const char *kind = gs_json_string(row, "kind");
        if (strcmp(kind, "draw") != 0 && strcmp(kind, "dispatch") != 0)
            continue;
        assert_string_equal(gs_json_string(row, "matched_by"), "hash");
        shaders++;
    }
    assert_true(shaders >= 7);
}

static void sub_draws_are_one_action_in_one_frame(void **state)
{
    /* As RenderDoc's event browser numbers them, from the first draw. */
    static const struct {
        int64_t event, draws;
    } expected[] = {{0, 0}, {2, 3}, {7, 2}, {10, 0}, {12, 2}, {18, 1}, {21, 0}};
    const struct actions *actions = convert(GS_LIST("sub_draws"));
    assert_int_equal(actions->count, sizeof expected / sizeof expected[0]);
    int64_t first_event = gs_json_integer(actions->items[0], "args.event_id");
    int64_t end_ns = 0;
    for (size_t i = 0; i < actions->count; i++) {
        yajl_val args = gs_json_get(actions->items[i], "args");
        assert_int_equal(gs_json_integer(args, "event_id") - first_event, expected[i].event);
        assert_int_equal(gs_json_has(args, "draws") ? gs_json_integer(args, "draws") : 0,
                         expected[i].draws);
        assert_int_equal((int64_t)(gs_json_number(actions->items[i], "ts") * 1000 + 0.5), end_ns);
        end_ns += gs_json_integer(args, "self_ns");
    }
    assert_true(end_ns > 0);

    const char *report = GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "replay.json")).out;
    gs_assert_contains(report, "7 calls over 1 frame");
    gs_assert_contains(report, "the times are RenderDoc's");
    gs_assert_contains(report, "laid end to end");
    gs_assert_contains(report, "0 dropped, 1 untimed");
    gs_assert_contains(report, "whose count is 0");
}

static void a_buffers_later_runs_are_untimed(void **state)
{
    const struct actions *actions = convert(GS_LIST("labels_across_submits"));
    assert_int_equal(actions->count, 3);
    for (size_t i = 0; i < actions->count; i++) {
        assert_string_equal(text_at(actions->items[i], "args.labels"), "queue/spanning");
        assert_int_equal(gs_json_integer(actions->items[i], "args.submit"), i);
    }
    const char *report = GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "report", "replay.json")).out;
    gs_assert_contains(report, "0 dropped, 1 untimed");
    gs_assert_contains(report, "times a command buffer once");
}

/* The real module, but the nth replay gives every event the nth of five times. It also fails if the
 * replay has a socket open, or is being traced. */
static const char known_times[] =
    "import glob, os, sys\n"
    "sys.path.remove(os.getcwd())\n"
    "del sys.modules['renderdoc']\n"
    "import renderdoc\n"
    "class Changed:\n"
    "    def __init__(self, real, **changes): vars(self).update(changes, real=real)\n"
    "    def __getattr__(self, name): return getattr(self.real, name)\n"
    "times = iter([9, 1, 100, 7, 2])\n"
    "def fetch(results):\n"
    "    assert not any('socket:' in os.path.realpath(p) for p in glob.glob('/proc/self/fd/*'))\n"
    "    assert 'GPUSPAN' not in os.environ\n"
    "    value = Changed(None, d=next(times) / 1e6)\n"
    "    return [Changed(None, eventId=r.eventId, value=value) for r in results]\n"
    "def control(result, c):\n"
    "    return result, Changed(c, FetchCounters=lambda ids: fetch(c.FetchCounters(ids)))\n"
    "renderdoc.OpenCaptureFile = lambda real=renderdoc.OpenCaptureFile: Changed(\n"
    "    file := real(), OpenCapture=lambda *given: control(*file.OpenCapture(*given)))\n";

static void times_are_medians_of_sums_and_no_port_is_open(void **state)
{
    gs_capture_scenarios(GS_LIST("sub_draws"));
    assert_int_equal(rename(GS_CAPTURE, "no ending \xff"), 0);
    gs_file_write_text("renderdoc.py", known_times);
    GS_RUN_OK(.argv = GS_LIST(GS_GPUSPAN, "convert", "no ending \xff", "-o", "replay.json"),
              .env = GS_LIST(gs_test_format("PYTHONPATH=%s", gs_test_scratch()), "GPUSPAN=1"));
    const struct actions *actions = read_actions("replay.json");
    assert_int_equal(gs_json_integer(actions->items[0], "args.self_ns"), 7000);
    assert_int_equal(gs_json_integer(actions->items[1], "args.self_ns"), 3 * 7000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(actions_are_the_layers),
        GS_TEST(sub_draws_are_one_action_in_one_frame),
        GS_TEST(a_buffers_later_runs_are_untimed),
        GS_TEST(times_are_medians_of_sums_and_no_port_is_open),
    };
    return GS_RUN_TESTS(tests);
}
