/* What a flight recorder's file holds, as our reader sees it. */
#ifndef GPUSPAN_TESTS_HISTORY_CONTENTS_H
#define GPUSPAN_TESTS_HISTORY_CONTENTS_H

#include "base/array.h"
#include "reader/reader.h"
#include "tests/support/test.h"

struct gs_seen_event {
    enum gs_event_kind kind;
    char name[24];
    uint64_t frame; /* or GS_NONE */
    uint64_t start_ns;
};

/* A number that the record lacks is GS_NONE. */
struct gs_seen_write {
    const char *cause;
    bool is_shortened;
    uint64_t let_go;
    uint64_t start_ns, end_ns;
    uint64_t first_frame, last_frame;
    uint64_t slow_frame, slow_ns;
};

struct gs_contents {
    enum gs_read_status status;
    GS_ARRAY(struct gs_seen_event) events; /* records too */
    GS_ARRAY(struct gs_seen_write) writes;
    const char *notices; /* a line each */
    uint64_t dropped;
};

struct gs_contents *gs_contents_of(const char *path);
/* Fails the test unless it is complete, with nothing dropped. */
struct gs_contents *gs_whole_contents_of(const char *path);

size_t gs_count_named(const struct gs_contents *contents, const char *name);
size_t gs_count_of_kind(const struct gs_contents *contents, enum gs_event_kind kind);
/* Each run of frames with the same number of such events: "7-9:2 10:1". */
const char *gs_frames_with(const struct gs_contents *contents, const char *name);
/* Each write's cause and whole frames: "call 7-9, end". */
const char *gs_writes_of(const struct gs_contents *contents);

#endif
