/* What a trace says of a device: its gpuspan.device record. */
#ifndef GPUSPAN_WRITER_FRONT_END_DEVICE_RECORD_H
#define GPUSPAN_WRITER_FRONT_END_DEVICE_RECORD_H

#include "writer/front_end/api.h"

struct gs_device_record {
    const char *api;
    uint32_t number;
    const char *name;
    const char *driver;
    const char *architecture;
    double resolution_ns;
    bool is_calibrated;
    bool is_isolated;
    uint64_t clock_error_ns; /* as last written; 0 until it is known */
};

void gs_record_device(struct gs_trace *trace, const struct gs_device_record *device);

/* Writes the record again if the error is a new worst, with room to grow so that this is rare. */
static inline void gs_note_clock_error(struct gs_trace *trace, struct gs_device_record *device,
                                       uint64_t error_ns)
{
    if (error_ns <= device->clock_error_ns)
        return;
    device->clock_error_ns = error_ns + error_ns / 4;
    gs_record_device(trace, device);
}

#endif
