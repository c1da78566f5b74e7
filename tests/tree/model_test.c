/* Random programs, whose tracks' events arrive in any interleaving, against a table of the time of
 * every path in every frame. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "tests/support/random.h"
#include "tests/tree/trees.h"

enum {
    SEEDS = 150,
    FRAMES = 12,
    MAX_EVENTS = 400,
    MAX_ROWS = 400,
    DEPTH = 3,
    PATH_SIZE = 64
};
enum {
    FRAME_SOURCE,
    MAIN_SOURCE,
    WORKER_SOURCE,
    QUEUE_SOURCE,
    OWN_SOURCE,
    SOURCES
};

struct source {
    struct gs_event events[MAX_EVENTS];
    uint64_t frames[MAX_EVENTS];
    size_t count;
};

struct row {
    char path[PATH_SIZE];
    uint64_t calls[FRAMES];
    uint64_t ns[FRAMES];
    bool checks_calls;
};

static struct model {
    struct gs_random random;
    uint64_t starts[FRAMES + 1]; /* the last frame never ends */
    uint64_t ends[FRAMES];
    struct source sources[SOURCES];
    struct row rows[MAX_ROWS];
    size_t row_count;
} model;

static const char *const names[] = {"a", "b", "c"};

static uint64_t below(uint64_t limit)
{
    return gs_random_below(&model.random, limit);
}

static struct row *row_of(const char *path)
{
    for (size_t i = 0; i < model.row_count; i++)
        if (strcmp(model.rows[i].path, path) == 0)
            return &model.rows[i];
    assert_true(model.row_count < MAX_ROWS);
    struct row *row = &model.rows[model.row_count++];
    snprintf(row->path, sizeof row->path, "%s", path);
    return row;
}

static void queue_up(int source, struct gs_event event, uint64_t frame)
{
    struct source *list = &model.sources[source];
    assert_true(list->count < MAX_EVENTS);
    list->frames[list->count] = frame;
    list->events[list->count++] = event;
}

static uint64_t frame_at(uint64_t time_ns)
{
    for (uint64_t frame = 0; frame < FRAMES; frame++)
        if (time_ns >= model.starts[frame] && time_ns < model.ends[frame])
            return frame;
    return time_ns >= model.starts[FRAMES] ? FRAMES : GS_NONE;
}

static void note(const char *path, uint64_t frame, uint64_t calls, uint64_t ns)
{
    struct row *row = row_of(path);
    row->checks_calls |= calls > 0;
    if (frame < FRAMES) {
        row->calls[frame] += calls;
        row->ns[frame] += ns;
    }
}

static void note_stretch(const char *path, uint64_t start_ns, uint64_t end_ns)
{
    note(path, frame_at(start_ns), 1, 0);
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        uint64_t from = start_ns > model.starts[frame] ? start_ns : model.starts[frame];
        uint64_t to = end_ns < model.ends[frame] ? end_ns : model.ends[frame];
        note(path, frame, 0, to > from ? to - from : 0);
    }
}

static void make_thread(int source, const struct gs_track *track)
{
    char paths[DEPTH + 2][PATH_SIZE];
    uint64_t starts[DEPTH + 2];
    size_t depth = 0;
    snprintf(paths[0], PATH_SIZE, "/%s", track->name);
    uint64_t pace = 30 + below(300);
    for (uint64_t now = 0; now < model.starts[FRAMES] + 50; now += 1 + below(pace)) {
        struct gs_event event = {GS_EVENT_BEGIN, GS_CATEGORY_CPU_ZONE, .track = track,
                                 .name = names[below(3)], .start_ns = now};
        uint64_t choice = below(5);
        if (depth && choice < 2) {
            event.kind = GS_EVENT_END;
        } else {
            if (choice == 2 || depth == DEPTH) {
                event.kind = GS_EVENT_SPAN;
                event.category = GS_CATEGORY_CPU_WAIT;
                event.name = "wait";
                event.end_ns = now += below(pace);
            }
            starts[++depth] = event.start_ns;
            stpcpy(stpcpy(stpcpy(paths[depth], paths[depth - 1]), "/"), event.name);
        }
        queue_up(source, event, event.kind == GS_EVENT_END ? GS_NONE : frame_at(event.start_ns));
        if (event.kind == GS_EVENT_BEGIN)
            continue;
        note_stretch(paths[depth], starts[depth], now);
        if (--depth == 0)
            note_stretch(paths[0], starts[1], now);
    }
    if (depth)
        note_stretch(paths[0], starts[1], UINT64_MAX);
    for (; depth; depth--)
        note_stretch(paths[depth], starts[depth], UINT64_MAX);
}

