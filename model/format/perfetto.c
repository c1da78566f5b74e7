/* Perfetto's TrackEvent packets. docs/trace-format.md describes the encoding. */
#include "base/hash.h"
#include "model/format/perfetto_state.h"

static void destroy(void *state)
{
    gs_interning_finish(&((struct gs_perfetto *)state)->interning);
    free(state);
}

static void *create(void)
{
    struct gs_perfetto *perfetto = calloc(1, sizeof *perfetto);
    if (perfetto && !gs_interning_init(&perfetto->interning)) {
        destroy(perfetto);
        return NULL;
    }
    return perfetto;
}

static void start_chunk(void *state, struct gs_bytes *out)
{
    struct gs_perfetto *perfetto = state;
    gs_interning_start_chunk(&perfetto->interning);
    perfetto->declared_process = NULL;
    perfetto->last_action.track = NULL;
    memset(perfetto->category_iids, 0, sizeof perfetto->category_iids);

    uint8_t *packet = gs_pf_open_packet(out, 0);
    if (packet)
        gs_pf_close_packet(out, packet,
                           gs_pb_uint(packet, GS_PF_PACKET_SEQUENCE_FLAGS, GS_PF_STATE_CLEARED));
}

static void declare_process(struct gs_perfetto *perfetto, const struct gs_process *process,
                            struct gs_bytes *out)
{
    if (perfetto->declared_process != process)
        gs_perfetto_write_process(process, out);
    perfetto->declared_process = process;
}

/* Five bytes in each packet, and still unlikely to clash when two files are concatenated. Lanes
 * differ in the first four only. */
static uint64_t choose_lane_uuid_base(const struct gs_process *process)
{
    uint64_t random = gs_hash(&process->id, sizeof process->id);
    uint64_t high = 1 + (random >> 32) % 127;
    return high << GS_PB_LOW_BITS | (random & ((1U << (GS_PB_LOW_BITS - 1)) - 1));
}

static void declare_lane(void *state, const struct gs_lane_label *lane, struct gs_bytes *out)
{
    struct gs_perfetto *perfetto = state;
    const struct gs_process *process = lane->track->process;
    if (!perfetto->lane_uuid_base)
        perfetto->lane_uuid_base = choose_lane_uuid_base(process);
    declare_process(perfetto, process, out);
    gs_perfetto_write_lane(lane, perfetto->lane_uuid_base + lane->serial, out);
}

/* An annotation is always short enough for a length of one byte. */
GS_ALWAYS_INLINE uint8_t *put_named_arg(struct gs_interning *interning, uint8_t *at,
                                        const struct gs_arg *arg, bool has_static_name)
{
    uint8_t *annotation = gs_pb_open(at, GS_PF_EVENT_ANNOTATION);
    at = gs_pb_uint(annotation, GS_PF_ANNOTATION_NAME_IID,
                    gs_interning_iid_of(interning, arg->name, has_static_name, GS_TEXT_ARG_NAME));
    at = arg->type == GS_ARG_TEXT
             ? gs_pb_uint(at, GS_PF_ANNOTATION_STRING_IID,
                          gs_interning_iid_of(interning, arg->as_text, false, GS_TEXT_ARG_VALUE))
             : gs_pf_put_number(at, arg);
    annotation[-1] = (uint8_t)(at - annotation);
    return at;
}

/* For an argument that this file names. */
static uint8_t *put_arg(struct gs_interning *interning, uint8_t *at, const struct gs_arg *arg)
{
    return put_named_arg(interning, at, arg, true);
}

static uint8_t *put_hash(struct gs_interning *interning, uint8_t *at, const char *name,
                         uint64_t hash)
{
    char text[GS_HASH_TEXT_SIZE];
    return put_arg(interning, at, &GS_TEXT_ARG(name, gs_hash_format(hash, text)));
}

static uint8_t *put_new_shader(struct gs_interning *interning, uint8_t *at,
                               const struct gs_shader *shader, struct gs_cached_shader *cached)
{
    uint8_t *first = at;
    at = put_hash(interning, at, "hash", shader->hash);
    for (enum gs_stage stage = 0; stage < GS_STAGE_COUNT; stage++)
        if (shader->stage_mask & 1U << stage)
            at = put_hash(interning, at, gs_stage_arg_name(stage), shader->stage_hashes[stage]);

    size_t size = (size_t)(at - first);
    if (size <= sizeof cached->annotations) {
        cached->size = (uint32_t)size;
        memcpy(cached->annotations, first, size);
    }
    return shader->hash_of ? put_arg(interning, at, &GS_TEXT_ARG("hash_of", shader->hash_of)) : at;
}

