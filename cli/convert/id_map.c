#include "cli/convert/id_map.h"

#include "base/hash.h"
#include "base/os/system.h"

/* Two readings of one clock differ by the time between two calls, and by what NTP did since. */
#define SAME_ZERO_NS GS_NS_PER_S
/* In a process record, this argument is what joining has added to the process's times. */
#define SHIFT_ARG "shift_ns"

static uint64_t text_hash(const struct gs_event *record, const char *name)
{
    const char *text = gs_arg_text(record, name);
    return *text ? gs_hash(text, strlen(text)) : 0;
}

/* Containers on one kernel have names of their own, and clones of a virtual machine share a boot.
 * The wall clock may be set at any time. So two of the three must agree. */
static bool is_same_clock(const struct gs_host_clock *a, const struct gs_host_clock *b)
{
    bool is_close = (uint64_t)a->zero_ns - (uint64_t)b->zero_ns + SAME_ZERO_NS <= 2 * SAME_ZERO_NS;
    if (!a->boot || !b->boot)
        return a->host == b->host && is_close;
    return a->boot == b->boot && (a->host == b->host || is_close);
}

/* Returns the known clock that `clock` is a reading of, else a new one, or NULL without room. */
static const struct gs_host_clock *find_or_add_clock(struct gs_host_clocks *clocks,
                                                     const struct gs_host_clock *clock)
{
    GS_ARRAY_FOR_EACH (known, &clocks->list)
        if (is_same_clock(known, clock))
            return known;
    struct gs_host_clock *added =
        clocks->list.count < GS_MAX_HOST_CLOCKS ? GS_ARRAY_PUSH(&clocks->list) : NULL;
    if (!added)
        return NULL;
    *added = *clock;
    if (clocks->list.count == 1 || clock->zero_ns < clocks->earliest_zero_ns)
        clocks->earliest_zero_ns = clock->zero_ns;
    return added;
}

enum {
    MAP_BITS = 14,
    /* This is above Linux's pids, and below the lanes of Chrome's format. */
    FIRST_SPARE_NUMBER = 5000000,
    ASYNC_ID_BITS = 44,
};

bool gs_id_map_init(struct gs_id_map *ids, struct gs_host_clocks *clocks, bool are_clocks_known)
{
    *ids = (struct gs_id_map){
        .clocks = clocks, .are_clocks_known = are_clocks_known, .next_number = FIRST_SPARE_NUMBER};
    return gs_map_init(&ids->members_by_source, MAP_BITS) &&
           gs_map_init(&ids->members_by_id, MAP_BITS) && gs_map_init(&ids->number_owners, MAP_BITS);
}

void gs_id_map_finish(struct gs_id_map *ids)
{
    GS_ARRAY_FOR_EACH (member, &ids->members)
        free(*member);
    GS_ARRAY_FOR_EACH (track, &ids->tracks)
        free(*track);
    GS_ARRAY_FINISH(&ids->members);
    GS_ARRAY_FINISH(&ids->tracks);
    GS_ARRAY_FINISH(&ids->tracks_by_source);
    gs_map_finish(&ids->members_by_source, NULL);
    gs_map_finish(&ids->members_by_id, NULL);
    gs_map_finish(&ids->number_owners, NULL);
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    return gs_hash((uint64_t[]){a, b}, 2 * sizeof a);
}

/* Replaces a pid or tid that another member has. Perfetto names a JSON thread by its tid alone. */
static bool claim_number(struct gs_id_map *ids, struct gs_mapped_process *member, uint32_t *number)
{
    if (!ids->clocks)
        return true;
    for (void *owner; (owner = gs_map_get(&ids->number_owners, *number)) && owner != member;)
        *number = ids->next_number++;
    return gs_map_put(&ids->number_owners, *number, member);
}

