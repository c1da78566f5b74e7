/* u_trace's CSV: frame,batch,time_ns,event, and then params that are never quoted. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "reader/utrace/names.h"
#include "reader/utrace/utrace.h"

#define HEADER "frame,batch,time_ns,event"
#define BLANKS " \t\r\n"

enum {
    NAME_SLOTS = 256
};

struct decoder {
    struct gs_input *input;
    struct gs_utrace_pairing *pairing;
    struct gs_utrace_point point;
    uint64_t line_number;
    struct gs_bytes line;
    size_t param_counts[NAME_SLOTS]; /* of the latest line with each name, by its hash */
};

bool gs_is_utrace_csv(const struct gs_input *input)
{
    const uint8_t *at = input->at;
    while (at < input->end && isspace(*at))
        at++;
    return (size_t)(input->end - at) >= strlen(HEADER) && memcmp(at, HEADER, strlen(HEADER)) == 0;
}

/* The length of the name in "name=", else 0. */
static size_t name_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return text[length] == '=' ? length : 0;
}

/* Terminates the param at `text`, whose value may have commas, and returns the next or NULL. */
static char *split_param(char *text)
{
    for (char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ',')) {
        char *next = comma + 1 + strspn(comma + 1, " ");
        if (name_length(next) > 0) {
            *comma = '\0';
            return next;
        }
    }
    return NULL;
}

/* Undoes the %XX of gpuspan's export. */
static void unescape(char *text)
{
    char *out = text;
    for (; *text; text++) {
        *out = *text;
        if (*text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        }
        out++;
    }
    *out = '\0';
}

static size_t parse_params(struct gs_utrace_point *point, char *text)
{
    size_t count = 0;
    point->context = 0;
    gs_bytes_rewind(&point->params, 0);
    for (char *next; text && *text; text = next, count++) {
        next = split_param(text);
        size_t length = name_length(text);
        const char *name = length ? text : "unstructured"; /* as Mesa's JSON has it */
        char *value = length ? text + length + 1 : text;
        if (length)
            text[length] = '\0';
        if (!next && strcmp(name, "ctx") == 0 && gs_utrace_parse_number(value, &point->context))
            continue;
        if (strncmp(name, GS_UTRACE_OWN, strlen(GS_UTRACE_OWN)) == 0)
            unescape(value);
        gs_bytes_append(&point->params, name, strlen(name) + 1);
        gs_bytes_append(&point->params, value, strlen(value) + 1);
    }
    return count;
}

/* Returns whether there was a comma among what it took off. */
static bool trim_end(char *text)
{
    bool had_comma = false;
    for (char *end = strchr(text, '\0'); end > text && strchr(BLANKS ",", end[-1]); *--end = '\0')
        had_comma |= end[-1] == ',';
    return had_comma;
}

static char *take_field(char **rest)
{
    char *field = strsep(rest, ",");
    if (!field)
        return NULL;
    trim_end(field);
    return field + strspn(field, BLANKS);
}

static bool ends_with_context(const char *text)
{
    const char *equals = strrchr(text, '=');
    return equals && equals - text >= 3 && strncmp(equals - 3, "ctx", 3) == 0 && equals[1];
}

static bool note_cut(struct decoder *decoder)
{
    gs_input_note(decoder->input, GS_READ_CUT);
    return true;
}

/* A last line with no line end may be whole, if an editor saved it. It counts if it ends as lines
 * do, and has all the params of its namesake. */
static bool parse_line(struct decoder *decoder, char *rest, bool has_line_end)
{
    rest += strspn(rest, BLANKS);
    bool ends_well = trim_end(rest) || ends_with_context(rest);
    if (!*rest || strcmp(rest, HEADER) == 0)
        return true;
    if (!has_line_end && !ends_well)
        return note_cut(decoder);

    struct gs_utrace_point *point = &decoder->point;
    const struct {
        const char *name;
        uint64_t *value;
    } columns[] = {
        {"frame", &point->frame}, {"batch", &point->batch}, {"time_ns", &point->time_ns}};
    for (size_t i = 0; i < GS_COUNT_OF(columns) && rest; i++) {
        const char *field = take_field(&rest);
        if (!gs_utrace_parse_number(field, columns[i].value))
            return gs_input_fail(decoder->input, "u_trace's %s must be a whole number, not '%.40s'",
                                 columns[i].name, field);
    }
    point->name = take_field(&rest);
    if (!point->name)
        return has_line_end ? gs_input_fail(decoder->input, "a u_trace line needs " HEADER)
                            : note_cut(decoder);
    size_t count = parse_params(point, rest ? rest + strspn(rest, " ") : NULL);
    size_t *usual = &decoder->param_counts[gs_hash(point->name, strlen(point->name)) % NAME_SLOTS];
    if (!has_line_end && count < *usual)
        return note_cut(decoder);
    *usual = count;
    return gs_utrace_pairing_add(decoder->pairing, point);
}

static bool read_line(struct decoder *decoder)
{
    struct gs_input *input = decoder->input;
    struct gs_bytes *line = &decoder->line;
    const uint8_t *line_end = NULL;
    decoder->line_number++;
    gs_bytes_rewind(line, 0);
    while (!line_end && gs_input_need(input, 1)) {
        line_end = memchr(input->at, '\n', (size_t)(input->end - input->at));
        size_t size = (size_t)((line_end ? line_end + 1 : input->end) - input->at);
        if (line->count + size > GS_UTRACE_MAX_POINT_BYTES)
            return gs_input_fail(input, GS_UTRACE_TOO_LONG);
        gs_bytes_append(line, input->at, size);
        input->at += size;
    }
    gs_bytes_append(line, "", 1);
    if (line->failed)
        return gs_input_out_of_memory(input);
    char *text = (char *)line->items;
    if (strlen(text) + 1 < line->count)
        return line_end ? gs_input_fail(input, "damaged u_trace: a line has a zero byte")
                        : note_cut(decoder);
    return parse_line(decoder, text, line_end != NULL);
}

void gs_read_utrace_csv(struct gs_source *source)
{
    struct gs_input *input = &source->input;
    struct decoder decoder = {.input = input, .pairing = gs_utrace_pairing_create(source)};
    bool is_reading = decoder.pairing != NULL;
    while (is_reading && gs_input_need(input, 1))
        is_reading = read_line(&decoder);
    gs_utrace_pairing_close(decoder.pairing);
    snprintf(input->place, sizeof input->place, "line %" PRIu64, decoder.line_number);
    gs_bytes_finish(&decoder.line);
    gs_bytes_finish(&decoder.point.params);
}
