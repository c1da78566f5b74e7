#include "analysis/frames/table.h"

#include <string.h>

#include "analysis/event_facts.h"
#include "analysis/frames/events.h"

enum {
    /* A file has its processes one after another, so an early one's memory can go. */
    MAX_OPEN_PROCESSES = 4
};

struct gs_frame_tally {
    struct gs_frame_table *table;
    struct gs_activities activities;
    struct gs_frame_window window;
    struct gs_frame_events events;
    struct gs_slow_frames slow;
    struct gs_distribution distributions[GS_FRAME_MEASURE_COUNT];
};

uint64_t gs_frame_measure(const struct gs_frame *frame, enum gs_frame_measure measure)
{
    const uint64_t values[GS_FRAME_MEASURE_COUNT] = {
        [GS_FRAME_TIME] = frame->time_ns,
        [GS_FRAME_GPU_BUSY] = frame->gpu_busy_ns,
        [GS_FRAME_GPU_IDLE] = frame->time_ns - frame->gpu_busy_ns,
        [GS_FRAME_GPU_SUBMITTED] = frame->gpu_submitted_ns,
        [GS_FRAME_WAIT] = frame->wait_ns,
        [GS_FRAME_COMPILE] = frame->compile_ns,
    };
    return values[measure];
}

const char *gs_frame_measure_key(enum gs_frame_measure measure)
{
    static const char *const keys[GS_FRAME_MEASURE_COUNT] = {
        [GS_FRAME_TIME] = "time",         [GS_FRAME_GPU_BUSY] = "gpu_busy",
        [GS_FRAME_GPU_IDLE] = "gpu_idle", [GS_FRAME_GPU_SUBMITTED] = "gpu_submitted",
        [GS_FRAME_WAIT] = "wait",         [GS_FRAME_COMPILE] = "compile",
    };
    return keys[measure];
}

static bool measure_frame(struct gs_process_frames *process, const struct gs_frame *frame)
{
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        struct gs_distribution *distribution = &process->tally->distributions[measure];
        if (distribution->count == GS_EXACT_FRAMES && !gs_distribution_compact(distribution))
            return false;
        if (!gs_distribution_add(distribution, gs_frame_measure(frame, measure)))
            return false;
        process->statistics[measure].total_ns += gs_frame_measure(frame, measure);
    }
    if (!gs_frame_series_add(&process->series, frame, process->every))
        return false;
    if (!process->tally->table->options.keeps_rows)
        return true;
    struct gs_frame *row = GS_ARRAY_PUSH(&process->rows);
    if (row)
        *row = *frame;
    return row != NULL;
}

static bool take_frame(void *context, struct gs_open_frame *open)
{
    struct gs_process_frames *process = context;
    struct gs_frame_table *table = process->tally->table;
    uint64_t number = open->frame.number;
    bool is_wanted = number >= table->options.frames.first && number <= table->options.frames.last;
    bool is_counted = is_wanted && open->has_span;
    if (is_wanted && !open->has_span)
        table->spanless_ns += open->frame.gpu_submitted_ns;
    if (is_counted) {
        if (process->count++ == 0)
            process->first = number;
        else if (number - process->last > process->every)
            process->gaps++;
        else if (process->every == 1 && open->frame.start_ns > process->last_end_ns)
            process->between_ns += open->frame.start_ns - process->last_end_ns;
        process->last = number;
        process->last_end_ns = open->frame.start_ns + open->frame.time_ns;
    }
    if (table->options.slowest == 0)
        return true;
    return (!is_counted || measure_frame(process, &open->frame)) &&
           gs_slow_frames_add(&process->tally->slow, open, is_counted);
}

static void destroy_tally(struct gs_process_frames *process)
{
    struct gs_frame_tally *tally = process->tally;
    if (!tally)
        return;
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
        gs_distribution_finish(&tally->distributions[measure]);
    gs_slow_frames_finish(&tally->slow);
    gs_frame_events_finish(&tally->events);
    gs_window_finish(&tally->window);
    gs_activities_finish(&tally->activities);
    free(tally);
    process->tally = NULL;
}

static void destroy_process(struct gs_process_frames *process)
{
    destroy_tally(process);
    gs_slow_frame_list_finish(&process->slowest);
    free(process->series.points.items);
    free(process->rows.items);
    free(process->name);
    free(process);
}

static bool sum_up(struct gs_process_frames *process)
{
    double time_ns = (double)process->statistics[GS_FRAME_TIME].total_ns;
    double run_ns = time_ns + (double)process->between_ns;
    process->per_second = run_ns > 0 ? (double)process->count * 1e9 / run_ns : 0;
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        struct gs_distribution *distribution = &process->tally->distributions[measure];
        struct gs_frame_statistics *statistics = &process->statistics[measure];
        statistics->mean_ns = statistics->total_ns / process->count;
        statistics->share = time_ns > 0 ? (double)statistics->total_ns / time_ns : 0;
        statistics->min_ns = distribution->min_ns;
        statistics->max_ns = distribution->max_ns;
        statistics->percentiles = gs_distribution_percentiles(distribution);
    }
    struct gs_frame_table *table = process->tally->table;
    table->has_approximate_percentiles |= process->count > GS_EXACT_FRAMES;
    table->has_approximate_busy_time |= process->tally->window.busy.is_approximate;
    return gs_slow_frames_explain(&process->tally->slow,
                                  process->statistics[GS_FRAME_TIME].percentiles.median_ns,
                                  &process->slowest);
}

