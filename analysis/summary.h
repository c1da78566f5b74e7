/* What a trace says of itself: who wrote it, on what, and what is missing from it. */
#ifndef GPUSPAN_ANALYSIS_SUMMARY_H
#define GPUSPAN_ANALYSIS_SUMMARY_H

#include "analysis/event_facts.h"
#include "base/array.h"
#include "base/map.h"
#include "model/losses.h"

/* The records of one kind are kept up to this size, and only counted beyond it. */
#define GS_RECORD_LIST_MAX_BYTES ((size_t)8 << 20)

/* A copy of a record's arguments. A process's also has its `name` and `pid`. */
struct gs_record {
    struct gs_arg *args; /* one allocation, with the texts */
    size_t arg_count;
    size_t size;
};

enum gs_record_kind {
    GS_RECORD_KIND_PROCESS,
    GS_RECORD_KIND_DEVICE,
    GS_RECORD_KIND_NOTICE,
    GS_RECORD_KIND_IN_FLIGHT,
    GS_RECORD_KIND_HISTORY,
    /* Made from the instants of failed commands: `calls`, `api`, `name`, `status`, maybe `hash`. */
    GS_RECORD_KIND_FAILED,
    GS_RECORD_KIND_COUNT,
};

struct gs_record_list {
    GS_ARRAY(struct gs_record *) kept;
    uint64_t left_out;
    size_t size;
};

struct gs_loss_counts {
    uint64_t by_kind[GS_LOSS_KIND_COUNT]; /* may include reasons that this version doesn't know */
    uint64_t by_reason[GS_LOSS_COUNT];
};

enum gs_write_cause {
    GS_WRITE_HITCH,
    GS_WRITE_TRIGGER,
    GS_WRITE_CALL,
    GS_WRITE_DEVICE_LOSS,
    GS_WRITE_END,
    GS_WRITE_OTHER,
    GS_WRITE_CAUSE_COUNT,
};

struct gs_recorder_summary {
    uint64_t processes;
    uint64_t unwritten; /* of those, how many died or still run with their history in memory */
    uint64_t writes[GS_WRITE_CAUSE_COUNT];
    uint64_t slowest_frame; /* among the hitches */
    uint64_t slowest_ns;
    struct gs_map unwritten_processes;
};

struct gs_summary {
    uint64_t frames;
    struct gs_recorder_summary recorder;
    struct gs_loss_counts losses;
    struct gs_record_list records[GS_RECORD_KIND_COUNT];

    struct gs_map devices_by_key;
    struct gs_map failures_by_key;
    struct gs_map losses_by_process;
};

/* False if memory ran out; it must still be finished. */
bool gs_summary_init(struct gs_summary *summary);
void gs_summary_finish(struct gs_summary *summary);

/* Processes are told apart by address. False if memory ran out. */
bool gs_summary_add(struct gs_summary *summary, const struct gs_event *event);

/* As for an event's arguments. */
bool gs_record_has(const struct gs_record *record, const char *name);
const char *gs_record_text(const struct gs_record *record, const char *name);
uint64_t gs_record_number(const struct gs_record *record, const char *name);
int64_t gs_record_integer(const struct gs_record *record, const char *name);

#endif
