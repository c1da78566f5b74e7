/* Runs zones_guest, and reads a trace as a text for each track. Words are parted by spaces:
 *
 *     name[category]@frame(arguments){   }(arguments)     a zone's begin and end
 *     name@frame    !name@frame    !!name@frame    =1.5   a span, instants, a counter's value
 *     1>name@frame    1.step    1<                        an async span with the id 1
 *
 * The category cpu.zone, and what an event lacks, are left out. */
#ifndef GPUSPAN_TESTS_ZONES_OUTLINE_H
#define GPUSPAN_TESTS_ZONES_OUTLINE_H

#include "base/bytes.h"
#include "model/losses.h"
#include "reader/reader.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define GUEST GS_TEST_BIN_DIR "/zones_guest"
#define FOR_EACH_FORMAT(path) \
    for (const char *(path) = "t.pftrace"; path; (path) = (path)[2] == 'p' ? "t.json" : NULL)

struct outline_track {
    const char *name; /* its last; "process" for the process's own */
    struct gs_bytes text;
};

struct outline {
    enum gs_read_status status;
    uint64_t losses[GS_LOSS_COUNT];
    uint64_t loss_count;
    const char *window;                 /* of the last process; NULL if it states none */
    uint64_t every;                     /* 0 likewise */
    const char *notices;                /* each followed by a newline */
    size_t counts[GS_EVENT_RECORD + 1]; /* by kind */
    GS_ARRAY(struct outline_track) tracks;
};

const struct outline *read_outline(const char *path);
/* It is complete, with nothing lost. */
const struct outline *read_whole(const char *path);
/* "" if there is no such track. */
const char *track_text(const struct outline *outline, const char *track);
#define assert_track(outline, track, text) assert_string_equal(track_text(outline, track), text)

/* Between a start and a stop of `path`, unless that is NULL. It must succeed and say nothing. */
struct gs_result run_scenario(const char *scenario, const char *path);
/* With GPUSPAN=1, `path` as its output, and one more variable unless that is NULL. */
struct gs_result run_traced(const char *scenario, const char *path, const char *variable);

#endif
