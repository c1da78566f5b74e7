/* The frames as text: for each process, percentiles and then the slowest frames. */
#include <inttypes.h>
#include <string.h>

#include "base/bytes.h"
#include "cli/common/kernel_names.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/report/views.h"

enum {
    MAX_PROCESSES = 8,
    TIME_WIDTH = 7,
    EXCESS_WIDTH = 10, /* with its indent and sign */
};

struct page {
    FILE *out;
    struct gs_terminal terminal;
    gs_kernel_names kernels;
    bool has_gpu_work;
};

static void print_extent(const struct page *page, const struct gs_process_frames *process)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_report_print_label(page->out, "Frames");
    fprintf(page->out, "%s%s%s", page->terminal.bold, gs_format_count(process->count, text),
            page->terminal.plain);
    if (process->count > 1)
        fprintf(page->out, " (%" PRIu64 " to %" PRIu64, process->first, process->last);
    else
        fprintf(page->out, " (frame %" PRIu64, process->first);
    if (process->every > 1)
        fprintf(page->out, ", one in %s", gs_format_count(process->every, text));
    if (process->gaps > 0)
        fprintf(page->out, ", with %s gap%s", gs_format_count(process->gaps, text),
                gs_plural(process->gaps));
    uint64_t total_ns = process->statistics[GS_FRAME_TIME].total_ns + process->between_ns;
    fprintf(page->out, ") in %s", gs_format_time(total_ns, text));
    if (total_ns > 0)
        fprintf(page->out, ", %.1f a second", process->per_second);
    fputc('\n', page->out);
}

static bool is_shown(const struct page *page, const struct gs_process_frames *process,
                     enum gs_frame_measure measure)
{
    if (measure == GS_FRAME_WAIT || measure == GS_FRAME_COMPILE)
        return process->statistics[measure].total_ns > 0;
    return measure == GS_FRAME_TIME || page->has_gpu_work;
}

static void print_statistics(const struct page *page, const struct gs_process_frames *process)
{
    static const char *const headings[] = {"share", "mean", "min", "median", "p95", "p99", "max"};
    static const char *const names[GS_FRAME_MEASURE_COUNT] = {
        [GS_FRAME_TIME] = "frame time",   [GS_FRAME_GPU_BUSY] = "GPU busy",
        [GS_FRAME_GPU_IDLE] = "GPU idle", [GS_FRAME_GPU_SUBMITTED] = "GPU submitted",
        [GS_FRAME_WAIT] = "CPU waiting",  [GS_FRAME_COMPILE] = "CPU compiling",
    };
    FILE *out = page->out;
    fprintf(out, "\n%s", page->terminal.bold);
    for (size_t i = 0; i < GS_COUNT_OF(headings); i++)
        gs_print_cell(out, headings[i], i == 0 ? strlen("100.0%") : TIME_WIDTH);
    fprintf(out, "in a frame%s\n", page->terminal.plain);

    double all_ns = (double)process->statistics[GS_FRAME_TIME].total_ns;
    for (enum gs_frame_measure measure = 0; measure < GS_FRAME_MEASURE_COUNT; measure++) {
        const struct gs_frame_statistics *of = &process->statistics[measure];
        if (!is_shown(page, process, measure))
            continue;
        char text[GS_UNIT_TEXT_SIZE];
        gs_print_cell(out, all_ns > 0 ? gs_format_share(of->share, text) : "-", strlen("100.0%"));
        const uint64_t times_ns[] = {of->mean_ns,
                                     of->min_ns,
                                     of->percentiles.median_ns,
                                     of->percentiles.p95_ns,
                                     of->percentiles.p99_ns,
                                     of->max_ns};
        for (size_t i = 0; i < GS_COUNT_OF(times_ns); i++)
            gs_print_cell(out, gs_format_time(times_ns[i], text), TIME_WIDTH);
        fprintf(out, "%s\n", names[measure]);
    }
}

static void add_amount(struct gs_bytes *line, uint64_t time_ns, uint64_t calls, bool shows_calls)
{
    char text[GS_UNIT_TEXT_SIZE];
    gs_bytes_append_text(line, gs_format_time(time_ns, text));
    if (!shows_calls)
        return;
    gs_bytes_append_text(line, " in ");
    gs_bytes_append_text(line, gs_format_count(calls, text));
    gs_bytes_append_text(line, calls == 1 ? " call" : " calls");
}

/* What follows the name: ": 9.00 ms in 3 calls, usually 3.00 ms in 1 call". */
static void compare(struct gs_bytes *line, const struct gs_difference *difference, uint64_t frame)
{
    char text[GS_UNIT_TEXT_SIZE];
    if (difference->frame != frame) {
        snprintf(text, sizeof text, "%" PRIu64, difference->frame);
        gs_bytes_append_text(line, " of frame ");
        gs_bytes_append_text(line, text);
    }
    /* A wait or a zone that began in an earlier frame is no call of this one. */
    bool calls_differ = difference->calls != difference->typical_calls && difference->calls > 0;
    bool is_new = difference->typical_ns == 0;
    gs_bytes_append_text(line, ": ");
    add_amount(line, difference->time_ns, difference->calls,
               calls_differ && !(is_new && difference->calls == 1));
    gs_bytes_append_text(line, is_new ? ", usually none" : ", usually ");
    if (!is_new)
        add_amount(line, difference->typical_ns, difference->typical_calls, calls_differ);
    gs_bytes_append(line, "", 1);
}

