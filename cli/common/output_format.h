/* The forms in which the command line writes a trace. */
#ifndef GPUSPAN_CLI_COMMON_OUTPUT_FORMAT_H
#define GPUSPAN_CLI_COMMON_OUTPUT_FORMAT_H

#include "cli/utrace/export.h"
#include "model/format/encoder.h"

struct gs_output_format {
    bool is_utrace;
    enum gs_utrace_format utrace;
    enum gs_format encoding; /* Perfetto's under is_utrace */
    bool is_gzipped;
    bool compresses_packets; /* Perfetto's own compression */
    bool is_object;          /* Chrome's {"traceEvents": [...]} */
};

/* By its ending: .json, .utrace.json, .utrace.csv, else Perfetto's; and then .gz. */
struct gs_output_format gs_output_format_of(const char *path);

/* Whether a traced process can write it itself. */
static inline bool gs_output_format_is_plain(const struct gs_output_format *format)
{
    return !format->is_utrace && !format->is_gzipped && !format->compresses_packets &&
           !format->is_object;
}

#endif
