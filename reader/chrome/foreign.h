/* Chrome JSON from other tools; see docs/other-formats.md. Its events stand in any order, and what
 * explains them may come last. So all are collected, then arranged, then emitted as ours would be.
 *
 * What returns false or NULL has left the reason in source->input. */
#ifndef GPUSPAN_READER_CHROME_FOREIGN_H
#define GPUSPAN_READER_CHROME_FOREIGN_H

#include "model/self_time.h"
#include "reader/chrome/object.h"

#define GS_FOREIGN_MAX_BYTES ((size_t)2 << 30)

struct gs_foreign_process {
    const char *pid;
    const char *name;
    uint32_t number;
};

enum gs_foreign_track {
    GS_FOREIGN_MAIN,
    GS_FOREIGN_QUEUE,
    GS_FOREIGN_OVERLAPS,
    GS_FOREIGN_TRACK_COUNT,
};

/* What a viewer shows as one row: a tid, a counter, or a process's async spans. */
struct gs_foreign_row {
    struct gs_foreign_process *process;
    enum gs_track_kind kind;
    const char *tid;
    const char *name;
    bool has_work;

    struct gs_busy_time busy;
    unsigned depth;
    struct gs_item *innermost;
    struct gs_item *last_work;
    struct gs_item *last_other;
    struct gs_item *awaiting_flow; /* where one starts that ends at this row's next span */
    struct gs_source_track *tracks[GS_FOREIGN_TRACK_COUNT];
};

/* At one time, they are taken in this order. */
enum gs_item_kind {
    GS_ITEM_SPAN,
    GS_ITEM_FRAME,
    GS_ITEM_FLOW_START,
    GS_ITEM_FLOW_STEP,
    GS_ITEM_FLOW_END,
    GS_ITEM_FLOW_END_AT_NEXT,
    GS_ITEM_INSTANT,
    GS_ITEM_PROCESS_INSTANT,
    GS_ITEM_GLOBAL_INSTANT,
    GS_ITEM_COUNTER,
    GS_ITEM_BEGIN,
    GS_ITEM_END,
};

struct gs_arg_range {
    uint32_t first;
    uint32_t count;
};

/* Texts are interned. */
struct gs_item {
    struct gs_foreign_row *row;
    const char *name;
    const char *category_name;
    uint64_t start_ns;
    uint64_t end_ns;
    union {
        uint64_t key; /* pairs a begin with its end, or the events of a flow */
        double value;
        uint64_t flow_in; /* a span's, once arranged */
    };
    struct gs_item *outer;       /* only while pairing or nesting */
    struct gs_arg_range args[2]; /* of the event, and of its end */
    uint32_t place;
    uint32_t frame;       /* plus 1; 0 for none */
    uint32_t flow_number; /* plus 1 */
    uint8_t flow_count;
    uint8_t kind;     /* enum gs_item_kind */
    uint8_t category; /* enum gs_category */
    uint8_t track;    /* enum gs_foreign_track */
    bool is_unfinished;
};

/* What the user is told of, with a count. */
enum gs_remark {
    GS_REMARK_UNKNOWN_PHASE,
    GS_REMARK_STRAY_END,
    GS_REMARK_NOT_A_NUMBER,
    GS_REMARK_UNFINISHED,
    GS_REMARK_OVERLAP,
    GS_REMARK_LOOSE_FLOW,
    GS_REMARK_EXCESS_ARG,
    GS_REMARK_UNKNOWN_MEMBER,
    GS_REMARK_OTHER_DATA,
    GS_REMARK_NO_QUEUE,
    GS_REMARK_OVERLAPPING_STEP,
    GS_REMARK_COUNT,
};

struct gs_foreign_device {
    uint64_t number;
    const char *name;
};

/* All zeros but for `source` is an empty one. */
struct gs_foreign {
    struct gs_source *source;
    size_t size;
    struct gs_map texts;
    struct gs_map processes;
    struct gs_map rows;
    uint32_t process_count;
    GS_ARRAY(struct gs_item) items;
    GS_ARRAY(struct gs_arg) args;
    GS_ARRAY(struct gs_foreign_device) devices;
    uint64_t remarks[GS_REMARK_COUNT];
    uint64_t untimed;
    uint64_t fingerprint; /* tells this file's processes and flows from another's */
    uint64_t last_ns;
    uint64_t shift_ns; /* added to every time, so that none is negative */

    bool is_kineto;
    bool is_intercept;
    const char *api;
    struct gs_foreign_process *only_process; /* stands for all pids, if set */
    bool has_rank;
    uint64_t rank;
    uint64_t base_time_ns; /* the wall clock at time 0, if known */
};

/* foreign.c */
bool gs_foreign_add(struct gs_foreign *foreign, const struct gs_chrome_object *json);
void gs_foreign_finish(struct gs_foreign *foreign);
const char *gs_foreign_text(struct gs_foreign *foreign, const char *text, size_t length);
struct gs_foreign_row *gs_foreign_row(struct gs_foreign *foreign, const char *pid,
                                      enum gs_track_kind kind, const char *tid);
bool gs_foreign_keep_args(struct gs_foreign *foreign, const struct gs_arg *args, size_t count,
                          struct gs_arg_range *range);
bool gs_foreign_add_device(struct gs_foreign *foreign, uint64_t number, const char *name);
/* A map with room for a key for each item. */
bool gs_foreign_init_map(struct gs_foreign *foreign, struct gs_map *map);

static inline bool gs_foreign_put(struct gs_foreign *foreign, struct gs_map *map, uint64_t key,
                                  void *value)
{
    return gs_map_put(map, key, value) || gs_input_out_of_memory(&foreign->source->input);
}

static inline struct gs_foreign_process *gs_foreign_process_of(const struct gs_foreign *foreign,
                                                               const struct gs_item *item)
{
    return foreign->only_process ? foreign->only_process : item->row->process;
}

/* tools.c: what Kineto and the Intercept Layer mean. */
/* Reads the value of a member beside "traceEvents". Also false at the end of the file. */
bool gs_foreign_read_member(struct gs_foreign *foreign, struct gs_scanner *scanner,
                            const char *key);
/* Given whole spans in start order, finds GPU work, devices and frames. It may add items. */
bool gs_foreign_recognise(struct gs_foreign *foreign);

/* arrange.c: pairs, sorts and nests the items, and ties flows to spans. */
bool gs_foreign_arrange(struct gs_foreign *foreign);

/* emit.c */
bool gs_foreign_emit(struct gs_foreign *foreign);

#endif
