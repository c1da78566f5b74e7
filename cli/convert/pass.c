#include "cli/convert/pass.h"

#include <errno.h>

#include "analysis/event_facts.h"
#include "cli/common/messages.h"
#include "cli/common/stop_signals.h"

#define EVENTS_BETWEEN_LOOKS 65536

/* Processes as a reader counts them, to tell whether an input is whole. */
struct input_count {
    uint64_t started;
    uint64_t declared;
};

struct pass {
    const struct gs_pass_plan *plan;
    struct gs_tally *tally;
    struct gs_roster roster;
    struct gs_trimmer *trimmer;
    struct gs_sink *sink;
    struct input_count input;
    uint64_t events_read;
    bool is_full;
    bool owes_notice;
    int error;
};

static void write_event(void *context, const struct gs_event *event)
{
    struct pass *pass = context;
    enum gs_loss loss = GS_LOSS_NONE;
    if (pass->sink)
        loss = pass->is_full ? GS_LOSS_MAX_SIZE
                             : gs_sink_take(pass->sink, event, pass->plan->event_limit);
    pass->is_full = loss == GS_LOSS_MAX_SIZE;
    if (event->kind == GS_EVENT_TRACK_NAME)
        return;
    if (loss == GS_LOSS_NONE)
        pass->tally->events++;
    else
        gs_member_of(event)->new_losses[loss]++;
}

static void copy_record(struct pass *pass, const struct gs_event *record)
{
    pass->tally->records++;
    if (pass->sink)
        gs_sink_take(pass->sink, record, UINT64_MAX);
}

static void write_record(struct pass *pass, const struct gs_member *member, uint64_t time_ns,
                         const char *name, const struct gs_arg *args, size_t arg_count)
{
    copy_record(pass, &(struct gs_event){.kind = GS_EVENT_RECORD,
                                         .category_name = GS_RECORD_CATEGORY,
                                         .track = member->own_track,
                                         .name = name,
                                         .start_ns = time_ns,
                                         .work = GS_NO_WORK,
                                         .args = args,
                                         .arg_count = arg_count});
}

static void write_notice(struct pass *pass, const struct gs_member *member, const char *text)
{
    write_record(pass, member, member->last_ns, GS_RECORD_NOTICE, &GS_TEXT_ARG("text", text), 1);
}

static void write_counts(struct pass *pass, struct gs_member *member, const char *name)
{
    uint64_t losses[GS_LOSS_COUNT];
    for (size_t i = 0; i < GS_LOSS_COUNT; i++)
        losses[i] = member->losses[i] + member->new_losses[i];
    struct gs_arg args[GS_LOSS_MAX_ARGS];
    write_record(pass, member, member->last_ns, name, args, gs_loss_args(losses, args));
    member->has_unwritten_counts = false;
}

static uint64_t count_missing(const uint64_t losses[GS_LOSS_COUNT])
{
    uint64_t count = 0;
    for (enum gs_loss loss = GS_LOSS_NONE + 1; loss < GS_LOSS_COUNT; loss++)
        count += gs_loss_kind(loss) == GS_LOSS_KIND_FILTERED ? 0 : losses[loss];
    return count;
}

static void take_counts(struct pass *pass, struct gs_member *member, const struct gs_event *record)
{
    for (size_t i = 0; i < record->arg_count; i++) {
        enum gs_loss loss = gs_loss_from_name(record->args[i].name);
        if (loss != GS_LOSS_NONE && record->args[i].type == GS_ARG_UINT)
            member->losses[loss] = record->args[i].as_uint;
    }
    bool is_end = gs_is_record(record, GS_RECORD_END);
    if (is_end && pass->trimmer)
        gs_trimmer_end_member(pass->trimmer, member);
    member->is_running = !is_end;
    member->has_unwritten_counts = !is_end && pass->plan->event_limit != UINT64_MAX;
    if (member->has_unwritten_counts)
        return;
    if (count_missing(member->new_losses) > 0)
        write_counts(pass, member, record->name);
    else
        copy_record(pass, record);
}

static void take_record(struct pass *pass, struct gs_member *member, const struct gs_event *record)
{
    member->is_flight_recorder |= gs_is_record(record, GS_RECORD_RECORDER);
    if (gs_is_record(record, GS_RECORD_END) || gs_is_record(record, GS_RECORD_COUNTS))
        take_counts(pass, member, record);
    else
        copy_record(pass, record);
}

static void write_preamble(struct pass *pass, struct gs_member *member,
                           const struct gs_event *event)
{
    const struct gs_tally *survey = pass->plan->survey;
    if (pass->events_read == 1 && (!survey || survey->needs_join))
        write_record(pass, member, event->start_ns, GS_RECORD_JOIN,
                     &GS_UINT_ARG("parts", survey ? survey->parts : 0), 1);
    if (pass->owes_notice && !gs_is_record(event, GS_RECORD_PROCESS)) {
        char text[GS_TRIM_NOTICE_SIZE];
        write_notice(pass, member, gs_trim_notice(&pass->plan->kept->trim, text));
        pass->owes_notice = false;
    }
}

static void copy_trimmed_process(struct pass *pass, struct gs_admitted_event *record)
{
    const struct gs_window_text window =
        gs_trim_window_text(&pass->plan->kept->trim, gs_arg_text(&record->event, "window"));
    gs_admitted_set_arg(record, GS_TEXT_ARG("window", window.text));
    copy_record(pass, &record->event);
}

