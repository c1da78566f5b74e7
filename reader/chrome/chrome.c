/* A Chrome JSON file: finds its events, and hands them to the reader of ours or of others'. */
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "reader/chrome/event.h"
#include "reader/chrome/foreign.h"

enum author {
    UNKNOWN,
    GPUSPAN,
    ANOTHER,
};

struct decoder {
    struct gs_scanner scanner;
    enum author author;
    bool is_between_events;
    struct gs_chrome_event own;
    struct gs_foreign foreign;
};

static bool refuse(struct decoder *decoder, const char *why)
{
    struct gs_source *source = decoder->scanner.source;
    return decoder->author == GPUSPAN ? gs_source_refuse(source, why)
                                      : gs_input_fail(&source->input, "not a trace: %s", why);
}

static bool has_long_text(const struct decoder *decoder)
{
    return gs_scan_text_bytes(&decoder->scanner) > GS_TEXT_MAX_BYTES &&
           gs_chrome_longest_text(&decoder->own.json) > GS_TEXT_MAX_BYTES;
}

static bool read_event(struct decoder *decoder)
{
    struct gs_chrome_object *json = &decoder->own.json;
    if (gs_scan_peek(&decoder->scanner) != '{')
        return gs_scan_skip(&decoder->scanner) && refuse(decoder, "this is not an array of events");
    gs_scan_forget(&decoder->scanner);
    if (!gs_chrome_read_event(&decoder->scanner, json))
        return false;
    if (decoder->author == UNKNOWN)
        decoder->author = gs_chrome_declares_own_process(json) ? GPUSPAN : ANOTHER;
    if (decoder->author == GPUSPAN)
        return has_long_text(decoder) ? refuse(decoder, GS_TEXT_TOO_LONG)
                                      : gs_chrome_event_deliver(&decoder->own);
    if (gs_chrome_declares_own_process(json) ||
        gs_chrome_member_is(json, GS_MEMBER_CAT, GS_RECORD_CATEGORY))
        return gs_input_fail(&decoder->scanner.source->input,
                             "gpuspan wrote this event, but not the start of the file: it was "
                             "edited, or joined by something other than `gpuspan convert`");
    return gs_foreign_add(&decoder->foreign, json);
}

static bool read_events(struct decoder *decoder)
{
    if (!gs_scan_enter(&decoder->scanner))
        return false;
    while (gs_scan_item(&decoder->scanner))
        if (!read_event(decoder))
            return false;
    decoder->is_between_events = decoder->scanner.has_stopped;
    return !decoder->scanner.has_stopped;
}

static bool read_wrapper(struct decoder *decoder)
{
    struct gs_scanner *scanner = &decoder->scanner;
    struct gs_value key;
    bool has_events = false;
    if (!gs_scan_enter(scanner))
        return false;
    for (; gs_scan_member(scanner, &key); gs_scan_forget(scanner)) {
        bool is_events = strcmp(key.text, "traceEvents") == 0 && gs_scan_peek(scanner) == '[';
        has_events |= is_events;
        if (is_events ? !read_events(decoder)
                      : !gs_foreign_read_member(&decoder->foreign, scanner, key.text))
            return false;
    }
    return !scanner->has_stopped &&
           (has_events || refuse(decoder, "this JSON object has no \"traceEvents\" array"));
}

/* Our own files may follow each other, since their processes can't be confused. */
static bool read_documents(struct decoder *decoder)
{
    struct gs_scanner *scanner = &decoder->scanner;
    for (int first; (first = gs_scan_peek(scanner)) != GS_SCAN_END;) {
        if (decoder->author == ANOTHER)
            return gs_input_fail(&scanner->source->input,
                                 "more follows the end of the trace; join traces with "
                                 "`gpuspan convert`");
        if (first != '[' && first != '{')
            return gs_scan_expected(scanner, "'[' or '{'");
        if (first == '[' ? !read_events(decoder) : !read_wrapper(decoder))
            return false;
    }
    return true;
}

void gs_read_chrome(struct gs_source *source)
{
    struct gs_input *input = &source->input;
    struct decoder decoder = {
        .scanner = {.source = source, .line = 1},
        .own.source = source,
        .foreign.source = source,
    };
    gs_scan_forget(&decoder.scanner);
    if (!gs_map_init(&decoder.own.processes_by_pid, 12))
        gs_input_out_of_memory(input);
    else if (!read_documents(&decoder))
        gs_input_note(input, decoder.is_between_events ? GS_READ_UNFINISHED : GS_READ_CUT);
    snprintf(input->place, sizeof input->place, "line %" PRIu64, decoder.scanner.line);

    if (decoder.author == ANOTHER && gs_read_succeeded(input->status) &&
        gs_foreign_arrange(&decoder.foreign))
        gs_foreign_emit(&decoder.foreign);
    gs_foreign_finish(&decoder.foreign);
    gs_map_finish(&decoder.own.processes_by_pid, NULL);
}
