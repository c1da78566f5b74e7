#include "cli/convert/roster.h"

#include <string.h>

#include "analysis/event_facts.h"
#include "base/hash.h"

enum {
    MAP_BITS = 14,
    /* Above Linux's pids, and below the lanes of Chrome's format. */
    FIRST_SPARE_NUMBER = 5000000,
    ASYNC_ID_BITS = 44,
};

bool gs_roster_init(struct gs_roster *roster, struct gs_clocks *clocks, bool are_clocks_known)
{
    *roster = (struct gs_roster){
        .clocks = clocks, .are_clocks_known = are_clocks_known, .next_number = FIRST_SPARE_NUMBER};
    return gs_map_init(&roster->members_by_source, MAP_BITS) &&
           gs_map_init(&roster->members_by_id, MAP_BITS) &&
           gs_map_init(&roster->number_owners, MAP_BITS);
}

void gs_roster_finish(struct gs_roster *roster)
{
    GS_ARRAY_FOR_EACH (member, &roster->members)
        free(*member);
    GS_ARRAY_FOR_EACH (track, &roster->tracks)
        free(*track);
    GS_ARRAY_FINISH(&roster->members);
    GS_ARRAY_FINISH(&roster->tracks);
    GS_ARRAY_FINISH(&roster->tracks_by_source);
    gs_map_finish(&roster->members_by_source, NULL);
    gs_map_finish(&roster->members_by_id, NULL);
    gs_map_finish(&roster->number_owners, NULL);
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    return gs_hash((uint64_t[]){a, b}, 2 * sizeof a);
}

/* Replaces a pid or tid that another member has. Perfetto names a JSON thread by its tid alone. */
static bool claim_number(struct gs_roster *roster, struct gs_member *member, uint32_t *number)
{
    if (!roster->clocks)
        return true;
    for (void *owner; (owner = gs_map_get(&roster->number_owners, *number)) && owner != member;)
        *number = roster->next_number++;
    return gs_map_put(&roster->number_owners, *number, member);
}

static bool claim_id(struct gs_roster *roster, struct gs_member *member)
{
    uint64_t *id = &member->process.id;
    struct gs_member *first = gs_map_get(&roster->members_by_id, *id);
    while (first && gs_map_get(&roster->members_by_id, *id))
        *id = mix(first->process.id, ++first->repeats) >> 2;
    roster->repeated_members += first != NULL;
    /* The same for all processes of a file, since others' flows may go from one to another. */
    if (first || roster->input > 0)
        member->flow_offset = mix(roster->input, first ? first->repeats : 0) >> 2;
    return gs_map_put(&roster->members_by_id, *id, member);
}

static struct gs_track *add_track(struct gs_roster *roster, struct gs_member *member,
                                  const struct gs_track *model)
{
    roster->is_full = roster->tracks.count == GS_ROSTER_MAX_TRACKS;
    struct gs_track *track =
        !roster->is_full && GS_ARRAY_RESERVE(&roster->tracks, 1) ? malloc(sizeof *track) : NULL;
    if (!track)
        return NULL;
    *track = *model;
    track->index = (uint32_t)roster->tracks.count;
    track->process = &member->process;
    roster->tracks.items[roster->tracks.count++] = track;
    if (track->kind != GS_TRACK_THREAD)
        return track;
    if (track->tid == member->original_pid)
        track->tid = member->process.pid;
    return claim_number(roster, member, &track->tid) ? track : NULL;
}

static bool find_clock(struct gs_roster *roster, struct gs_member *member,
                       const struct gs_event *process_record)
{
    struct gs_clock reading;
    if (!roster->clocks || !gs_clock_of(process_record, &reading))
        return true;
    const struct gs_clock *clock = gs_clocks_find(roster->clocks, &reading);
    if (!clock) {
        roster->is_full = roster->clocks->list.count == GS_MAX_CLOCKS;
        return false;
    }
    uint64_t earlier_ns = gs_arg_number(process_record, GS_ARG_SHIFT);
    member->has_clock = true;
    member->clock_zero_ns = clock->zero_ns;
    member->earlier_shift_ns = earlier_ns == GS_NONE ? 0 : earlier_ns;
    if (roster->are_clocks_known)
        member->shift_ns =
            gs_clocks_shift(roster->clocks, clock->zero_ns) - member->earlier_shift_ns;
    return true;
}

