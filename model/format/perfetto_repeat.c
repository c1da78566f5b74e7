/* The hot path: an action that is much like the one before it. It gives the same bytes as the
 * general way, for a quarter of the instructions, by patching copies of a packet. */
#include "model/format/perfetto_state.h"

/* Without it, a compiler takes all after so many early returns for cold code. */
#define RARELY(condition) __builtin_expect(!!(condition), 0)
/* The writing thread's core has read the buffer last. */
#define PREFETCHED_BYTES 512

/* Places in a pattern: from its start, and back from its end. */
enum {
    PACKET_LENGTH_AT = 1,
    TIME_AT = 3,
    EVENT_LENGTH_BEFORE_END = 11,
    TYPE_BEFORE_END = 9,
    UUID_BEFORE_END = 7,
    SEQUENCE_BEFORE_END = 2,
};

void gs_perfetto_remember_action(struct gs_perfetto *perfetto, const struct gs_event *span)
{
    struct gs_last_action *last = &perfetto->last_action;
    last->track = NULL;
    if (!span->has_static_names || span->arg_count > GS_MAX_REPEATED_ARGS)
        return;
    last->track = span->track;
    last->category = span->category;
    last->command = span->work.command;
    last->arg_count = span->arg_count;
    for (size_t i = 0; i < span->arg_count; i++) {
        last->arg_names[i] = span->args[i].name;
        last->arg_iids[i] =
            gs_interning_iid_of(&perfetto->interning, span->args[i].name, true, GS_TEXT_ARG_NAME);
    }
}

static inline bool is_same_path(const char *path, const char *last)
{
    return path && last ? strcmp(path, last) == 0 : path == last;
}

static inline bool repeats_work(const struct gs_work_context *context, const struct gs_event *span)
{
    const struct gs_work *work = &span->work;
    const struct gs_work *last = &context->last;
    return work->frame == last->frame && work->submit == last->submit && work->submit != GS_NONE &&
           work->ordinal == last->ordinal + 1 &&
           work->self_ns == gs_self_ns(span->start_ns, span->end_ns, context->busy_until_ns) &&
           is_same_path(work->labels, last->labels) && is_same_path(work->zone, last->zone);
}

/* About four times a second. `out` has room, and is only borrowed. */
__attribute__((noinline)) static void make_pattern(struct gs_perfetto *perfetto,
                                                   const struct gs_event *span, struct gs_bytes out)
{
    size_t start = out.count;
    gs_pf_write_span_end(span, perfetto->lane_uuid_base, &out);
    perfetto->pattern.time_high = span->end_ns >> GS_PB_LOW_BITS;
    perfetto->pattern.size = out.count - start;
    memcpy(perfetto->pattern.bytes, out.items + start, perfetto->pattern.size);
}

/* Returns the packet's end. */
GS_ALWAYS_INLINE uint8_t *stamp(uint8_t *restrict packet,
                                const struct gs_packet_pattern *restrict pattern, uint64_t time_ns,
                                uint32_t uuid_bytes)
{
    uint8_t *end = packet + pattern->size;
    memcpy(packet, pattern->bytes, sizeof pattern->bytes);
    memcpy(packet + TIME_AT, &(uint32_t){gs_pb_low_bytes(time_ns)}, sizeof(uint32_t));
    memcpy(end - UUID_BEFORE_END, &uuid_bytes, sizeof uuid_bytes);
    return end;
}

/* NULL if they are not the last action's. */
GS_ALWAYS_INLINE uint8_t *put_args(uint8_t *restrict at, const struct gs_arg *restrict args,
                                   const struct gs_last_action *restrict last)
{
    for (size_t i = 0, count = last->arg_count; i < count; i++) {
        uint64_t value = args[i].as_uint;
        uint32_t iid = last->arg_iids[i];
        if (RARELY(args[i].name != last->arg_names[i] || args[i].type != GS_ARG_UINT))
            return NULL;
        uint8_t *annotation = gs_pb_open(at, GS_PF_EVENT_ANNOTATION);
        at = gs_pb_uint(gs_pb_uint(annotation, GS_PF_ANNOTATION_NAME_IID, iid),
                        GS_PF_ANNOTATION_UINT, value);
        annotation[-1] = (uint8_t)(at - annotation);
    }
    return at;
}

bool gs_perfetto_write_repeat(void *state, const struct gs_event *span, uint32_t lane_serial,
                              struct gs_work_context *context, struct gs_bytes *out)
{
    struct gs_perfetto *perfetto = state;
    const struct gs_last_action *last = &perfetto->last_action;
    uint64_t start_ns = span->start_ns;
    uint64_t end_ns = span->end_ns;
    uint64_t time_high = end_ns >> GS_PB_LOW_BITS;
    bool differs = span->track != last->track || span->category != last->category ||
                   span->work.command != last->command || span->arg_count != last->arg_count ||
                   !span->shader || !span->name || span->flow_out || !repeats_work(context, span) ||
                   time_high == 0 || start_ns >> GS_PB_LOW_BITS != time_high ||
                   lane_serial >> (GS_PB_LOW_BITS - 1) ||
                   out->capacity - out->count < GS_PF_EVENT_BYTES;
    if (RARELY(differs))
        return false;
    const struct gs_cached_shader *cached = gs_perfetto_find_shader(perfetto, span->shader->hash);
    if (RARELY(!cached->size || cached->name.lasting_source != span->name))
        return false;
    if (RARELY(perfetto->pattern.time_high != time_high))
        make_pattern(perfetto, span, *out);

    uint32_t uuid_bytes = gs_pb_low_bytes(perfetto->lane_uuid_base + lane_serial);
    uint32_t category_iid = perfetto->category_iids[span->category];
    uint32_t name_iid = cached->name.interned->uses[GS_TEXT_EVENT_NAME].iid;
    uint8_t *packet = out->items + out->count;
    __builtin_prefetch(packet + PREFETCHED_BYTES, 1);
    uint8_t *head_end = stamp(packet, &perfetto->pattern, start_ns, uuid_bytes);
    uint8_t *at =
        gs_pb_uint(head_end - SEQUENCE_BEFORE_END, GS_PF_EVENT_CATEGORY_IID, category_iid);
    at = gs_pb_uint(at, GS_PF_EVENT_NAME_IID, name_iid);
    memcpy(at, cached->annotations, sizeof cached->annotations);
    at = put_args(at + cached->size, span->args, last);
    if (RARELY(!at))
        return false;
    if (span->flow_in)
        at = gs_pb_fixed64(at, GS_PF_EVENT_TERMINATING_FLOW_ID, span->flow_in);

    head_end[-TYPE_BEFORE_END] = GS_PF_SLICE_BEGIN;
    head_end[-EVENT_LENGTH_BEFORE_END] = (uint8_t)(at - (head_end - EVENT_LENGTH_BEFORE_END + 1));
    at = gs_pb_uint(at, GS_PF_PACKET_SEQUENCE_FLAGS, GS_PF_NEEDS_STATE);
    at = gs_pb_uint(at, GS_PF_PACKET_SEQUENCE_ID, GS_PF_SEQUENCE);
    size_t length = (size_t)(at - (packet + PACKET_LENGTH_AT + 1));
    if (RARELY(length >= 0x80))
        return false;
    packet[PACKET_LENGTH_AT] = (uint8_t)length;
    out->count = (size_t)(stamp(at, &perfetto->pattern, end_ns, uuid_bytes) - out->items);

    context->last.ordinal++;
    if (context->busy_until_ns < end_ns)
        context->busy_until_ns = end_ns;
    return true;
}
