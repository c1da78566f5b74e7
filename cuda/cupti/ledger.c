#include "cuda/cupti/ledger.h"

#include "cuda/cupti/timeline.h"
#include "writer/front_end/front_end.h"

/* How long a record waits for its call to return. */
#define HOLD_NS GS_NS_PER_S

static struct gs_cupti_records records;
static int64_t open_calls;
static uint64_t awaited_kernels;   /* with a note */
static uint64_t forgotten_kernels; /* whose note has gone */
static uint64_t unmatched_drops;   /* counted already, but we can't tell whose they were */
static uint64_t last_answered_ns;  /* when the latest call with a record was made */

struct pass {
    struct gs_trace *trace;
    enum gs_loss loss; /* of work with no times */
    bool is_last;
    bool has_all_notes;
    struct gs_in_flight_work suspects; /* of one launch, on one stream */
    const struct gs_cupti_note *suspect_note;
    const struct gs_track *suspect_track;
    unsigned suspect_submits;
};

static bool is_awaited_kernel(const struct gs_cupti_note *note)
{
    return note->stage == GS_CUPTI_LAUNCHED && note->work == GS_CUPTI_KERNEL && !note->record_count;
}

static void on_new_note(struct gs_cupti_note *note)
{
    if (note->stage != GS_CUPTI_OUTSIDE)
        open_calls += note->stage == GS_CUPTI_CALLED ? 1 : -1;
    awaited_kernels += is_awaited_kernel(note);
}

static void on_old_note(struct gs_cupti_note *note)
{
    awaited_kernels -= is_awaited_kernel(note);
    forgotten_kernels += is_awaited_kernel(note);
}

static void count_record(struct gs_cupti_note *note)
{
    awaited_kernels -= is_awaited_kernel(note);
    note->record_count++;
}

static void record_suspects(struct pass *pass)
{
    const struct gs_cupti_note *note = pass->suspect_note;
    if (note)
        gs_in_flight_record(&pass->suspects, pass->trace, pass->suspect_track, note->submit,
                            note->frame);
    pass->suspect_submits += note != NULL;
    pass->suspect_note = NULL;
}

static void name_suspect(struct pass *pass, const struct gs_track *track,
                         const struct gs_cupti_note *note, const struct gs_named_shader *kernel)
{
    if (pass->loss != GS_LOSS_DEVICE_LOST || !note)
        return;
    if (note != pass->suspect_note || track != pass->suspect_track)
        record_suspects(pass);
    if (pass->suspect_submits >= GS_MAX_IN_FLIGHT_SUBMITS)
        return;
    pass->suspect_note = note;
    pass->suspect_track = track;
    gs_in_flight_add(&pass->suspects, gs_shader_name_or(kernel, note->call), gs_shader_of(kernel));
}

/* False if it must wait for its note. */
static bool enter_record(struct pass *pass, const struct gs_cupti_record *record)
{
    struct gs_cupti_note *note = gs_cupti_note_find(record->correlation);
    if (note ? note->stage == GS_CUPTI_CALLED : !pass->has_all_notes)
        if (!pass->is_last && gs_now_ns() < record->delivered_ns + HOLD_NS)
            return false;
    if (note ? note->stage == GS_CUPTI_OUTSIDE : !gs_is_recording(pass->trace))
        return true;

    /* A launch that loads its code may copy it too. */
    if (note && note->work == GS_CUPTI_KERNEL && record->work != GS_CUPTI_KERNEL)
        note = NULL;
    if (record->end_ns) {
        gs_cupti_timeline_write(pass->trace, record, note);
    } else {
        gs_count_loss(pass->trace, pass->loss, 1);
        name_suspect(pass, gs_cupti_track_of(pass->trace, record), note,
                     gs_cupti_kernel_of(record, note));
    }

    if (note) {
        /* Its call is still to leave the note that will seem to have no record. */
        unmatched_drops += note->stage == GS_CUPTI_CALLED && note->work == GS_CUPTI_KERNEL;
        count_record(note);
        if (last_answered_ns < note->called_ns)
            last_answered_ns = note->called_ns;
    } else if (record->work == GS_CUPTI_KERNEL && !record->graph_id && forgotten_kernels) {
        forgotten_kernels--;
    }
    return true;
}

/* Work with no times goes last, in the order of its launches. */
static int compare_starts(const void *a, const void *b)
{
    const struct gs_cupti_record *first = a;
    const struct gs_cupti_record *second = b;
    uint64_t first_ns = first->end_ns ? first->start_ns : UINT64_MAX;
    uint64_t second_ns = second->end_ns ? second->start_ns : UINT64_MAX;
    if (first_ns != second_ns)
        return first_ns < second_ns ? -1 : 1;
    return (first->correlation > second->correlation) - (first->correlation < second->correlation);
}

static void enter_records(struct pass *pass)
{
    uint64_t dropped = gs_cupti_records_take(&records);
    gs_count_loss(pass->trace, GS_LOSS_BACKLOG, dropped);
    unmatched_drops += dropped;
    /* After the records, so that the notes from before each are there. */
    pass->has_all_notes = gs_cupti_notes_update(on_new_note, on_old_note);
    if (records.list.count > 1)
        qsort(records.list.items, records.list.count, sizeof *records.list.items, compare_starts);
    size_t held = 0;
    GS_ARRAY_FOR_EACH (record, &records.list)
        if (!enter_record(pass, record))
            records.list.items[held++] = *record;
    records.list.count = held;
}

struct gs_cupti_balance gs_cupti_ledger_update(struct gs_trace *trace)
{
    enter_records(&(struct pass){.trace = trace, .loss = GS_LOSS_UNAVAILABLE});
    return (struct gs_cupti_balance){
        .has_open_calls = open_calls > 0,
        .awaits_kernels = awaited_kernels + forgotten_kernels > unmatched_drops,
    };
}

static void count_missing(const struct pass *pass, uint64_t count)
{
    uint64_t explained = count < unmatched_drops ? count : unmatched_drops;
    unmatched_drops -= explained;
    gs_count_loss(pass->trace, pass->loss, count - explained);
    static bool is_said;
    if (count == explained || pass->loss != GS_LOSS_UNAVAILABLE || is_said)
        return;
    is_said = true;
    gs_notice(pass->trace, "CUPTI gave no record of some kernels: it has failed, or a tool with a "
                           "CUPTI of its own has taken its records");
}

/* A graph may be empty, and a copy may be none of the GPU's work. So they count only if they may
 * have been running. */
static void settle_note(struct gs_cupti_note *note, void *argument)
{
    struct pass *pass = argument;
    bool may_be_running = pass->loss != GS_LOSS_UNAVAILABLE && note->called_ns > last_answered_ns;
    if (note->stage != GS_CUPTI_LAUNCHED || note->record_count ||
        (note->work != GS_CUPTI_KERNEL && !may_be_running))
        return;
    static const struct gs_track unknown = {.name = "a CUDA stream"};
    name_suspect(pass, &unknown, note, note->kernel);
    count_missing(pass, 1);
    count_record(note);
}

void gs_cupti_ledger_settle(struct gs_trace *trace, enum gs_loss loss)
{
    struct pass pass = {trace, loss, .is_last = true};
    enter_records(&pass);
    count_missing(&pass, forgotten_kernels);
    forgotten_kernels = 0;
    gs_cupti_notes_visit(settle_note, &pass);
    record_suspects(&pass);
}
