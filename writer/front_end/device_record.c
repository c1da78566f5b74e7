#include "writer/front_end/device_record.h"

#include "base/array.h"
#include "writer/front_end/session.h"

void gs_record_device(struct gs_trace *trace, const struct gs_device_record *device)
{
    const struct gs_arg args[] = {
        GS_TEXT_ARG("api", device->api),
        GS_UINT_ARG("device", device->number),
        GS_TEXT_ARG("name", device->name),
        GS_TEXT_ARG("driver", device->driver),
        GS_TEXT_ARG("architecture", device->architecture),
        GS_DOUBLE_ARG("resolution_ns", device->resolution_ns),
        GS_TEXT_ARG("clock", device->is_calibrated ? "calibrated" : "bounded"),
        GS_BOOL_ARG("isolated", device->is_isolated),
        GS_UINT_ARG("clock_error_ns", device->clock_error_ns),
    };
    gs_writer->write_record_nonblocking(trace, GS_RECORD_DEVICE, args,
                                        GS_COUNT_OF(args) - !device->clock_error_ns);
}
