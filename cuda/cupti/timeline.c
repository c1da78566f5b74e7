#include "cuda/cupti/timeline.h"

#include "base/map.h"
#include "cuda/code/kernels.h"
#include "cuda/cupti/library.h"
#include "model/device_clock.h"
#include "model/self_time.h"

#define STREAM_BITS 12
#define MAX_DEVICES 64
#define MAX_CONTEXTS 64

/* Times are CUPTI's own. */
struct stream {
    uint64_t key;
    const struct gs_track *track;
    struct gs_busy_time busy;
    struct gs_queue_clock clock;
};

struct device {
    bool is_used;
    uint64_t greatest_shift_ns;
    struct gs_device_record record;
};

/* Caches: a program may make streams and contexts without end. */
static struct stream streams[1 << STREAM_BITS];
static struct {
    uint32_t id;
    CUcontext handle;
} contexts[MAX_CONTEXTS];
static struct device devices[MAX_DEVICES];

static struct stream *stream_of(struct gs_trace *trace, const struct gs_cupti_record *record)
{
    uint64_t key = (uint64_t)record->device << 32 | record->stream_id;
    struct stream *stream = &streams[gs_spread(key, STREAM_BITS)];
    if (!stream->track || stream->key != key) {
        gs_busy_time_finish(&stream->busy);
        *stream = (struct stream){.key = key,
                                  .track = gs_cuda_stream_track(
                                      trace, record->device, record->stream_id, "cupti-activity")};
    }
    return stream;
}

const struct gs_track *gs_cupti_track_of(struct gs_trace *trace,
                                         const struct gs_cupti_record *record)
{
    return stream_of(trace, record)->track;
}

const struct gs_named_shader *gs_cupti_kernel_of(const struct gs_cupti_record *record,
                                                 const struct gs_cupti_note *note)
{
    if (record->work != GS_CUPTI_KERNEL)
        return NULL;
    __typeof__(*contexts) *known = &contexts[record->context_id % MAX_CONTEXTS];
    if (note && note->kernel) {
        known->id = record->context_id;
        known->handle = note->context;
        return note->kernel;
    }
    /* A graph's kernels may be of other contexts than its launch. */
    CUcontext context = known->handle && known->id == record->context_id ? known->handle
                        : note                                           ? note->context
                                                                         : NULL;
    return record->name ? gs_cuda_identify_kernel(context, NULL, record->name) : NULL;
}

static size_t list_args(const struct gs_cupti_record *record, struct gs_arg *args)
{
    size_t count = 0;
    if (record->work == GS_CUPTI_COPY) {
        args[count++] = GS_UINT_ARG("bytes", record->bytes);
    } else {
        count = gs_cuda_shape_args(&record->shape, args);
        if (record->bytes)
            args[count++] = GS_UINT_ARG("static_shared_bytes", record->bytes);
    }
    if (record->graph_id)
        args[count++] = GS_UINT_ARG("graph", record->graph_id);
    return count;
}

void gs_cupti_timeline_write(struct gs_trace *trace, const struct gs_cupti_record *record,
                             const struct gs_cupti_note *note)
{
    struct stream *stream = stream_of(trace, record);
    const struct gs_named_shader *kernel = gs_cupti_kernel_of(record, note);
    const char *name = record->work == GS_CUPTI_COPY ? record->name : kernel ? kernel->name : NULL;
    /* CUPTI interpolates between clocks, and can put work before its launch. */
    const struct gs_device_times work = {record->start_ns, record->end_ns - record->start_ns,
                                         record->start_ns, note ? note->called_ns : 0, UINT64_MAX};
    uint64_t shift_ns = gs_queue_clock_place(&stream->clock, &work) - record->start_ns;
    struct gs_arg args[GS_CUDA_SHAPE_ARGS + 2];
    struct gs_event span = {
        .category = record->work == GS_CUPTI_COPY ? GS_CATEGORY_GPU_COPY : GS_CATEGORY_GPU_DISPATCH,
        .track = stream->track,
        .name = name ? name : "kernel",
        .has_static_names = true,
        .start_ns = record->start_ns + shift_ns,
        .end_ns = record->end_ns + shift_ns,
        .shader = gs_shader_of(kernel),
        .work = GS_NO_WORK,
        .args = args,
        .arg_count = list_args(record, args),
    };
    if (note) {
        span.work = (struct gs_work){note->frame, note->submit, note->record_count, GS_NONE,
                                     note->call,  note->labels, note->zone};
        if (note->record_count == 0 && note->stage == GS_CUPTI_LAUNCHED)
            span.flow_in = gs_submit_flow_id(stream->track, note->submit);
    }
    span.work.self_ns = gs_busy_time_add(&stream->busy, record->start_ns, record->end_ns);
    gs_writer->write_blocking(trace, &span, 1);

    if (record->device < MAX_DEVICES) {
        struct device *device = &devices[record->device];
        device->is_used = true;
        if (device->greatest_shift_ns < shift_ns)
            device->greatest_shift_ns = shift_ns;
    }
}

static void describe(struct gs_device_record *record, int number)
{
    char name[256] = "";
    bool has_name = gs_cupti.cuDeviceGetName(name, sizeof name - 1, number) == CUDA_SUCCESS;
    *record = gs_cuda_device_record(number, has_name ? name : NULL, gs_cupti.driver_version);
    record->resolution_ns = 1;
    record->is_calibrated = true;
}

void gs_cupti_timeline_record_devices(struct gs_trace *trace)
{
    for (int i = 0; i < MAX_DEVICES; i++) {
        struct device *device = &devices[i];
        if (device->is_used && !device->record.api) {
            describe(&device->record, i);
            gs_record_device(trace, &device->record);
        }
        gs_note_clock_error(trace, &device->record, device->greatest_shift_ns);
    }
}
