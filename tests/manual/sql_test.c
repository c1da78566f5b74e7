/* The manual's SQL recipes give, in Perfetto, the answers worked out by hand for a small trace. */
#include <string.h>

#include "tests/reader/traces.h"
#include "tests/support/files.h"
#include "tests/support/perfetto.h"

static const char *const expected[] = {
    "shadows|000000000000000a|2|20\nterrain|000000000000000b|1|5\nsky|000000000000000c|1|0",
    "terrain|11|2|600\nshadows|10|1|36\nshadows|10|1|36\nsky|4|1|3",
    "submit|1|7|7",
    "3|water|20",
    "41|2|5",
};
#define RECIPE_COUNT (sizeof expected / sizeof *expected)

static const struct gs_process game = {.id = 1, .pid = 41, .name = "game"};
static const struct gs_process crashed = {.id = 2, .pid = 42, .name = "crashed"};
static const struct gs_track game_track = {0, GS_TRACK_PROCESS, &game, .name = "game"};
static const struct gs_track thread = {1, GS_TRACK_THREAD, &game, .tid = 41, .name = "main"};
static const struct gs_track queue = {2, GS_TRACK_QUEUE, &game, .name = "GPU", .api = "vulkan"};
static const struct gs_track namesake = {3, GS_TRACK_QUEUE, &crashed, .name = "GPU",
                                         .api = "vulkan"};

static struct gs_event span(const struct gs_track *track, enum gs_category category,
                            const char *name, uint64_t start_ns, uint64_t end_ns)
{
    return (struct gs_event){.track = track,
                             .category = category,
                             .name = name,
                             .start_ns = start_ns,
                             .end_ns = end_ns,
                             .work = GS_NO_WORK};
}

static void add_draw(struct gs_trace *trace, struct gs_event draw, uint64_t hash,
                     struct gs_arg size, uint64_t instances)
{
    const struct gs_shader shader = {.hash = hash, .hash_of = "spirv"};
    const struct gs_arg args[] = {size, GS_UINT_ARG("instances", instances)};
    draw.shader = &shader;
    draw.args = args;
    draw.arg_count = 2;
    gs_trace_add(trace, &draw);
}

static void add_compile(struct gs_trace *trace, const char *name, uint64_t start_ns, uint64_t frame)
{
    struct gs_event compile = span(&thread, GS_CATEGORY_CPU_COMPILE, name, start_ns, start_ns + 20);
    compile.args = &GS_UINT_ARG("frame", frame);
    compile.arg_count = 1;
    gs_trace_add(trace, &compile);
}

static void save_trace(const char *path)
{
    struct gs_trace *trace = gs_trace_create(GS_FORMAT_PERFETTO);
    add_compile(trace, "terrain", 10, 0);
    add_compile(trace, "water", 40, 3);

    struct gs_event call = span(&thread, GS_CATEGORY_CPU_SUBMIT, "vkQueueSubmit", 92, 95);
    struct gs_event batch = span(&queue, GS_CATEGORY_GPU_SUBMIT, "submit", 99, 116);
    call.flow_out = batch.flow_in = 1;
    gs_trace_add(trace, &call);
    gs_trace_add(trace, &batch);

    const enum gs_category draw = GS_CATEGORY_GPU_DRAW;
    add_draw(trace, span(&queue, draw, "shadows", 100, 110), 0xa, GS_UINT_ARG("vertices", 36), 1);
    add_draw(trace, span(&queue, draw, "terrain", 104, 115), 0xb, GS_UINT_ARG("indices", 600), 2);
    add_draw(trace, span(&queue, draw, "sky", 108, 112), 0xc, GS_UINT_ARG("vertices", 3), 1);
    GS_TRACE_RECORD(trace, &game_track, GS_RECORD_END, GS_UINT_ARG("dropped", 2),
                    GS_UINT_ARG("untimed", 5));

    add_draw(trace, span(&namesake, draw, "shadows", 102, 112), 0xa, GS_UINT_ARG("vertices", 36),
             1);
    gs_trace_save(trace, path);
}

static void recipes_give_the_known_answers(void **state)
{
    static const char fence[] = "```sql\n";
    const char *at = gs_file_read(GS_SOURCE_DIR "/docs/trace-format.md", NULL);
    assert_int_equal(gs_count_occurrences(at, fence), RECIPE_COUNT);
    const char *recipes[RECIPE_COUNT + 1] = {0};
    for (size_t i = 0; i < RECIPE_COUNT; i++) {
        at = strstr(at, fence) + strlen(fence);
        recipes[i] = gs_test_format("%.*s", (int)(strstr(at, "```") - at), at);
    }

    save_trace("trace.pftrace");
    const char *const *answers = gs_perfetto_query("trace.pftrace", recipes);
    for (size_t i = 0; i < RECIPE_COUNT; i++)
        assert_string_equal(answers[i], expected[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(recipes_give_the_known_answers),
    };
    return GS_RUN_TESTS(tests);
}
