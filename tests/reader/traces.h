/* Traces made by the real encoders, and what the reader gives back, as lines of text. */
#ifndef GPUSPAN_TESTS_READER_TRACES_H
#define GPUSPAN_TESTS_READER_TRACES_H

#include "model/format/encoder.h"
#include "reader/reader.h"
#include "tests/support/test.h"

/* Lasts until the test ends. */
struct gs_trace {
    struct gs_encoder *encoder;
    struct gs_bytes bytes;
    struct gs_bytes lines; /* one for each event, saying all that is in it */
    GS_ARRAY(size_t) ends; /* of each event in `bytes` */
};

struct gs_trace *gs_trace_create(enum gs_format format);
void gs_trace_add(struct gs_trace *trace, const struct gs_event *event);
void gs_trace_add_record(struct gs_trace *trace, const struct gs_track *track, const char *name,
                         const struct gs_arg *args, size_t arg_count);
#define GS_TRACE_RECORD(trace, track, name, ...)                            \
    gs_trace_add_record(trace, track, name, (struct gs_arg[]){__VA_ARGS__}, \
                        sizeof((struct gs_arg[]){__VA_ARGS__}) / sizeof(struct gs_arg))
/* Closes it and writes it to `path`. */
void gs_trace_save(struct gs_trace *trace, const char *path);
const char *gs_trace_lines(const struct gs_trace *trace);

/* Two whole processes with `count` events of every kind between them. */
struct gs_trace *gs_random_trace(enum gs_format format, uint64_t seed, size_t count);

struct gs_reading {
    enum gs_read_status status;
    const char *lines;
    const char *error;
};

struct gs_reading gs_read_lines(const char *path);
/* Shows the first line that differs. */
void gs_assert_same_lines(const char *actual, const char *expected);

#endif
