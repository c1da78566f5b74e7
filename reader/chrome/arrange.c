/* Gives the items of another tool's file the order and structure that ours have. */
#include "model/format/lanes.h"
#include "reader/chrome/foreign.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_start(const void *left, const void *right)
{
    const struct gs_item *a = left;
    const struct gs_item *b = right;
    return a->start_ns != b->start_ns ? COMPARE(a->start_ns, b->start_ns)
                                      : COMPARE(a->place, b->place);
}

static int outermost_first(const void *left, const void *right)
{
    const struct gs_item *a = left;
    const struct gs_item *b = right;
    if (a->start_ns != b->start_ns)
        return COMPARE(a->start_ns, b->start_ns);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->track != b->track)
        return COMPARE(a->track, b->track);
    /* Of kernels that start together, the first to end has the time until then. */
    if (a->end_ns != b->end_ns)
        return COMPARE(b->end_ns, a->end_ns) * (a->track == GS_FOREIGN_QUEUE ? -1 : 1);
    return COMPARE(a->place, b->place);
}

static int by_process(const void *left, const void *right)
{
    uint32_t a = ((const struct gs_item *)left)->row->process->number;
    uint32_t b = ((const struct gs_item *)right)->row->process->number;
    return a != b ? COMPARE(a, b) : outermost_first(left, right);
}

static void sort(struct gs_foreign *foreign, int (*compare)(const void *, const void *))
{
    qsort(foreign->items.items, foreign->items.count, sizeof *foreign->items.items, compare);
}

/* Async spans with one id need not end in the reverse order of their begins. */
static struct gs_item **find_begin(struct gs_item **innermost, const struct gs_item *end)
{
    struct gs_item **link = innermost;
    for (unsigned depth = 0; end->row->kind == GS_TRACK_OTHER && *link && depth < GS_MAX_NESTING;
         depth++, link = &(*link)->outer)
        if ((*link)->name == end->name)
            return link;
    return innermost;
}

static bool pair(struct gs_foreign *foreign, struct gs_map *open, struct gs_item *item)
{
    uint64_t key = item->key;
    struct gs_item *innermost = gs_map_get(open, key);
    if (item->kind == GS_ITEM_BEGIN) {
        item->kind = GS_ITEM_SPAN;
        item->flow_in = 0;
        item->is_unfinished = true;
        item->outer = innermost;
        return gs_foreign_put(foreign, open, key, item);
    }
    if (!innermost) {
        foreign->remarks[GS_REMARK_STRAY_END]++;
        return true;
    }
    struct gs_item **link = find_begin(&innermost, item);
    struct gs_item *begin = *link;
    begin->end_ns = item->start_ns;
    begin->args[1] = item->args[0];
    begin->is_unfinished = false;
    *link = begin->outer;
    if (!innermost)
        gs_map_remove(open, key);
    return !innermost || gs_foreign_put(foreign, open, key, innermost);
}

static bool make_spans_whole(struct gs_foreign *foreign)
{
    struct gs_map open = {0};
    bool succeeded = gs_foreign_init_map(foreign, &open);
    GS_ARRAY_FOR_EACH (item, &foreign->items)
        if (succeeded && (item->kind == GS_ITEM_BEGIN || item->kind == GS_ITEM_END))
            succeeded = pair(foreign, &open, item);
    gs_map_finish(&open, NULL);
    GS_ARRAY_FOR_EACH (item, &foreign->items) {
        foreign->remarks[GS_REMARK_UNFINISHED] += item->is_unfinished;
        if (item->is_unfinished)
            item->end_ns = foreign->last_ns;
    }
    return succeeded;
}

static void leave_ended(struct gs_foreign_row *row, uint64_t time_ns)
{
    for (; row->innermost && row->innermost->end_ns <= time_ns; row->depth--)
        row->innermost = row->innermost->outer;
}

