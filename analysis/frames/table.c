#include "analysis/frames/table.h"

#include "analysis/tree/sampling.h"

/* A file has its processes one after another, so the memory of an early one can be freed. */
#define MAX_OPEN_PROCESSES 4

struct gs_open_process {
    struct gs_frame_table *table;
    struct gs_frame_window window;
    struct gs_slow_frames slow;
    struct gs_frame startup; /* frame 0 */
    struct gs_distribution distributions[GS_FRAME_MEASURE_COUNT];
};

static void merge_point(struct gs_frame_point *point, const struct gs_frame_point *next)
{
    point->last = next->last;
    point->frames += next->frames;
    point->time_ns += next->time_ns;
    point->gpu_busy_ns += next->gpu_busy_ns;
    point->has_gap |= next->has_gap;
    if (next->slowest_ns > point->slowest_ns) {
        point->slowest = next->slowest;
        point->slowest_ns = next->slowest_ns;
    }
}

static void halve(struct gs_frame_series *series)
{
    struct gs_frame_point *points = series->points.items;
    series->points.count /= 2;
    series->merges++;
    for (size_t i = 0; i < series->points.count; i++) {
        points[i] = points[2 * i];
        merge_point(&points[i], &points[2 * i + 1]);
    }
}

bool gs_frame_series_add(struct gs_frame_series *series, const struct gs_frame *frame,
                         uint64_t every)
{
    size_t count = series->points.count;
    struct gs_frame_point *last = count > 0 ? &series->points.items[count - 1] : NULL;
    const struct gs_frame_point point = {.first = frame->number,
                                         .last = frame->number,
                                         .frames = 1,
                                         .time_ns = frame->time_ns,
                                         .gpu_busy_ns = frame->gpu_busy_ns,
                                         .slowest = frame->number,
                                         .slowest_ns = frame->time_ns,
                                         .has_gap =
                                             count > 0 && frame->number - last->last > every};
    if (count > 0 && last->frames < UINT64_C(1) << series->merges) {
        merge_point(last, &point);
        return true;
    }
    if (count == GS_SERIES_MAX_POINTS)
        halve(series);
    return GS_ARRAY_APPEND(&series->points, point);
}

static bool measure_frame(struct gs_process_frames *process, const struct gs_frame *frame)
{
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        struct gs_distribution *distribution = &process->open->distributions[measure];
        if (distribution->count == GS_EXACT_FRAMES && !gs_distribution_compact(distribution))
            return false;
        if (!gs_distribution_add(distribution, frame->measures[measure]))
            return false;
    }
    return gs_frame_series_add(&process->series, frame, process->every) &&
           (!process->open->table->options.keeps_rows || GS_ARRAY_APPEND(&process->rows, *frame));
}

static bool add_closed_frame(void *context, struct gs_open_frame *closed)
{
    struct gs_process_frames *process = context;
    struct gs_frame_table *table = process->open->table;
    uint64_t number = closed->frame.number;
    bool is_wanted = number >= table->options.frames.first && number <= table->options.frames.last;
    bool is_counted = is_wanted && closed->has_span;
    if (is_wanted && !closed->has_span)
        table->spanless_ns += closed->frame.gpu_submitted_ns;
    if (is_counted) {
        if (process->count++ == 0)
            process->first = number;
        else if (number - process->last > process->every)
            process->gaps++;
        else if (process->every == 1 && closed->frame.start_ns > process->last_end_ns)
            process->between_ns += closed->frame.start_ns - process->last_end_ns;
        process->last = number;
        process->last_end_ns = closed->frame.start_ns + closed->frame.time_ns;
        for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
            process->statistics[measure].total_ns += closed->frame.measures[measure];
        if (number == 0)
            process->open->startup = closed->frame;
    }
    if (table->options.slowest == 0)
        return true;
    return (!is_counted || measure_frame(process, &closed->frame)) &&
           gs_slow_frames_add(&process->open->slow, closed, is_counted);
}

static void destroy_open_state(struct gs_process_frames *process)
{
    struct gs_open_process *open = process->open;
    if (!open)
        return;
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++)
        gs_distribution_finish(&open->distributions[measure]);
    gs_slow_frames_finish(&open->slow);
    gs_frame_window_finish(&open->window);
    free(open);
    process->open = NULL;
}

static void finish_process(void *object)
{
    struct gs_process_frames *process = object;
    destroy_open_state(process);
    gs_slow_frame_list_finish(&process->slowest);
    free(process->series.points.items);
    free(process->rows.items);
    free(process->name);
}