static void print_name(const struct page *page, const struct gs_difference *difference,
                       size_t width)
{
    char text[GS_UNIT_TEXT_SIZE];
    const char *name = difference->name;
    if (!name) {
        fprintf(page->out, "%s smaller one%s", gs_format_count(difference->summed, text),
                gs_plural(difference->summed));
        return;
    }
    if (difference->is_cxx_kernel)
        name = gs_kernel_name(&page->kernels, name);
    /* The end of a zone's path says the most. */
    if (difference->kind == GS_ACTIVITY_ZONE && gs_safe_width(name) > width && strchr(name, '/')) {
        fputs("…/", page->out);
        width -= 2;
        while (gs_safe_width(name) > width && strchr(name, '/'))
            name = strchr(name, '/') + 1;
    }
    gs_print_safe(page->out, name, width);
}

static bool print_difference(const struct page *page, const struct gs_difference *difference,
                             uint64_t frame, size_t kind_width)
{
    struct gs_bytes comparison = {0};
    compare(&comparison, difference, frame);
    if (comparison.failed) {
        gs_bytes_finish(&comparison);
        return false;
    }
    FILE *out = page->out;
    char text[GS_UNIT_TEXT_SIZE + 1] = "+";
    gs_format_time(difference->time_ns - difference->typical_ns, text + 1);
    gs_print_cell(out, text, EXCESS_WIDTH);
    fprintf(out, "%s%-*s%s  ", page->terminal.dim, (int)kind_width, gs_difference_kind(difference),
            page->terminal.plain);

    size_t used = EXCESS_WIDTH + kind_width + 4 + gs_safe_width((const char *)comparison.items);
    print_name(page, difference, gs_width_left(&page->terminal, used));
    fprintf(out, "%s\n", (const char *)comparison.items);
    gs_bytes_finish(&comparison);
    return true;
}

static bool print_slow_frame(const struct page *page, const struct gs_slow_frame *slow,
                             uint64_t median_ns, size_t kind_width)
{
    FILE *out = page->out;
    const struct gs_frame *frame = &slow->frame;
    char text[GS_UNIT_TEXT_SIZE];
    fprintf(out, "\n%sFrame %" PRIu64 ": %s%s", page->terminal.bold, frame->number,
            gs_format_time(frame->time_ns, text), page->terminal.plain);
    fprintf(out, ", %s over the median", gs_format_time(frame->time_ns - median_ns, text));
    if (page->has_gpu_work) {
        fprintf(out, "; GPU busy %s", gs_format_time(frame->gpu_busy_ns, text));
        fprintf(out, ", idle %s", gs_format_time(frame->time_ns - frame->gpu_busy_ns, text));
    }
    fputc('\n', out);
    if (slow->differences.count == 0)
        fprintf(out, "  %sNo shader, compile, wait or zone stands out.%s\n", page->terminal.dim,
                page->terminal.plain);
    for (size_t i = 0; i < slow->differences.count; i++)
        if (!print_difference(page, &slow->differences.items[i], frame->number, kind_width))
            return false;
    return true;
}

static bool print_slowest(struct page *page, const struct gs_process_frames *process)
{
    size_t kind_width = 0;
    for (size_t i = 0; i < process->slowest.count; i++) {
        GS_ARRAY_FOR_EACH (difference, &process->slowest.items[i].differences) {
            if (difference->is_cxx_kernel)
                gs_kernel_names_add(&page->kernels, difference->name);
            if (strlen(gs_difference_kind(difference)) > kind_width)
                kind_width = strlen(gs_difference_kind(difference));
        }
    }
    gs_kernel_names_shorten(&page->kernels, GS_ANY_WIDTH);
    if (process->slowest.count == 0)
        fputs("\nNo frame was slower than the median.\n", page->out);
    uint64_t median_ns = process->statistics[GS_FRAME_TIME].percentiles.median_ns;
    bool succeeded = true;
    for (size_t i = 0; i < process->slowest.count && succeeded; i++)
        succeeded = print_slow_frame(page, &process->slowest.items[i], median_ns, kind_width);
    gs_kernel_names_finish(&page->kernels);
    return succeeded;
}

bool gs_report_print_frames_text(FILE *out, const struct gs_report *report)
{
    const struct gs_frame_table *table = &report->frame_table;
    struct page page = {.out = out, .terminal = gs_terminal_of(out)};
    size_t count = table->processes.count;
    gs_report_print_head(out, report);
    for (size_t i = 0; i < count && i < MAX_PROCESSES; i++) {
        const struct gs_process_frames *process = table->processes.items[i];
        page.has_gpu_work = process->statistics[GS_FRAME_GPU_BUSY].total_ns > 0 ||
                            process->statistics[GS_FRAME_GPU_SUBMITTED].total_ns > 0;
        if (report->summary.records[GS_RECORD_KIND_PROCESS].kept.count > 1) {
            fputc('\n', out);
            gs_report_print_process(out, process->name, process->pid);
        }
        print_extent(&page, process);
        print_statistics(&page, process);
        if (!print_slowest(&page, process))
            return false;
    }

    char text[GS_UNIT_TEXT_SIZE];
    fputc('\n', out);
    if (count > MAX_PROCESSES)
        fprintf(out, "And %s more with frames: see --format json.\n",
                gs_format_count(count - MAX_PROCESSES, text));
    gs_report_print_outside(out, report);
    if (table->has_approximate_percentiles)
        fprintf(out, "With over %s frames, percentiles may be off by 0.8%%.\n",
                gs_format_count(GS_EXACT_FRAMES, text));
    gs_report_print_caveats(out, report, true);
    return true;
}
