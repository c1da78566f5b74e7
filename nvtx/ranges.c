#include "nvtx/ranges.h"

#include <stdlib.h>
#include <string.h>

#include "nvtx/session.h"

/* With half of them vacant, one is soon found. */
#define SLOT_COUNT (UINT64_C(2) * GS_NVTX_MAX_OPEN_RANGES)
#define VACANT 0
/* The id of a range that is not recorded. In a slot: it is being filled or emptied. */
#define NO_RANGE UINT64_MAX

/* An end has only the id, and must repeat the name. */
struct range {
    struct gs_trace *trace; /* in a forked child, the parent's ignores the end */
    const struct gs_track *track;
    char *name;
};

/* A range is in slot id % SLOT_COUNT: ids whose slot is taken are skipped. */
static struct slot {
    _Atomic uint64_t id;
    struct range range;
} slots[SLOT_COUNT];

static _Atomic uint64_t last_id;
static atomic_uint open_count;

static uint64_t add(struct range range)
{
    for (;;) {
        uint64_t id = ++last_id;
        struct slot *slot = &slots[id % SLOT_COUNT];
        if (atomic_compare_exchange_strong(&slot->id, &(uint64_t){VACANT}, NO_RANGE)) {
            slot->range = range;
            slot->id = id;
            return id;
        }
    }
}

static bool take(uint64_t id, struct range *range)
{
    struct slot *slot = &slots[id % SLOT_COUNT];
    if (id == VACANT || !atomic_compare_exchange_strong(&slot->id, &id, NO_RANGE))
        return false;
    *range = slot->range;
    slot->id = VACANT;
    return true;
}

static void tell(enum gs_event_kind kind, uint64_t id, const struct range *range,
                 const struct gs_arg *args, size_t arg_count)
{
    gs_writer->write_marker_nonblocking(range->trace,
                                        &(struct gs_event){.kind = kind,
                                                           .category = GS_CATEGORY_CPU_ZONE,
                                                           .track = range->track,
                                                           .name = range->name,
                                                           .async_id = id,
                                                           .args = args,
                                                           .arg_count = arg_count});
}

uint64_t gs_nvtx_start(struct gs_nvtx_domain *domain, const struct gs_nvtx_message *message)
{
    struct gs_trace *trace = domain->is_ours ? NULL : gs_session_trace();
    if (!trace)
        return NO_RANGE;
    bool has_room = open_count++ < GS_NVTX_MAX_OPEN_RANGES;
    char *name = has_room ? strndup(message->name, GS_TEXT_MAX_BYTES) : NULL;
    if (!name) {
        open_count--;
        gs_nvtx_count_loss(has_room ? GS_LOSS_NO_MEMORY : GS_LOSS_INVALID);
        return NO_RANGE;
    }
    struct range range = {trace, gs_nvtx_domain_track(domain, trace), name};
    uint64_t id = add(range);
    tell(GS_EVENT_ASYNC_BEGIN, id, &range, message->args, message->arg_count);
    return id;
}

void gs_nvtx_end(uint64_t id)
{
    struct range range;
    if (id == NO_RANGE)
        return;
    if (!take(id, &range)) {
        gs_nvtx_count_loss(GS_LOSS_INVALID);
        return;
    }
    tell(GS_EVENT_ASYNC_END, id, &range, NULL, 0);
    free(range.name);
    open_count--;
}