static struct gs_member *add_member(struct gs_roster *roster, const struct gs_process *process)
{
    struct gs_member *member =
        GS_ARRAY_RESERVE(&roster->members, 1) ? malloc(sizeof *member) : NULL;
    if (!member)
        return NULL;
    *member = (struct gs_member){.process = *process,
                                 .number = (uint32_t)roster->members.count,
                                 .original_pid = process->pid,
                                 .first_ns = UINT64_MAX};
    roster->members.items[roster->members.count++] = member;
    member->own_track = add_track(
        roster, member, &(struct gs_track){.kind = GS_TRACK_PROCESS, .name = process->name});
    bool is_added = member->own_track && claim_id(roster, member) &&
                    claim_number(roster, member, &member->process.pid) &&
                    gs_map_put(&roster->members_by_source, (uintptr_t)process, member);
    return is_added ? member : NULL;
}

static const struct gs_track *find_track(struct gs_roster *roster, struct gs_member *member,
                                         const struct gs_track *source)
{
    if (source->kind == GS_TRACK_PROCESS)
        return member->own_track;
    while (roster->tracks_by_source.count <= source->index) {
        struct gs_track **added = GS_ARRAY_PUSH(&roster->tracks_by_source);
        if (!added)
            return NULL;
        *added = NULL;
    }
    struct gs_track **track = &roster->tracks_by_source.items[source->index];
    if (!*track || (*track)->process != &member->process)
        *track = add_track(roster, member, source);
    return *track;
}

void gs_admitted_set_arg(struct gs_admitted_event *record, struct gs_arg arg)
{
    size_t at = 0;
    while (at < record->event.arg_count && strcmp(record->args[at].name, arg.name) != 0)
        at++;
    if (at == GS_EVENT_MAX_ARGS)
        return;
    record->args[at] = arg;
    record->event.arg_count += at == record->event.arg_count;
}

static void shift_number(struct gs_admitted_event *record, const char *name, uint64_t shift_ns)
{
    uint64_t time_ns = gs_arg_number(&record->event, name);
    if (time_ns != GS_NONE)
        gs_admitted_set_arg(record, GS_UINT_ARG(name, time_ns + shift_ns));
}

static void update_record(const struct gs_member *member, struct gs_admitted_event *record)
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
            gs_admitted_set_arg(
                record, GS_UINT_ARG(GS_ARG_SHIFT, member->earlier_shift_ns + member->shift_ns));
        if (member->process.pid != member->original_pid &&
            !gs_event_find_arg(event, "original_pid"))
            gs_admitted_set_arg(record, GS_UINT_ARG("original_pid", member->original_pid));
    }
}

static void move_event(const struct gs_roster *roster, struct gs_member *member,
                       struct gs_event *event)
{
    event->start_ns += member->shift_ns;
    if (event->kind == GS_EVENT_SPAN)
        event->end_ns += member->shift_ns;
    if (event->flow_out)
        event->flow_out += member->flow_offset;
    if (event->flow_in)
        event->flow_in += member->flow_offset;
    /* In Chrome's format they hold for the whole file, and ranks count theirs alike. */
    if (roster->clocks && event->kind >= GS_EVENT_ASYNC_BEGIN && event->kind <= GS_EVENT_ASYNC_END)
        event->async_id += (uint64_t)member->number << ASYNC_ID_BITS;

    if (event->kind == GS_EVENT_TRACK_NAME)
        return;
    uint64_t last_ns = event->kind == GS_EVENT_SPAN ? event->end_ns : event->start_ns;
    if (event->start_ns < member->first_ns)
        member->first_ns = event->start_ns;
    if (last_ns > member->last_ns)
        member->last_ns = last_ns;
}

bool gs_roster_admit(struct gs_roster *roster, const struct gs_event *event,
                     struct gs_admitted_event *admitted)
{
    const struct gs_process *process = event->track->process;
    /* A file may hold two recordings of one process, each with its process record. */
    bool starts = gs_is_record(event, GS_RECORD_PROCESS);
    struct gs_member *member =
        starts ? NULL : gs_map_get(&roster->members_by_source, (uintptr_t)process);
    if (!member)
        member = add_member(roster, process);
    if (!member || (starts && !find_clock(roster, member, event)))
        return false;
    admitted->event = *event;
    admitted->event.track = find_track(roster, member, event->track);
    if (!admitted->event.track)
        return false;
    move_event(roster, member, &admitted->event);
    if (event->kind == GS_EVENT_RECORD)
        update_record(member, admitted);
    return true;
}

uint64_t gs_roster_start_ns(const struct gs_roster *roster)
{
    uint64_t start_ns = UINT64_MAX;
    for (size_t i = 0; i < roster->members.count; i++) {
        const struct gs_member *member = roster->members.items[i];
        uint64_t first_ns = member->first_ns;
        if (member->has_clock)
            first_ns +=
                gs_clocks_shift(roster->clocks, member->clock_zero_ns) - member->earlier_shift_ns;
        if (first_ns < start_ns)
            start_ns = first_ns;
    }
    return start_ns;
}
