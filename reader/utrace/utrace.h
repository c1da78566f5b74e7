/* Mesa's u_trace files. JSON and CSV both come down to points: a start, an end or a lone event. */
#ifndef GPUSPAN_READER_UTRACE_UTRACE_H
#define GPUSPAN_READER_UTRACE_UTRACE_H

#include "base/bytes.h"
#include "reader/source.h"

/* These look at the unread bytes, of which there should be this many. */
#define GS_UTRACE_SNIFF_BYTES 4096
bool gs_is_utrace_json(const struct gs_input *input);
bool gs_is_utrace_csv(const struct gs_input *input);

void gs_read_utrace_json(struct gs_source *source);
void gs_read_utrace_csv(struct gs_source *source);

#define GS_UTRACE_MAX_POINT_BYTES ((size_t)256 << 10)
#define GS_UTRACE_TOO_LONG "a u_trace event is over the limit of 256 KiB"

struct gs_utrace_point {
    uint64_t context; /* 0 where Mesa does not say */
    uint64_t frame;
    uint64_t batch;
    uint64_t time_ns;
    const char *name;
    struct gs_bytes params; /* name, value, name, ..., each with its terminator */
};

/* Digits alone, of a number below 2^63. */
bool gs_utrace_parse_number(const char *text, uint64_t *number);

/* Turns points into events. Whatever returns false or NULL has left the reason in source->input. */
struct gs_utrace_pairing;

struct gs_utrace_pairing *gs_utrace_pairing_create(struct gs_source *source);
bool gs_utrace_pairing_add(struct gs_utrace_pairing *pairing, const struct gs_utrace_point *point);
/* Passes on what it holds, unless reading has failed, and frees it. Note a cut first. */
void gs_utrace_pairing_close(struct gs_utrace_pairing *pairing);

#endif
