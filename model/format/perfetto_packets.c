#include "model/format/perfetto_packets.h"

#define TEXT_FIELD_BYTES ((size_t)GS_TEXT_MAX_BYTES + GS_PB_FIELD_BYTES)

static uint8_t *put_text(uint8_t *at, unsigned field, const char *text)
{
    char clean[GS_TEXT_MAX_BYTES + 1];
    size_t length = gs_text_clean(text, clean);
    return gs_pb_bytes(at, field, clean, length);
}

/* Our own part of a descriptor; `lane` is NULL for the process's own track. */
static uint8_t *put_identity(uint8_t *at, const struct gs_process *process,
                             const struct gs_lane_label *lane)
{
    uint8_t *identity = gs_pb_open(at, GS_PF_TRACK_GPUSPAN);
    at = gs_pb_uint(identity, GS_PF_GPUSPAN_FORMAT, GS_FORMAT_VERSION);
    at = gs_pb_uint(at, GS_PF_GPUSPAN_PROCESS_ID, process->id);
    at = put_text(at, GS_PF_GPUSPAN_KIND,
                  gs_track_kind_name(lane ? lane->track->kind : GS_TRACK_PROCESS));
    if (!lane)
        return gs_pb_close(identity, at);

    const struct gs_track *track = lane->track;
    at = gs_pb_uint(at, GS_PF_GPUSPAN_TRACK, track->index);
    at = put_text(at, GS_PF_GPUSPAN_NAME, lane->track_name);
    if (track->api)
        at = put_text(at, GS_PF_GPUSPAN_API, track->api);
    if (track->timing)
        at = put_text(at, GS_PF_GPUSPAN_TIMING, track->timing);
    if (track->kind == GS_TRACK_THREAD)
        at = gs_pb_uint(at, GS_PF_GPUSPAN_TID, track->tid);
    return gs_pb_close(identity, at);
}

void gs_perfetto_write_process(const struct gs_process *process, struct gs_bytes *out)
{
    uint8_t *packet = gs_pf_open_packet(out, 2 * TEXT_FIELD_BYTES);
    if (!packet)
        return;
    uint8_t *descriptor = gs_pb_open(packet, GS_PF_PACKET_TRACK_DESCRIPTOR);
    uint8_t *at = gs_pb_uint(descriptor, GS_PF_TRACK_UUID, gs_pf_process_uuid(process));
    uint8_t *details = gs_pb_open(at, GS_PF_TRACK_PROCESS);
    at = gs_pb_uint(details, GS_PF_PROCESS_PID, process->pid);
    at = gs_pb_close(details, put_text(at, GS_PF_PROCESS_NAME, process->name));
    gs_pf_close_packet(out, packet, gs_pb_close(descriptor, put_identity(at, process, NULL)));
}

uint64_t gs_perfetto_write_global_track(const struct gs_process *process, struct gs_bytes *out)
{
    uint64_t uuid = process->id | GS_PF_GLOBAL_UUID_BIT;
    uint8_t *packet = gs_pf_open_packet(out, 2 * TEXT_FIELD_BYTES);
    if (!packet)
        return uuid;
    uint8_t *descriptor = gs_pb_open(packet, GS_PF_PACKET_TRACK_DESCRIPTOR);
    uint8_t *at = gs_pb_uint(descriptor, GS_PF_TRACK_UUID, uuid);
    at = put_text(at, GS_PF_TRACK_NAME, "Global");
    gs_pf_close_packet(out, packet, gs_pb_close(descriptor, put_identity(at, process, NULL)));
    return uuid;
}

void gs_perfetto_write_lane(const struct gs_lane_label *lane, uint64_t uuid, struct gs_bytes *out)
{
    const struct gs_process *process = lane->track->process;
    uint8_t *packet = gs_pf_open_packet(out, 5 * TEXT_FIELD_BYTES);
    if (!packet)
        return;
    uint8_t *descriptor = gs_pb_open(packet, GS_PF_PACKET_TRACK_DESCRIPTOR);
    uint8_t *at = gs_pb_uint(descriptor, GS_PF_TRACK_UUID, uuid);
    at = gs_pb_uint(at, GS_PF_TRACK_PARENT_UUID, gs_pf_process_uuid(process));
    if (lane->is_thread) {
        uint8_t *thread = gs_pb_open(at, GS_PF_TRACK_THREAD);
        at = gs_pb_uint(thread, GS_PF_THREAD_PID, process->pid);
        at = gs_pb_uint(at, GS_PF_THREAD_TID, lane->track->tid);
        at = gs_pb_close(thread, put_text(at, GS_PF_THREAD_NAME, lane->track_name));
    } else {
        char name[GS_LANE_NAME_SIZE];
        at = put_text(at, GS_PF_TRACK_NAME, gs_lane_name(lane, name));
    }
    if (lane->track->kind == GS_TRACK_COUNTER)
        at = gs_pb_bytes(at, GS_PF_TRACK_COUNTER, "", 0);
    gs_pf_close_packet(out, packet, gs_pb_close(descriptor, put_identity(at, process, lane)));
}

void gs_perfetto_write_record(const struct gs_event *record, struct gs_bytes *out)
{
    gs_perfetto_write_process(record->track->process, out);
    size_t arg_count = gs_stored_arg_count(record);
    uint8_t *packet =
        gs_pf_open_packet(out, (2 * arg_count + 2) * TEXT_FIELD_BYTES + GS_PF_EVENT_BYTES);
    if (!packet)
        return;
    uint8_t *at = gs_pb_uint(packet, GS_PF_PACKET_TIMESTAMP, record->start_ns);
    uint8_t *body = gs_pb_open(at, GS_PF_PACKET_TRACK_EVENT);
    at = gs_pb_uint(body, GS_PF_EVENT_TYPE, GS_PF_INSTANT);
    at = gs_pb_uint(at, GS_PF_EVENT_TRACK_UUID, gs_pf_process_uuid(record->track->process));
    at = put_text(at, GS_PF_EVENT_CATEGORY, GS_RECORD_CATEGORY);
    at = put_text(at, GS_PF_EVENT_NAME, record->name);
    for (size_t i = 0; i < arg_count; i++) {
        const struct gs_arg *arg = &record->args[i];
        uint8_t *annotation = gs_pb_open(at, GS_PF_EVENT_ANNOTATION);
        at = put_text(annotation, GS_PF_ANNOTATION_NAME, arg->name);
        at = arg->type == GS_ARG_TEXT ? put_text(at, GS_PF_ANNOTATION_STRING, arg->as_text)
                                      : gs_pf_put_number(at, arg);
        at = gs_pb_close(annotation, at);
    }
    gs_pf_close_packet(out, packet, gs_pb_close(body, at));
}
