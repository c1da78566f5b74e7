#include "cli/convert/clocks.h"

#include <string.h>

#include "analysis/event_facts.h"
#include "base/hash.h"
#include "base/os/system.h"

/* Two readings of one clock differ by the time between two calls, and by what NTP did since. */
#define SAME_ZERO_NS GS_NS_PER_S

static uint64_t text_hash(const struct gs_event *record, const char *name)
{
    const char *text = gs_arg_text(record, name);
    return *text ? gs_hash(text, strlen(text)) : 0;
}

bool gs_clock_of(const struct gs_event *process_record, struct gs_clock *clock)
{
    uint64_t wall_ns = gs_arg_number(process_record, "realtime_ns");
    uint64_t shift_ns = gs_arg_number(process_record, GS_ARG_SHIFT);
    uint64_t own_ns = process_record->start_ns - (shift_ns == GS_NONE ? 0 : shift_ns);
    *clock = (struct gs_clock){text_hash(process_record, "host"), text_hash(process_record, "boot"),
                               (int64_t)(wall_ns - own_ns)};
    return wall_ns != GS_NONE;
}

/* Containers on one kernel have names of their own, and clones of a virtual machine share a boot.
 * The wall clock may be set at any time. So two of the three must agree. */
static bool is_same_clock(const struct gs_clock *a, const struct gs_clock *b)
{
    bool is_close = (uint64_t)a->zero_ns - (uint64_t)b->zero_ns + SAME_ZERO_NS <= 2 * SAME_ZERO_NS;
    if (!a->boot || !b->boot)
        return a->host == b->host && is_close;
    return a->boot == b->boot && (a->host == b->host || is_close);
}

const struct gs_clock *gs_clocks_find(struct gs_clocks *clocks, const struct gs_clock *clock)
{
    GS_ARRAY_FOR_EACH (known, &clocks->list)
        if (is_same_clock(known, clock))
            return known;
    struct gs_clock *added =
        clocks->list.count < GS_MAX_CLOCKS ? GS_ARRAY_PUSH(&clocks->list) : NULL;
    if (!added)
        return NULL;
    *added = *clock;
    if (clocks->list.count == 1 || clock->zero_ns < clocks->earliest_zero_ns)
        clocks->earliest_zero_ns = clock->zero_ns;
    return added;
}
