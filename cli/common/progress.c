#include "cli/common/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/os/system.h"
#include "cli/common/terminal.h"
#include "cli/common/units.h"

enum {
    DELAY_MS = 500,
    REDRAW_MS = 200,
    BAR_CELLS = 20,
    USUAL_COLUMNS = 80,
    LEAST_LABEL_COLUMNS = 12,
    AMOUNT_SIZE = 2 * GS_UNIT_TEXT_SIZE,
};

static struct {
    uint64_t due_ms; /* 0 until work starts */
    bool is_shown;
} line;

static uint64_t now_ms(void)
{
    return gs_now_ns() / GS_NS_PER_MS;
}

static bool is_due(void)
{
    uint64_t now = now_ms();
    if (line.due_ms == 0)
        line.due_ms = now + DELAY_MS;
    return now >= line.due_ms;
}

/* A job in the background must not draw over the shell's prompt. */
static bool has_terminal(void)
{
    const char *type = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (type && strcmp(type, "dumb") == 0))
        return false;
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground <= 0 || foreground == getpgrp();
}

static void print_bar(FILE *out, uint64_t done, uint64_t total)
{
    fputs(" [", out);
    for (int cell = 1; cell <= BAR_CELLS; cell++)
        fputc((double)done * BAR_CELLS >= (double)total * cell ? '#' : '-', out);
    fputc(']', out);
}

/* The line stays short of the last column: one that wraps can't be redrawn. */
static void print_line(FILE *out, const char *label, uint64_t done, uint64_t total,
                       const char *amount)
{
    size_t columns = gs_terminal_of(stderr).width;
    size_t room = (columns == GS_ANY_WIDTH ? USUAL_COLUMNS : columns) - 1;
    size_t amount_width = strlen(" ") + strlen(amount);
    size_t bar_width = strlen(" []") + BAR_CELLS;
    if (room <= amount_width)
        return;
    room -= amount_width;
    bool has_bar = total > 0 && room >= bar_width + LEAST_LABEL_COLUMNS;
    gs_print_safe(out, label, has_bar ? room - bar_width : room);
    if (has_bar)
        print_bar(out, done, total);
    fprintf(out, " %s", amount);
}

static void draw(const char *label, uint64_t done, uint64_t total, const char *amount)
{
    line.due_ms = now_ms() + REDRAW_MS;
    /* In one write, so that it does not flicker. */
    char text[1024] = "";
    FILE *out = has_terminal() ? fmemopen(text, sizeof text - 1, "w") : NULL;
    if (!out)
        return;
    print_line(out, label, done, total, amount);
    fclose(out);
    fprintf(stderr, "\r%s\033[K", text);
    line.is_shown = true;
}

void gs_progress_count(const char *label, uint64_t done, uint64_t total)
{
    char amount[AMOUNT_SIZE];
    snprintf(amount, sizeof amount, "%" PRIu64 " of %" PRIu64, done, total);
    draw(label, done, total, amount);
}

static void show_reading(const char *path, uint64_t done, uint64_t total)
{
    if (!is_due())
        return;
    char size[GS_UNIT_TEXT_SIZE];
    char amount[AMOUNT_SIZE];
    /* A file that is still being written outgrows its total. */
    total = done > total ? 0 : total;
    if (total > 0)
        snprintf(amount, sizeof amount, "%d%% of %s", (int)(100.0 * (double)done / (double)total),
                 gs_format_bytes(total, size));
    else
        gs_format_bytes(done, amount);
    char label[256];
    snprintf(label, sizeof label, "Reading %s", path);
    draw(label, done, total, amount);
}

void gs_progress_follow(struct gs_reader *reader)
{
    gs_reader_set_progress(reader, show_reading);
}

void gs_progress_clear(void)
{
    if (line.is_shown)
        fputs("\r\033[K", stderr);
    line.is_shown = false;
}

void gs_progress_end(void)
{
    gs_progress_clear();
    line.due_ms = 0;
}
