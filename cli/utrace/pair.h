/* One span as the text of a u_trace start and end. */
#ifndef GPUSPAN_CLI_UTRACE_PAIR_H
#define GPUSPAN_CLI_UTRACE_PAIR_H

#include "analysis/tree/devices.h"
#include "base/bytes.h"
#include "cli/utrace/export.h"

struct gs_utrace_pair {
    const struct gs_event *event;
    const char *name;
    uint64_t length_ns; /* it ends where the span does */
    bool starts_batch;
    uint64_t process_number;
    enum gs_architecture architecture;
};

/* Appends two lines, the second with no line end. In CSV they lack their frame and batch. */
void gs_utrace_pair_append(struct gs_bytes *out, enum gs_utrace_format format,
                           const struct gs_utrace_pair *pair);

#endif