static void make_late_spans(void)
{
    static const char *const zones[] = {"", "x", "x/y"};
    static const char *const labels[] = {"", "l", "l/m", "m"};
    for (uint64_t i = 0; i < 60; i++) {
        uint64_t frame = below(FRAMES + 1);
        struct gs_event event = {GS_EVENT_SPAN, GS_CATEGORY_GPU_DRAW, .track = &device_queue,
                                 .name = names[below(3)], .end_ns = below(200)};
        event.work = (struct gs_work){frame, i, .self_ns = 1 + below(100)};
        event.work.zone = zones[below(3)];
        event.work.labels = labels[below(4)];
        queue_up(QUEUE_SOURCE, event, frame);
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "/queue%s%s%s%s/%s", *event.work.zone ? "/" : "",
                 event.work.zone, *event.work.labels ? "/" : "", event.work.labels, event.name);
        for (char *slash; (slash = strrchr(path, '/')); *slash = '\0')
            note(path, frame, slash[1] != 'l' && slash[1] != 'm', event.work.self_ns);

        event.track = &own_cpu;
        event.category = GS_CATEGORY_CPU_ZONE;
        queue_up(OWN_SOURCE, event, frame);
        snprintf(path, sizeof path, "/own/%s", event.name);
        note(path, frame, 1, event.end_ns);
        note("/own", frame, 1, event.end_ns);
    }
}

static void make_program(uint64_t seed)
{
    memset(&model, 0, sizeof model);
    model.random.state = seed;
    uint64_t gap_ns = seed % 2 * 100;
    for (uint64_t frame = 0; frame < FRAMES; frame++) {
        model.ends[frame] = model.starts[frame] + 1 + below(300);
        model.starts[frame + 1] = model.ends[frame] + below(gap_ns);
        queue_up(FRAME_SOURCE,
                 (struct gs_event){GS_EVENT_SPAN, GS_CATEGORY_FRAME, .track = &frames_track,
                                   .start_ns = model.starts[frame], .end_ns = model.ends[frame]},
                 frame);
    }
    make_thread(MAIN_SOURCE, &main_thread);
    make_thread(WORKER_SOURCE, &worker_thread);
    make_late_spans();
}

/* A live tree is read on the way, which must change nothing. */
static void play(struct gs_tree *live)
{
    size_t done[SOURCES] = {0};
    size_t left = 0;
    for (size_t i = 0; i < SOURCES; i++)
        left += model.sources[i].count;
    while (left) {
        size_t from = below(SOURCES);
        const struct source *source = &model.sources[from];
        for (uint64_t run = below(from ? 20 : 3); run && done[from] < source->count; run--) {
            size_t at = done[from]++;
            if (from == QUEUE_SOURCE)
                take_event(&source->events[at]);
            else
                emit(source->events[at], source->frames[at]);
            left--;
        }
        if (live)
            free(gs_tree_read(live));
    }
}

static void compare(const struct gs_tree_view *view, uint64_t first, uint64_t last,
                    bool threads_only)
{
    struct gs_tree_node found[MAX_ROWS] = {0};
    for (size_t i = 0; i < view->track_count; i++) {
        char paths[8][PATH_SIZE] = {""};
        const struct gs_tree_node *root = view->tracks[i].root;
        for (const struct gs_tree_node *node = root; node <= root + root->descendants; node++) {
            char *path = paths[node->depth + 1];
            stpcpy(stpcpy(stpcpy(path, paths[node->depth]), "/"), node->name);
            found[row_of(path) - model.rows] = *node;
        }
    }
    assert_int_equal(view->frames, last - first + 1);
    for (size_t i = 0; i < model.row_count; i++) {
        const struct row *row = &model.rows[i];
        if (threads_only && (row->path[1] == 'q' || row->path[1] == 'o'))
            continue;
        struct gs_tree_node expected = {.min_ns = UINT64_MAX};
        for (uint64_t frame = first; frame <= last; frame++) {
            uint64_t ns = row->ns[frame];
            expected.total_calls += row->checks_calls ? row->calls[frame] : ns > 0;
            expected.total_ns += ns;
            expected.min_ns = ns < expected.min_ns ? ns : expected.min_ns;
            expected.max_ns = ns > expected.max_ns ? ns : expected.max_ns;
        }
        if (found[i].total_calls != expected.total_calls ||
            found[i].total_ns != expected.total_ns || found[i].min_ns != expected.min_ns ||
            found[i].max_ns != expected.max_ns)
            gs_test_fail("%s should have %u calls and %u ns in:\n%s", row->path,
                         (unsigned)expected.total_calls, (unsigned)expected.total_ns,
                         view_text(view));
    }
}

static void whole_trees_match(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        make_program(seed);
        uint64_t first = seed % 3 ? 0 : below(FRAMES);
        uint64_t last = seed % 3 ? FRAMES - 1 : first + below(FRAMES - first);
        struct gs_tree *tree = use_tree(gs_tree_create(first, seed % 3 ? GS_NONE : last));
        play(NULL);
        compare(read_view(tree), first, last, false);
    }
}

static void live_trees_match(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        make_program(seed);
        uint32_t kept = 1 + (uint32_t)below(FRAMES);
        struct gs_tree *tree = use_tree(gs_tree_create_live(kept));
        play(tree);
        compare(read_view(tree), FRAMES - kept, FRAMES - 1, true);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {GS_TEST(whole_trees_match), GS_TEST(live_trees_match)};
    return GS_RUN_TESTS(tests);
}
