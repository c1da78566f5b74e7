/* gpuspan renderdoc */
#include <inttypes.h>
#include <string.h>

#include "analysis/capture/search.h"
#include "cli/common/units.h"
#include "cli/renderdoc/replay.h"
#include "cli/renderdoc/runs.h"
#include "cli/renderdoc/views.h"
#include "cli/syntax/syntax.h"

struct session {
    size_t format; /* This is its place among the choices. */
    struct gs_renderdoc_runs runs;
    struct gs_replay replay;
    struct gs_capture_search *search;
    struct gs_cross_check check;
};

static const char *trace_file(const struct session *session)
{
    return strcmp(session->check.trace, "-") == 0 ? "/dev/stdin" : session->check.trace;
}

static bool start_search(struct session *session)
{
    const struct gs_replay *replay = &session->replay;
    session->search = gs_capture_search_create(&(struct gs_capture_query){
        .actions = replay->actions.items,
        .count = replay->actions.count,
        .own_frame = session->runs.command ? session->runs.frame : replay->frame,
        .only_frame = session->runs.wanted_frame,
    });
    return session->search;
}

static bool add_event(void *context, const struct gs_event *event)
{
    struct session *session = context;
    return gs_summary_add(&session->check.summary, event) &&
           gs_capture_search_add(session->search, event);
}

static bool read_trace(struct session *session)
{
    enum gs_read_status status = gs_read_with_progress(trace_file(session), add_event, session);
    session->check.is_complete = status == GS_READ_COMPLETE;
    return gs_read_succeeded(status);
}

static void explain(const struct session *session, enum gs_search_verdict verdict,
                    const struct gs_search_facts *facts)
{
    const char *capture = session->check.capture;
    const char *trace = session->check.trace;
    uint64_t frame = session->runs.wanted_frame;
    if (verdict == GS_SEARCH_EMPTY_CAPTURE)
        gs_say("%s has no draw or dispatch to compare", capture);
    else if (verdict == GS_SEARCH_NO_VULKAN)
        gs_say("%s has no Vulkan work, and only that can be compared with a capture", trace);
    else if (verdict == GS_SEARCH_NO_ACTIONS)
        gs_say("%s has no times of single calls: if it was made with --detail pass "
               "or submit, trace again with --detail draw",
               trace);
    else if (verdict == GS_SEARCH_RUNS)
        gs_say("%s was made with --detail shader, which times several calls as one: trace again "
               "with --detail draw",
               trace);
    else if (verdict == GS_SEARCH_OTHER_PROGRAM)
        gs_say("%s is a capture of another program, or of another build of it: %s has %zu of its "
               "%zu shader%s",
               capture, trace, facts->shared_shaders, facts->captured_shaders,
               gs_plural(facts->captured_shaders));
    else if (verdict == GS_SEARCH_NO_SUCH_FRAME && session->check.summary.frames == 0)
        gs_say("%s has no frames: leave out --frame", trace);
    else if (verdict == GS_SEARCH_NO_SUCH_FRAME)
        gs_say("%s has no actions in frame %" PRIu64 "; its frames are %" PRIu64 "-%" PRIu64, trace,
               frame, facts->first_frame, facts->last_frame);
    else if (verdict == GS_SEARCH_OTHER_WORK && frame != GS_NONE)
        gs_say("frame %" PRIu64 " of %s does other work than %s: without --frame, all are searched",
               frame, trace, capture);
    else if (verdict == GS_SEARCH_OTHER_WORK)
        gs_say("%s is a capture of another program, or of a part of it that was not traced: %s has "
               "%zu of its %zu shader%s, but nowhere most of its actions in their order",
               capture, trace, facts->shared_shaders, facts->captured_shaders,
               gs_plural(facts->captured_shaders));
    else
        gs_check_memory(false);
}

/* What was looked for may have run, and not have been recorded. */
static void mention_window(const struct gs_cross_check *check)
{
    const struct gs_record_list *processes = &check->summary.records[GS_RECORD_KIND_PROCESS];
    for (size_t i = 0; i < processes->kept.count; i++) {
        const char *window = gs_arg_text(processes->kept.items[i], "window");
        if (*window) {
            gs_say("%s holds only a part of the run: it was made with %s", check->trace, window);
            return;
        }
    }
}

static bool answer(struct session *session)
{
    static const enum gs_view_format formats[] = {GS_FOR_TEXT, GS_FOR_CSV, GS_FOR_JSON};
    struct gs_cross_check *check = &session->check;
    struct gs_search_facts facts;
    enum gs_search_verdict verdict = gs_capture_search_end(session->search, &check->join, &facts);
    gs_cross_check_warn(check);
    if (verdict != GS_SEARCH_FOUND) {
        gs_cross_check_say_warnings(check);
        explain(session, verdict, &facts);
        mention_window(check);
        return false;
    }
    check->renderdoc_version = session->replay.renderdoc_version;
    return gs_check_memory(gs_cross_check_print(stdout, check, formats[session->format]));
}