static bool close_process(struct gs_frame_table *table, struct gs_process_frames *process)
{
    struct gs_frame_tally *tally = process->tally;
    if (!tally)
        return true;
    bool succeeded = gs_window_close_all(&tally->window) &&
                     (process->count == 0 || table->options.slowest == 0 || sum_up(process));
    table->frameless_ns += tally->events.frameless_gpu_ns;
    table->late_spans += tally->window.late_spans;
    destroy_tally(process);
    return succeeded;
}

static struct gs_process_frames *add_process(struct gs_frame_table *table,
                                             const struct gs_process *identity)
{
    size_t count = table->processes.count;
    if (count >= MAX_OPEN_PROCESSES &&
        !close_process(table, table->processes.items[count - MAX_OPEN_PROCESSES]))
        return NULL;
    if (!GS_ARRAY_RESERVE(&table->processes, 1))
        return NULL;
    struct gs_process_frames *process = calloc(1, sizeof *process);
    if (!process)
        return NULL;
    table->processes.items[table->processes.count++] = process;
    process->pid = identity->pid;
    process->every = 1;
    process->name = strdup(identity->name ? identity->name : "");
    struct gs_frame_tally *tally = process->tally = calloc(1, sizeof *tally);
    if (!tally || !process->name)
        return NULL;
    tally->table = table;
    tally->window = (struct gs_frame_window){&tally->activities, take_frame, .context = process};
    tally->events = (struct gs_frame_events){&tally->window, .has_detail = table->options.slowest};
    tally->slow.wanted = table->options.slowest;
    bool succeeded = (!tally->events.has_detail || gs_activities_init(&tally->activities)) &&
                     gs_map_put(&table->by_process, (uintptr_t)identity, process);
    return succeeded ? process : NULL;
}

bool gs_frame_table_init(struct gs_frame_table *table, struct gs_frame_table_options options)
{
    *table = (struct gs_frame_table){.options = options};
    return gs_map_init(&table->by_process, 14);
}

static struct gs_process_frames *process_of(struct gs_frame_table *table,
                                            const struct gs_event *event)
{
    const struct gs_process *identity = event->track->process;
    struct gs_process_frames *process = gs_map_get(&table->by_process, (uintptr_t)identity);
    table->latest = process ? process : add_process(table, identity);
    table->latest_identity = identity;
    return table->latest;
}

static bool add_record(struct gs_frame_table *table, const struct gs_event *record)
{
    uint64_t every = gs_arg_number(record, "every");
    if (strcmp(record->name, GS_RECORD_PROCESS) != 0 || every == GS_NONE || every < 2)
        return true;
    struct gs_process_frames *process = process_of(table, record);
    if (process && process->tally) {
        process->every = every;
        process->tally->window.is_sampled = true;
    }
    return process != NULL;
}

bool gs_frame_table_add(struct gs_frame_table *table, const struct gs_event *event)
{
    if (event->kind == GS_EVENT_RECORD)
        return add_record(table, event);
    bool is_cost = gs_event_has_work(event) && event->work.self_ns != GS_NONE;
    if (is_cost || (event->kind != GS_EVENT_SPAN && event->kind != GS_EVENT_BEGIN &&
                    event->kind != GS_EVENT_END))
        return true;
    struct gs_process_frames *process = process_of(table, event);
    if (!process)
        return false;
    if (process->tally)
        return gs_frame_events_add(&process->tally->events, event);
    table->late_spans += event->kind != GS_EVENT_END;
    return true;
}

__attribute__((noinline)) static bool add_cost_of_any(struct gs_frame_table *table,
                                                      const struct gs_cost *cost)
{
    struct gs_process_frames *process = process_of(table, cost->span);
    if (!process)
        return false;
    if (process->tally)
        return gs_frame_events_add_cost(&process->tally->events, cost);
    table->late_spans += cost->is_new && cost->span->work.self_ns != GS_NONE;
    return true;
}

bool gs_frame_table_add_cost(struct gs_frame_table *table, const struct gs_cost *cost)
{
    struct gs_process_frames *latest = table->latest;
    return latest && latest->tally && cost->span->track->process == table->latest_identity
               ? gs_frame_events_add_cost(&latest->tally->events, cost)
               : add_cost_of_any(table, cost);
}

bool gs_frame_table_close(struct gs_frame_table *table)
{
    GS_ARRAY_FOR_EACH (process, &table->processes)
        if (!close_process(table, *process))
            return false;
    gs_map_clear(&table->by_process, NULL);
    table->latest = NULL;
    size_t kept = 0;
    GS_ARRAY_FOR_EACH (process, &table->processes) {
        if ((*process)->count > 0)
            table->processes.items[kept++] = *process;
        else
            destroy_process(*process);
    }
    table->processes.count = kept;
    return true;
}

void gs_frame_table_finish(struct gs_frame_table *table)
{
    GS_ARRAY_FOR_EACH (process, &table->processes)
        destroy_process(*process);
    free(table->processes.items);
    gs_map_finish(&table->by_process, NULL);
    *table = (struct gs_frame_table){0};
}