static bool route(struct pass *pass, struct gs_admitted_event *admitted)
{
    const struct gs_event *event = &admitted->event;
    struct gs_member *member = gs_member_of(event);
    pass->input.started += !member->is_running;
    member->is_running = true;
    if (pass->plan->to_learn)
        return gs_windows_learn(pass->plan->to_learn, event);
    write_preamble(pass, member, event);
    if (pass->trimmer && gs_is_record(event, GS_RECORD_PROCESS))
        copy_trimmed_process(pass, admitted);
    else if (event->kind == GS_EVENT_RECORD)
        take_record(pass, member, event);
    else if (pass->trimmer)
        return gs_trimmer_add(pass->trimmer, event);
    else
        write_event(pass, event);
    return true;
}

static bool take(void *context, const struct gs_event *event)
{
    struct pass *pass = context;
    if (gs_is_record(event, GS_RECORD_JOIN)) {
        uint64_t parts = gs_arg_number(event, "parts");
        pass->input.declared += parts <= UINT32_MAX ? parts : 0;
        pass->tally->needs_join = true;
        return true;
    }
    struct gs_admitted_event admitted;
    if (++pass->events_read % EVENTS_BETWEEN_LOOKS == 0 && gs_stop_signals_pending())
        pass->error = EINTR;
    else if (!gs_roster_admit(&pass->roster, event, &admitted) || !route(pass, &admitted))
        pass->error = ENOMEM;
    else if (pass->sink)
        pass->error = gs_sink_error(pass->sink);
    return pass->error == 0;
}

/* Returns whether it stays incomplete. */
static bool end_running_member(struct pass *pass, struct gs_member *member)
{
    struct gs_event_source *source = pass->plan->source;
    if (pass->trimmer)
        gs_trimmer_end_member(pass->trimmer, member);
    const char *excuse =
        source->excuse ? source->excuse(source, pass->roster.input, member->is_flight_recorder)
                       : NULL;
    if (excuse) {
        write_notice(pass, member, excuse);
        write_counts(pass, member, GS_RECORD_END);
        pass->tally->excused++;
    } else if (member->has_unwritten_counts || count_missing(member->new_losses) > 0) {
        write_counts(pass, member, GS_RECORD_COUNTS);
    }
    return !excuse;
}

static void end_input(struct pass *pass, size_t first_member, enum gs_read_status status)
{
    struct gs_tally *tally = pass->tally;
    bool had_running = false;
    for (size_t i = first_member; i < pass->roster.members.count; i++) {
        struct gs_member *member = pass->roster.members.items[i];
        had_running |= member->is_running;
        tally->is_incomplete |= member->is_running && end_running_member(pass, member);
        tally->clockless += pass->roster.clocks && !member->has_clock;
        tally->left_out += count_missing(member->new_losses);
        tally->earlier_lost += count_missing(member->losses);
    }
    /* Where no process shows the gap, one more is said to follow than does. */
    struct input_count count = pass->input;
    uint64_t missing = count.declared > count.started ? count.declared - count.started
                                                      : status != GS_READ_COMPLETE && !had_running;
    tally->parts += count.started + missing;
    tally->needs_join |= missing > 0;
    tally->is_incomplete |= missing > 0;
}

static bool read_inputs(struct pass *pass)
{
    struct gs_event_source *source = pass->plan->source;
    for (size_t i = 0; i < source->input_count; i++) {
        size_t first_member = pass->roster.members.count;
        pass->roster.input = i;
        pass->input = (struct input_count){0};
        enum gs_read_status status = source->read(source, i, take, pass);
        if (status > GS_READ_EMPTY)
            return false;
        end_input(pass, first_member, status);
    }
    pass->tally->processes = pass->roster.members.count;
    pass->tally->repeated = pass->roster.repeated_members;
    pass->tally->start_ns = gs_roster_start_ns(&pass->roster);
    if (pass->sink) {
        gs_sink_finish(pass->sink);
        pass->error = gs_sink_error(pass->sink);
    }
    return pass->error == 0;
}

static bool set_up(struct pass *pass)
{
    const struct gs_pass_plan *plan = pass->plan;
    struct gs_clocks *clocks = plan->source->is_one_trace ? NULL : plan->clocks;
    if (!gs_roster_init(&pass->roster, clocks, plan->survey != NULL) ||
        (plan->kept && !(pass->trimmer = gs_trimmer_create(plan->kept, write_event, pass))) ||
        (plan->format && !(pass->sink = gs_sink_create(plan->format, plan->descriptor))))
        pass->error = errno;
    return pass->error == 0;
}

bool gs_pass_run(const struct gs_pass_plan *plan, struct gs_pass_result *result)
{
    *result = (struct gs_pass_result){.tally.needs_join = !plan->source->is_one_trace};
    struct pass pass = {.plan = plan,
                        .tally = &result->tally,
                        .is_full = plan->event_limit == 0,
                        .owes_notice = plan->kept != NULL};
    bool succeeded = set_up(&pass) && read_inputs(&pass);
    if (pass.roster.is_full)
        gs_say("too much to join: the limits are %d processes and tracks, and %d hosts",
               GS_ROSTER_MAX_TRACKS, GS_MAX_CLOCKS);
    else
        result->error = pass.error;
    result->size = pass.sink ? gs_sink_size(pass.sink) : 0;
    gs_sink_destroy(pass.sink);
    gs_trimmer_destroy(pass.trimmer);
    gs_roster_finish(&pass.roster);
    plan->source->rewind(plan->source);
    return succeeded;
}