static inline uint8_t *put_name_and_shader(struct gs_perfetto *perfetto, uint8_t *at,
                                           const struct gs_event *event)
{
    struct gs_interning *interning = &perfetto->interning;
    struct gs_cached_shader *cached =
        event->shader ? gs_perfetto_find_shader(perfetto, event->shader->hash) : NULL;
    if (event->name) {
        struct gs_interned_text *name =
            cached ? gs_interning_find_in(interning, &cached->name, event->name,
                                          event->has_static_names)
                   : gs_interning_find(interning, event->name, event->has_static_names);
        at = gs_pb_uint(at, GS_PF_EVENT_NAME_IID,
                        gs_interning_iid(interning, name, GS_TEXT_EVENT_NAME));
    }
    if (!cached)
        return at;
    if (!cached->size)
        return put_new_shader(interning, at, event->shader, cached);
    memcpy(at, cached->annotations, sizeof cached->annotations);
    return at + cached->size;
}

/* Our copy of `text`, by whose address the work context compares it. */
static inline const char *interned_copy(struct gs_interning *interning, const char *text,
                                        bool is_static)
{
    struct gs_interned_text *interned =
        text && *text ? gs_interning_find(interning, text, is_static) : NULL;
    return interned ? interned->text : NULL;
}

static uint8_t *put_work_number(struct gs_interning *interning, uint8_t *at, const char *name,
                                uint64_t value)
{
    return put_arg(interning, at,
                   value == GS_NONE ? &GS_INT_ARG(name, -1) : &GS_UINT_ARG(name, value));
}

static inline uint8_t *put_work(struct gs_interning *interning, uint8_t *at,
                                const struct gs_event *span, struct gs_work_context *context)
{
    struct gs_work work = span->work;
    work.command = interned_copy(interning, work.command, span->has_static_names);
    work.labels = interned_copy(interning, work.labels, false);
    work.zone = interned_copy(interning, work.zone, false);
    unsigned members = gs_work_context_elide(context, span, &work);
    if (!members)
        return at;

    if (members & GS_WORK_FRAME)
        at = put_work_number(interning, at, "frame", work.frame);
    if (members & GS_WORK_SUBMIT)
        at = put_work_number(interning, at, "submit", work.submit);
    if (members & GS_WORK_ORDINAL)
        at = put_work_number(interning, at, "ordinal", work.ordinal);
    if (members & GS_WORK_SELF)
        at = put_work_number(interning, at, "self_ns", work.self_ns);
    if (members & GS_WORK_COMMAND)
        at = put_arg(interning, at, &GS_TEXT_ARG("command", work.command));
    if (members & GS_WORK_LABELS)
        at = put_arg(interning, at, &GS_TEXT_ARG("labels", work.labels));
    if (members & GS_WORK_ZONE)
        at = put_arg(interning, at, &GS_TEXT_ARG("zone", work.zone));
    return at;
}

static inline uint8_t *put_category(struct gs_perfetto *perfetto, uint8_t *at,
                                    const struct gs_event *event)
{
    struct gs_interning *interning = &perfetto->interning;
    uint32_t *category_iid = &perfetto->category_iids[event->category];
    if (!*category_iid || event->category == GS_CATEGORY_OTHER) {
        const char *category = gs_event_category_name(event);
        *category_iid =
            *category ? gs_interning_iid_of(interning, category, false, GS_TEXT_CATEGORY) : 0;
    }
    if (*category_iid)
        at = gs_pb_uint(at, GS_PF_EVENT_CATEGORY_IID, *category_iid);
    return at;
}

