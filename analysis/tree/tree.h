/* Events to a tree of times per frame for each track: of whole traces, or of the latest frames.
 *
 * Frames. Means are over the frames that have a span. What is in no frame, or in one that never
 * ended, is left out. A node that is absent from a frame takes 0 there, so that is its min. A
 * process with no frame span at all has one tree for its run, as if that were a single frame. Under
 * --every, means estimate those of a full trace, as sampling.h describes.
 *
 * Threads. Zones nest, and submits, waits and compiles stand in the zone that they ran in. Each is
 * a call in the frame in which it began, and each frame gets the part of its time that lies in
 * that frame. So a zone around the main loop is 100% of every frame, whether it ends or not.
 *
 * Queues. Work counts in the frame in which it was submitted, with its self time, under the zones
 * that it was submitted from and then its labels and pass, as those nest. Shaders are told apart by
 * hash, as are passes that have no times inside, and all else by name. The time of a zone, label or
 * pass is that of the costs in it, where a remainder is a node of its own. What first calls spent
 * compiling is one node under the track. A zone's calls are its batches.
 *
 * Async spans, and those on the program's own tracks, stand side by side by name. Each counts whole
 * in its frame, so where they overlap they may add up to more than the frame. An async span counts
 * once it has ended.
 *
 * A tree copies what it needs of an event. It never blocks, and is not thread-safe. This folder is
 * also part of libgpuspan.so, so it may use libc alone and nothing else of analysis/. */
#ifndef GPUSPAN_ANALYSIS_TREE_TREE_H
#define GPUSPAN_ANALYSIS_TREE_TREE_H

#include "analysis/tree/costs.h"
#include "analysis/tree/limits.h"

struct gs_tree_node {
    const char *name;     /* from the traced program, as valid UTF-8 */
    const char *category; /* "gpu.draw"; of a track, "cpu" or "gpu"; of an overflow, "overflow" */
    bool is_overflow;
    bool lacks_time; /* it ran, but has no time of its own, and its times here are 0 */
    bool has_hash;
    uint64_t hash;
    uint32_t depth;     /* 0 for a track, whose time is the sum of its children's */
    size_t descendants; /* they follow it, so its next sibling is at this + 1 + descendants */
    uint64_t total_calls;
    uint64_t total_ns;
    double calls; /* this and the rest are per frame */
    double mean_ns;
    uint64_t min_ns;
    uint64_t max_ns;
    double percent; /* of the mean frame, from 0 to 100 */
};

struct gs_tree_track {
    struct gs_process process;
    enum gs_track_kind kind; /* GS_TRACK_QUEUE is GPU, all others CPU */
    uint32_t tid;
    const char *api; /* queues only, else NULL */
    enum gs_queue_api queue_api;
    uint64_t frames; /* how many the means are over; 0 if its process has none */
    double frame_ns; /* their mean; with none, the length of the run or of its history */
    /* The track itself, under its last name. Siblings are in order of first appearance. */
    const struct gs_tree_node *root;
};

/* Tracks with nothing to show are left out. The others are by process, then by first appearance. */
struct gs_tree_view {
    const struct gs_tree_track *tracks;
    size_t track_count;
    size_t node_count;
    /* These three are of the process that has the most frames. */
    uint64_t frames;
    uint64_t last_frame;
    double frame_ns;
    bool has_overflow;
    /* Spans that came too late for their frame, and async spans past 16,384 open at once. */
    uint64_t left_out;
};

struct gs_tree;

/* It covers the frames from first_frame to last_frame, which may be GS_NONE. Gives NULL if memory
 * ran out. */
struct gs_tree *gs_tree_create(uint64_t first_frame, uint64_t last_frame);
void gs_tree_destroy(struct gs_tree *tree);

/* Takes every event, in file order. Returns false once memory has run out. */
bool gs_tree_add(struct gs_tree *tree, const struct gs_event *event);
/* A caller that works out the costs itself uses these two instead. */
bool gs_tree_add_event(struct gs_tree *tree, const struct gs_event *event);
bool gs_tree_add_cost(struct gs_tree *tree, const struct gs_cost *cost);

/* Call it after the last event. The view is one allocation, which outlives the tree and which the
 * caller frees. Gives NULL if memory ran out. */
struct gs_tree_view *gs_tree_read(struct gs_tree *tree);

/* A live tree is of the latest frames, and may be read at any time. It is empty until a frame has
 * ended. If it starts after frame 0, it skips its first frame, of which it has missed a part, and
 * does not know the zones that were open.
 *
 * Spans on queues and on the program's own tracks come late. The means of such a track leave out
 * the newest frames for as long as its spans have been seen to take, unless it has spans for them.
 * A device's queue makes up for those with older frames. Past 64 MiB, fewer frames are kept. */
struct gs_tree *gs_tree_create_live(uint32_t kept_frames);
void gs_tree_keep(struct gs_tree *tree, uint32_t kept_frames);
/* Forgets the frames that have ended. */
void gs_tree_clear(struct gs_tree *tree);

#endif