static void nest(struct gs_foreign *foreign, struct gs_item *span)
{
    struct gs_foreign_row *row = span->row;
    if (span->track == GS_FOREIGN_QUEUE) {
        row->last_work = span;
        return;
    }
    row->last_other = span;
    if (row->kind != GS_TRACK_THREAD)
        return;
    leave_ended(row, span->start_ns);
    if (row->depth == GS_MAX_NESTING || (row->innermost && row->innermost->end_ns < span->end_ns)) {
        span->track = GS_FOREIGN_OVERLAPS;
        foreign->remarks[GS_REMARK_OVERLAP]++;
        return;
    }
    span->outer = row->innermost;
    row->innermost = span;
    row->depth++;
}

static struct gs_item *span_at(struct gs_foreign_row *row, uint64_t time_ns)
{
    struct gs_item *work = row->last_work;
    bool is_free_work = work && work->start_ns == time_ns && !work->flow_in;
    if (!is_free_work && row->last_other && row->last_other->start_ns == time_ns)
        return row->last_other;
    if (work && work->end_ns >= time_ns)
        return work;
    if (time_ns > 0)
        leave_ended(row, time_ns - 1);
    return row->innermost;
}

struct flows {
    struct gs_map starts; /* the span that each open flow last passed */
    uint32_t start_count;
};

/* The remark starts as the number of flow events, and each arrow takes its two ends off. */
static void tie(struct gs_foreign *foreign, struct flows *flows, struct gs_item *from,
                struct gs_item *to)
{
    if (!from || !to || from == to || to->flow_in || from->flow_count > GS_MAX_MORE_FLOWS)
        return;
    if (!from->flow_number)
        from->flow_number = ++flows->start_count;
    to->flow_in = (uint64_t)from->flow_number * (GS_MAX_MORE_FLOWS + 1) + from->flow_count++;
    foreign->remarks[GS_REMARK_LOOSE_FLOW] -= 2;
}

static bool follow_flow(struct gs_foreign *foreign, struct flows *flows, const struct gs_item *flow)
{
    struct gs_item *from = gs_map_remove(&flows->starts, flow->key);
    struct gs_item *here = span_at(flow->row, flow->start_ns);
    foreign->remarks[GS_REMARK_LOOSE_FLOW] += flow->kind == GS_ITEM_FLOW_STEP ? 2 : 1;
    if (flow->kind == GS_ITEM_FLOW_END_AT_NEXT && !(here && here->start_ns == flow->start_ns))
        flow->row->awaiting_flow = from;
    else if (flow->kind != GS_ITEM_FLOW_START)
        tie(foreign, flows, from, here);
    return flow->kind > GS_ITEM_FLOW_STEP || !here ||
           gs_foreign_put(foreign, &flows->starts, flow->key, here);
}

static bool nest_and_tie(struct gs_foreign *foreign)
{
    struct flows flows = {0};
    bool succeeded = gs_foreign_init_map(foreign, &flows.starts);
    for (size_t i = 0; succeeded && i < foreign->items.count; i++) {
        struct gs_item *item = &foreign->items.items[i];
        if (item->kind == GS_ITEM_SPAN) {
            nest(foreign, item);
            tie(foreign, &flows, item->row->awaiting_flow, item);
            item->row->awaiting_flow = NULL;
        } else if (item->kind >= GS_ITEM_FLOW_START && item->kind <= GS_ITEM_FLOW_END_AT_NEXT) {
            succeeded = follow_flow(foreign, &flows, item);
        }
    }
    gs_map_finish(&flows.starts, NULL);
    return succeeded;
}

bool gs_foreign_arrange(struct gs_foreign *foreign)
{
    if (foreign->items.count == 0)
        return !foreign->remarks[GS_REMARK_UNKNOWN_PHASE] ||
               gs_input_fail(&foreign->source->input,
                             "it has no spans, instants or counters, only events of other phases");
    GS_ARRAY_FOR_EACH (item, &foreign->items) {
        item->start_ns += foreign->shift_ns;
        item->end_ns += foreign->shift_ns;
        if (foreign->last_ns < item->end_ns)
            foreign->last_ns = item->end_ns;
    }
    sort(foreign, by_start);
    if (!make_spans_whole(foreign) || !gs_foreign_recognise(foreign))
        return false;
    sort(foreign, outermost_first);
    if (!nest_and_tie(foreign))
        return false;
    if (!foreign->only_process && foreign->process_count > 1)
        sort(foreign, by_process);
    return true;
}