static bool claim_id(struct gs_id_map *ids, struct gs_mapped_process *member)
{
    uint64_t *id = &member->process.id;
    struct gs_mapped_process *first = gs_map_get(&ids->members_by_id, *id);
    while (first && gs_map_get(&ids->members_by_id, *id))
        *id = mix(first->process.id, ++first->repeats) >> 2;
    ids->repeated_members += first != NULL;
    /* All processes of a file get the same, since others' flows may go from one to another. */
    if (first || ids->input > 0)
        member->flow_offset = mix(ids->input, first ? first->repeats : 0) >> 2;
    return gs_map_put(&ids->members_by_id, *id, member);
}

static struct gs_track *add_track(struct gs_id_map *ids, struct gs_mapped_process *member,
                                  const struct gs_track *model)
{
    ids->is_full = ids->tracks.count == GS_ID_MAP_MAX_TRACKS;
    struct gs_track *track =
        !ids->is_full && GS_ARRAY_RESERVE(&ids->tracks, 1) ? malloc(sizeof *track) : NULL;
    if (!track)
        return NULL;
    *track = *model;
    track->index = (uint32_t)ids->tracks.count;
    track->process = &member->process;
    ids->tracks.items[ids->tracks.count++] = track;
    if (track->kind != GS_TRACK_THREAD)
        return track;
    if (track->tid == member->original_pid)
        track->tid = member->process.pid;
    return claim_number(ids, member, &track->tid) ? track : NULL;
}

/* Processes that share a clock all move by the same amount, which is known once all are found. */
static uint64_t shift_of(const struct gs_id_map *ids, const struct gs_mapped_process *member)
{
    return (uint64_t)member->clock_zero_ns - (uint64_t)ids->clocks->earliest_zero_ns -
           member->earlier_shift_ns;
}

static bool find_clock(struct gs_id_map *ids, struct gs_mapped_process *member,
                       const struct gs_event *record)
{
    uint64_t wall_ns = gs_arg_number(record, "realtime_ns");
    if (!ids->clocks || wall_ns == GS_NONE)
        return true;
    uint64_t earlier_ns = gs_arg_number(record, SHIFT_ARG);
    member->earlier_shift_ns = earlier_ns == GS_NONE ? 0 : earlier_ns;
    uint64_t zero_ns = wall_ns - (record->start_ns - member->earlier_shift_ns);
    const struct gs_host_clock reading = {text_hash(record, "host"), text_hash(record, "boot"),
                                          (int64_t)zero_ns};
    const struct gs_host_clock *clock = find_or_add_clock(ids->clocks, &reading);
    if (!clock) {
        ids->is_full = ids->clocks->list.count == GS_MAX_HOST_CLOCKS;
        return false;
    }
    member->has_clock = true;
    member->clock_zero_ns = clock->zero_ns;
    if (ids->are_clocks_known)
        member->shift_ns = shift_of(ids, member);
    return true;
}

static struct gs_mapped_process *add_member(struct gs_id_map *ids, const struct gs_process *process)
{
    struct gs_mapped_process *member =
        GS_ARRAY_RESERVE(&ids->members, 1) ? malloc(sizeof *member) : NULL;
    if (!member)
        return NULL;
    *member = (struct gs_mapped_process){.process = *process,
                                         .number = (uint32_t)ids->members.count,
                                         .original_pid = process->pid,
                                         .first_ns = UINT64_MAX};
    ids->members.items[ids->members.count++] = member;
    member->own_track =
        add_track(ids, member, &(struct gs_track){.kind = GS_TRACK_PROCESS, .name = process->name});
    bool is_added = member->own_track && claim_id(ids, member) &&
                    claim_number(ids, member, &member->process.pid) &&
                    gs_map_put(&ids->members_by_source, (uintptr_t)process, member);
    return is_added ? member : NULL;
}

static const struct gs_track *find_track(struct gs_id_map *ids, struct gs_mapped_process *member,
                                         const struct gs_track *source)
{
    if (source->kind == GS_TRACK_PROCESS)
        return member->own_track;
    while (ids->tracks_by_source.count <= source->index)
        if (!GS_ARRAY_APPEND(&ids->tracks_by_source, NULL))
            return NULL;
    struct gs_track **track = &ids->tracks_by_source.items[source->index];
    if (!*track || (*track)->process != &member->process)
        *track = add_track(ids, member, source);
    return *track;
}