static inline uint8_t *put_details(struct gs_perfetto *perfetto, uint8_t *at,
                                   const struct gs_placed_event *placed)
{
    const struct gs_event *event = placed->event;
    struct gs_interning *interning = &perfetto->interning;
    at = put_category(perfetto, at, event);
    at = put_name_and_shader(perfetto, at, event);
    for (size_t i = 0; i < gs_stored_arg_count(event); i++)
        at = put_named_arg(interning, at, &event->args[i], event->has_static_names);
    if (gs_event_has_work(event))
        at = put_work(interning, at, event, placed->work_context);
    if (placed->is_overflow)
        at = put_arg(interning, at, &GS_UINT_ARG(GS_ARG_DURATION, event->end_ns - event->start_ns));
    if (gs_event_is_async(event))
        at = put_arg(interning, at, &GS_UINT_ARG(GS_ARG_ASYNC_ID, event->async_id));
    for (uint32_t i = 0; i < gs_stored_flow_count(event); i++)
        at = gs_pb_fixed64(at, GS_PF_EVENT_FLOW_ID, event->flow_out + i);
    if (event->flow_in)
        at = gs_pb_fixed64(at, GS_PF_EVENT_TERMINATING_FLOW_ID, event->flow_in);
    return at;
}

static enum gs_pf_event_type event_type(const struct gs_placed_event *placed)
{
    switch (placed->event->kind) {
    case GS_EVENT_SPAN:
        return placed->is_overflow ? GS_PF_INSTANT : GS_PF_SLICE_BEGIN;
    case GS_EVENT_BEGIN:
    case GS_EVENT_ASYNC_BEGIN:
        return GS_PF_SLICE_BEGIN;
    case GS_EVENT_END:
    case GS_EVENT_ASYNC_END:
        return GS_PF_SLICE_END;
    case GS_EVENT_COUNTER:
        return GS_PF_COUNTER;
    default:
        return GS_PF_INSTANT;
    }
}

/* Adds the texts that the open packet is the first to use. The buffer may move. */
static uint8_t *put_declarations(struct gs_bytes *declarations, struct gs_bytes *out,
                                 uint8_t **packet, uint8_t *at)
{
    size_t packet_offset = (size_t)(*packet - out->items);
    size_t offset = (size_t)(at - out->items);
    if (declarations->failed ||
        !gs_pf_open_packet(out, offset - out->count + declarations->count)) {
        out->failed = true;
        return NULL;
    }
    *packet = out->items + packet_offset;
    at = gs_pb_bytes(out->items + offset, GS_PF_PACKET_INTERNED_DATA, declarations->items,
                     declarations->count);
    declarations->count = 0;
    return at;
}

static void write_event(void *state, const struct gs_placed_event *placed, struct gs_bytes *out)
{
    struct gs_perfetto *perfetto = state;
    const struct gs_event *event = placed->event;
    if (event->kind == GS_EVENT_RECORD) {
        gs_perfetto_write_record(event, out);
        return;
    }
    uint64_t uuid = perfetto->lane_uuid_base + placed->lane.serial;
    if (event->track->kind == GS_TRACK_PROCESS) {
        declare_process(perfetto, event->track->process, out);
        uuid = event->is_global ? gs_perfetto_write_global_track(event->track->process, out)
                                : gs_pf_process_uuid(event->track->process);
    }

    uint8_t *packet = gs_pf_open_packet(out, GS_PF_EVENT_BYTES);
    if (!packet)
        return;
    uint8_t *body;
    uint8_t *at = gs_pf_open_event(packet, placed->time_ns, event_type(placed), uuid, &body);
    at = event->kind == GS_EVENT_COUNTER
             ? gs_pb_double(at, GS_PF_EVENT_DOUBLE_COUNTER_VALUE, event->value)
             : put_details(perfetto, at, placed);
    at = gs_pb_uint(gs_pb_close(body, at), GS_PF_PACKET_SEQUENCE_FLAGS, GS_PF_NEEDS_STATE);
    struct gs_bytes *declarations = &perfetto->interning.declarations;
    if (declarations->count || declarations->failed)
        at = put_declarations(declarations, out, &packet, at);
    if (!at)
        return;
    gs_pf_close_packet(out, packet, at);

    if (event->kind != GS_EVENT_SPAN)
        return;
    if (!placed->is_overflow)
        gs_pf_write_span_end(event, uuid, out);
    if (gs_category_is_action(event->category))
        gs_perfetto_remember_action(perfetto, event);
}

const struct gs_format_ops gs_perfetto_ops = {
    .ending = ".pftrace",
    .closing = "",
    .chunk_bytes = 4 << 20,
    .create = create,
    .destroy = destroy,
    .start_chunk = start_chunk,
    .declare_lane = declare_lane,
    .write_event = write_event,
    .write_repeat = gs_perfetto_write_repeat,
};
