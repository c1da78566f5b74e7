/* Events made by hand, and trees as text. */
#ifndef GPUSPAN_TESTS_TREE_TREES_H
#define GPUSPAN_TESTS_TREE_TREES_H

#include "analysis/tree/tree.h"
#include "tests/support/test.h"
#include "writer/include/gpuspan.h"

extern const struct gs_track frames_track, main_thread, worker_thread, device_queue, own_cpu,
    own_gpu, async_track;

/* Where the functions below send their events. */
extern void (*take_event)(const struct gs_event *event);
/* Sends them to this tree, and destroys it when the test ends. */
struct gs_tree *use_tree(struct gs_tree *tree);

/* Adds `frame` as the event's track needs it. */
void emit(struct gs_event event, uint64_t frame);
void frame_span(uint64_t frame, uint64_t start_ns, uint64_t end_ns);
/* Frame n is from 1000 n to 1000 (n + 1). */
void end_frame(uint64_t frame);
void begin(const struct gs_track *track, const char *name, uint64_t frame, uint64_t time_ns);
void end(const struct gs_track *track, uint64_t time_ns);
void zone(const struct gs_track *track, const char *name, uint64_t frame, uint64_t start_ns,
          uint64_t end_ns);
void span(const struct gs_track *track, enum gs_category category, const char *name, uint64_t frame,
          uint64_t start_ns, uint64_t end_ns);
/* On device_queue. */
void work(enum gs_category category, const char *name, uint64_t start_ns, uint64_t end_ns,
          struct gs_work place);
/* A dispatch in a submit of its own. */
void dispatch(const char *name, uint64_t frame, uint64_t self_ns);

/* Lasts until the test ends. */
const struct gs_tree_view *read_view(struct gs_tree *tree);
/* A line for each node, indented by depth: "name calls mean min max". */
const char *view_text(const struct gs_tree_view *view);
const char *overlay_text(const gpuspan_tree *tree);

#define assert_tree(tree, expected) assert_string_equal(view_text(read_view(tree)), expected)

#endif