static bool compare(struct session *session)
{
    struct gs_cross_check *check = &session->check;
    if (session->runs.command && !gs_renderdoc_run_twice(&session->runs))
        return false;
    /* A mistyped name shouldn't wait for the replays. */
    if (!gs_path_allows(trace_file(session), GS_ACCESS_READ))
        return gs_say_failure("%s: %s", check->trace, strerror(errno));
    return gs_replay_capture(check->capture, check->replays, &session->replay) &&
           gs_check_memory(start_search(session)) && read_trace(session) && answer(session);
}

static bool read_options(struct session *session, const struct gs_arguments *arguments)
{
    const struct gs_flag_value *frame = gs_value_of(arguments, "frame");
    uint64_t top = gs_value_of(arguments, "top")->number;
    struct gs_renderdoc_runs *runs = &session->runs;
    *runs = (struct gs_renderdoc_runs){
        .command = arguments->command,
        .stem = gs_value_of(arguments, "output")->text,
        .force = gs_is_given(arguments, "force"),
        .isolates = gs_is_given(arguments, "isolate"),
        .opens_port = gs_is_given(arguments, "open-port"),
        .wanted_frame = frame->is_given ? frame->number : GS_NONE,
    };
    session->format = gs_value_of(arguments, "format")->number;
    session->check.capture = runs->capture.path;
    session->check.trace = runs->trace.path;
    session->check.top = top ? top : GS_NONE;
    session->check.replays = (unsigned)gs_value_of(arguments, "replays")->number;

    char **files = arguments->operands;
    size_t count = arguments->operand_count;
    if (runs->command ? count != 0 || !runs->command[0] : count != 2)
        return gs_refuse(arguments, "expected CAPTURE.rdc TRACE, or -- COMMAND");
    if (runs->command)
        return true;
    if (runs->stem || runs->force || runs->isolates || runs->opens_port)
        return gs_refuse(arguments, "--output, --force, --isolate and --open-port are for -- "
                                    "COMMAND; the comparison goes to stdout");
    bool is_swapped = gs_is_renderdoc_capture(files[1]) && !gs_is_renderdoc_capture(files[0]);
    session->check.capture = files[is_swapped];
    session->check.trace = files[!is_swapped];
    return true;
}

static int renderdoc_main(const struct gs_arguments *arguments)
{
    struct session session = {0};
    if (!read_options(&session, arguments))
        return GS_EXIT_BAD_INPUT;
    int status = compare(&session) ? GS_EXIT_OK : GS_EXIT_BAD_INPUT;
    gs_capture_join_finish(&session.check.join);
    gs_summary_finish(&session.check.summary);
    gs_capture_search_destroy(session.search);
    GS_ARRAY_FINISH(&session.replay.actions);
    return status;
}

_Static_assert(GS_DEFAULT_REPLAYS == 5, "the flag below says so");

static const struct gs_option flags[] = {
    {"frame", .value_name = "N", .kind = GS_VALUE_NUMBER, .most = UINT32_MAX,
     .accepts = "a frame's number, from 0",
     .help =
         "The trace's frame (default: the one most like the capture) and, with a command, the one "
         "to capture (default: the middle one, at most the 100th; all of a headless program)"},
    {"replays", .value_name = "N", .kind = GS_VALUE_NUMBER, .least = 1, .most = 100,
     .default_value = "5", .help = "Take the median of N replays"},
    {"format", .value_name = "FORMAT", .kind = GS_VALUE_CHOICE,
     .choices = GS_WORDS("text", "csv", "json"), .default_value = "text",
     .help = "How to print the comparison"},
    {"top", .value_name = "N", .kind = GS_VALUE_NUMBER, .most = UINT32_MAX, .default_value = "20",
     .accepts = "a number of lines, or 0 for all",
     .help = "Lines in each table of the text; 0 for all"},
    {"output", 'o', .value_name = "NAME", .kind = GS_VALUE_FILE,
     .help = "With a command, write NAME.rdc and NAME.pftrace (default gpuspan-renderdoc, then "
             "gpuspan-renderdoc.1, and so on)"},
    {"force", .help = "Replace the files that --output names"},
    {"isolate", .help = "With a command, trace with barriers around each dispatch"},
    {"open-port", .help = "With a command, capture without a private network. RenderDoc then "
                          "listens on every interface, for anyone"},
    {0},
};

const struct gs_subcommand gs_renderdoc_subcommand = {
    .name = "renderdoc",
    .summary = "Check a trace against a RenderDoc capture",
    .usages = GS_WORDS("[options] CAPTURE.rdc TRACE", "[options] -- COMMAND [ARGUMENT...]"),
    .paragraphs =
        GS_WORDS("Replays a RenderDoc capture of a Vulkan program, finds the same work in a trace, "
                 "and shows both tools' times with RenderDoc's event ids. Given a command, it "
                 "first runs that twice, for the trace and for the capture, and keeps both."),
    .examples = GS_WORDS("gpuspan renderdoc -- vkcube --c 100",
                         "gpuspan renderdoc --format csv menu.rdc menu.pftrace"),
    .flags = flags,
    .operands = GS_OPERANDS_FILES_OR_COMMAND,
    .main = renderdoc_main,
};