static double weighted_ns(const struct gs_process_frames *process, enum gs_frame_measure measure)
{
    return gs_weighted_sum(process->statistics[measure].total_ns,
                           process->open->startup.measures[measure], process->count,
                           process->first == 0 ? process->every : 1);
}

static bool sum_up(struct gs_process_frames *process)
{
    double time_ns = weighted_ns(process, GS_FRAME_TIME);
    double run_ns = time_ns + (double)process->between_ns;
    process->per_second = run_ns > 0 ? (double)process->count * 1e9 / run_ns : 0;
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        struct gs_distribution *distribution = &process->open->distributions[measure];
        struct gs_frame_statistics *statistics = &process->statistics[measure];
        statistics->mean_ns = (uint64_t)(weighted_ns(process, measure) / (double)process->count);
        statistics->share = time_ns > 0 ? weighted_ns(process, measure) / time_ns : 0;
        statistics->min_ns = distribution->min_ns;
        statistics->max_ns = distribution->max_ns;
        statistics->percentiles = gs_distribution_percentiles(distribution);
    }
    struct gs_frame_table *table = process->open->table;
    table->has_approximate_percentiles |= process->count > GS_EXACT_FRAMES;
    table->has_approximate_busy_time |= process->open->window.busy.is_approximate;
    return gs_slow_frames_explain(&process->open->slow,
                                  process->statistics[GS_FRAME_TIME].percentiles.median_ns,
                                  &process->slowest);
}

static bool close_process(struct gs_frame_table *table, struct gs_process_frames *process)
{
    struct gs_open_process *open = process->open;
    if (!open)
        return true;
    bool succeeded = gs_frame_window_close(&open->window) &&
                     (process->count == 0 || table->options.slowest == 0 || sum_up(process));
    table->sampling_bias_ns += (double)process->statistics[GS_FRAME_GPU_SUBMITTED].total_ns -
                               weighted_ns(process, GS_FRAME_GPU_SUBMITTED);
    table->frameless_ns += open->window.frameless_gpu_ns;
    table->late_spans += open->window.late_spans;
    destroy_open_state(process);
    return succeeded;
}

__attribute__((noinline)) static struct gs_process_frames *
add_process(struct gs_frame_table *table, const struct gs_process *identity)
{
    size_t count = table->processes.count;
    if (count >= MAX_OPEN_PROCESSES &&
        !close_process(table, table->processes.items[count - MAX_OPEN_PROCESSES]))
        return NULL;
    struct gs_process_frames *process = GS_STORE_ADD(&table->processes, (uintptr_t)identity, 0);
    if (!process)
        return NULL;
    process->pid = identity->pid;
    process->every = 1;
    process->name = strdup(identity->name ?: "");
    struct gs_open_process *open = process->open = calloc(1, sizeof *open);
    if (!open || !process->name)
        return NULL;
    open->table = table;
    open->window = (struct gs_frame_window){add_closed_frame, process,
                                            .has_detail = table->options.slowest > 0};
    open->slow.wanted = table->options.slowest;
    return process;
}

static inline struct gs_process_frames *process_of(struct gs_frame_table *table,
                                                   const struct gs_event *event)
{
    const struct gs_process *identity = event->track->process;
    return GS_STORE_FIND_RECENT(&table->processes, (uintptr_t)identity)
               ?: add_process(table, identity);
}

static bool add_record(struct gs_frame_table *table, const struct gs_event *record)
{
    uint64_t every = gs_sampling_interval(record);
    if (every == 0)
        return true;
    struct gs_process_frames *process = process_of(table, record);
    if (process && process->open) {
        process->every = every;
        process->open->window.is_sampled = true;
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
    if (process->open)
        return gs_frame_window_add(&process->open->window, event);
    table->late_spans += event->kind != GS_EVENT_END;
    return true;
}

bool gs_frame_table_add_cost(struct gs_frame_table *table, const struct gs_cost *cost)
{
    struct gs_process_frames *process = process_of(table, cost->span);
    if (process && process->open)
        return gs_frame_window_add_cost(&process->open->window, cost);
    table->late_spans += cost->is_new && cost->span->work.self_ns != GS_NONE;
    return process != NULL;
}

bool gs_frame_table_close(struct gs_frame_table *table)
{
    GS_ARRAY_FOR_EACH (process, &table->processes)
        if (!close_process(table, *process))
            return false;
    GS_ARRAY_FILTER(process, &table->processes, (*process)->count > 0);
    return true;
}

void gs_frame_table_finish(struct gs_frame_table *table)
{
    GS_STORE_FINISH(&table->processes, finish_process);
}