void gs_mapped_event_set_arg(struct gs_mapped_event *record, struct gs_arg arg)
{
    size_t at = 0;
    while (at < record->event.arg_count && strcmp(record->args[at].name, arg.name) != 0)
        at++;
    if (at == GS_EVENT_MAX_ARGS)
        return;
    record->args[at] = arg;
    record->event.arg_count += at == record->event.arg_count;
}

static void shift_number(struct gs_mapped_event *record, const char *name, uint64_t shift_ns)
{
    uint64_t time_ns = gs_arg_number(&record->event, name);
    if (time_ns != GS_NONE)
        gs_mapped_event_set_arg(record, GS_UINT_ARG(name, time_ns + shift_ns));
}

static void update_record(const struct gs_mapped_process *member, struct gs_mapped_event *record)
{
    struct gs_event *event = &record->event;
    if (event->arg_count > GS_EVENT_MAX_ARGS)
        event->arg_count = GS_EVENT_MAX_ARGS;
    for (size_t i = 0; i < event->arg_count; i++)
        record->args[i] = event->args[i];
    event->args = record->args;
    if (gs_is_record(event, GS_RECORD_HISTORY)) {
        shift_number(record, "start_ns", member->shift_ns);
        shift_number(record, "end_ns", member->shift_ns);
    } else if (gs_is_record(event, GS_RECORD_PROCESS)) {
        if (member->shift_ns)
            gs_mapped_event_set_arg(
                record, GS_UINT_ARG(SHIFT_ARG, member->earlier_shift_ns + member->shift_ns));
        if (member->process.pid != member->original_pid &&
            !gs_event_find_arg(event, "original_pid"))
            gs_mapped_event_set_arg(record, GS_UINT_ARG("original_pid", member->original_pid));
    }
}

static void move_event(const struct gs_id_map *ids, struct gs_mapped_process *member,
                       struct gs_event *event)
{
    event->start_ns += member->shift_ns;
    if (event->kind == GS_EVENT_SPAN)
        event->end_ns += member->shift_ns;
    if (event->flow_out)
        event->flow_out += member->flow_offset;
    if (event->flow_in)
        event->flow_in += member->flow_offset;
    /* In Chrome's format async ids hold for the whole file, and ranks count theirs alike. */
    if (ids->clocks && event->kind >= GS_EVENT_ASYNC_BEGIN && event->kind <= GS_EVENT_ASYNC_END)
        event->async_id += (uint64_t)member->number << ASYNC_ID_BITS;

    if (event->kind == GS_EVENT_TRACK_NAME)
        return;
    uint64_t last_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns;
    if (event->start_ns < member->first_ns)
        member->first_ns = event->start_ns;
    if (last_ns > member->last_ns)
        member->last_ns = last_ns;
}

bool gs_id_map_apply(struct gs_id_map *ids, const struct gs_event *event,
                     struct gs_mapped_event *mapped)
{
    const struct gs_process *process = event->track->process;
    /* A file may hold two recordings of one process, each with its process record. */
    bool starts = gs_is_record(event, GS_RECORD_PROCESS);
    struct gs_mapped_process *member =
        starts ? NULL : gs_map_get(&ids->members_by_source, (uintptr_t)process);
    if (!member)
        member = add_member(ids, process);
    if (!member || (starts && !find_clock(ids, member, event)))
        return false;
    mapped->event = *event;
    mapped->event.track = find_track(ids, member, event->track);
    if (!mapped->event.track)
        return false;
    move_event(ids, member, &mapped->event);
    if (event->kind == GS_EVENT_RECORD)
        update_record(member, mapped);
    return true;
}

uint64_t gs_id_map_start_ns(const struct gs_id_map *ids)
{
    uint64_t start_ns = UINT64_MAX;
    for (size_t i = 0; i < ids->members.count; i++) {
        const struct gs_mapped_process *member = ids->members.items[i];
        uint64_t first_ns = member->first_ns + (member->has_clock ? shift_of(ids, member) : 0);
        if (first_ns < start_ns)
            start_ns = first_ns;
    }
    return start_ns;
}
