/* gpuspan compare */
#include <errno.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/compare/runner.h"
#include "cli/diff/diff.h"
#include "cli/launch/options.h"
#include "cli/syntax/syntax.h"

enum {
    /* Leaves room in a path for the names below a folder. */
    FOLDER_SIZE = GS_PATH_SIZE - 128,
    MAX_RUNS = 10000,
};

struct session {
    struct gs_compare_options options;
    struct gs_runner runner;
    struct gs_diff diff;
    char scratch[FOLDER_SIZE]; /* holds the pair being made; beside the kept runs, if any */
    char traces[GS_SIDE_COUNT][GS_PATH_SIZE];
};

static const char *kept_folder(const struct session *session, enum gs_side side,
                               char path[GS_PATH_SIZE])
{
    snprintf(path, GS_PATH_SIZE, "%s/%s", session->options.keep, gs_side_name(side));
    return path;
}

static bool check_created(bool succeeded, const char *path)
{
    if (!succeeded)
        gs_say("can't create %s: %s", path, strerror(errno));
    return succeeded;
}

static bool check_keep(const struct session *session)
{
    const char *keep = session->options.keep;
    char path[GS_PATH_SIZE];
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++) {
        if (access(kept_folder(session, side, path), F_OK) == 0) {
            gs_say("%s exists: remove it, or choose another folder for --keep", path);
            return false;
        }
    }
    return check_created(mkdir(keep, 0777) == 0 || errno == EEXIST, keep);
}

static bool create_scratch(struct session *session)
{
    const char *parent = session->options.keep ? session->options.keep : getenv("TMPDIR");
    if (session->options.keep && !check_keep(session))
        return false;
    /* If this is cut, mkdtemp() refuses it. */
    snprintf(session->scratch, FOLDER_SIZE, "%s/gpuspan-compare-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!check_created(mkdtemp(session->scratch) != NULL, session->scratch))
        return false;
    for (enum gs_side side = 0; side < GS_SIDE_COUNT; side++)
        snprintf(session->traces[side], GS_PATH_SIZE, "%s/%s.pftrace", session->scratch,
                 gs_side_name(side));
    return true;
}

static bool keep_run(const struct session *session, enum gs_side side, size_t number)
{
    char path[GS_PATH_SIZE];
    if (number == 1 && !check_created(mkdir(kept_folder(session, side, path), 0777) == 0, path))
        return false;
    snprintf(path, sizeof path, "%s/%s/%02zu.pftrace", session->options.keep, gs_side_name(side),
             number);
    return check_created(rename(session->traces[side], path) == 0, path);
}

static bool count_run(struct session *session, enum gs_side side)
{
    struct gs_diff *diff = &session->diff;
    enum gs_load_result result =
        gs_diff_load_run(diff, side, &(struct gs_run_source){.path = session->traces[side]});
    if (result == GS_LOAD_NO_WORK)
        gs_say("the %s command left no timed GPU work to compare; 'gpuspan run' says more: %s",
               gs_side_name(side), diff->sides[side].source);
    return result == GS_LOAD_DONE &&
           (!session->options.keep ||
            keep_run(session, side, diff->comparison.sides[side].run_count));
}

/* A fixed order would let whatever favours a pair's second run pass for a change. */
static bool run_pair(struct session *session, size_t pair, size_t pairs, const char *label)
{
    uint8_t coin;
    if (getrandom(&coin, sizeof coin, 0) != sizeof coin) {
        gs_say("can't get a random number: %s", strerror(errno));
        return false;
    }
    for (unsigned turn = 0; turn < GS_SIDE_COUNT; turn++) {
        enum gs_side side = (turn + coin) % GS_SIDE_COUNT;
        unlink(session->traces[side]);
        gs_progress_count(label, GS_SIDE_COUNT * pair + turn, GS_SIDE_COUNT * pairs);
        if (!gs_runner_run(&session->runner, side, session->traces[side]))
            return false;
    }
    return true;
}

/* False after a message, but not for an interruption. */
static bool run_all(struct session *session)
{
    const struct gs_compare_options *options = &session->options;
    for (size_t pair = 0; pair < options->warmups; pair++)
        if (!run_pair(session, pair, options->warmups, "Warming up"))
            return session->runner.signals.interruption != 0;
    gs_progress_end();
    for (size_t pair = 0; pair < options->runs; pair++) {
        if (!run_pair(session, pair, options->runs, "Comparing"))
            return session->runner.signals.interruption != 0;
        if (!count_run(session, GS_SIDE_BASE) || !count_run(session, GS_SIDE_NEW))
            return false;
    }
    return true;
}

static int compare(struct session *session)
{
    if (!create_scratch(session))
        return GS_EXIT_BAD_INPUT;
    session->diff.planned_runs = session->options.runs;
    bool succeeded = run_all(session);
    gs_remove_tree(session->scratch);
    if (!succeeded)
        return GS_EXIT_BAD_INPUT;
    if (session->diff.comparison.sides[GS_SIDE_BASE].run_count == 0) {
        gs_say("interrupted before the first pair of runs had ended");
        return GS_EXIT_BAD_INPUT;
    }
    return gs_diff_answer(&session->diff, &session->options.request);
}

/* `gpuspan run` inherits the tracing options, as variables. */
static bool read_options(struct gs_compare_options *options, const struct gs_arguments *arguments)
{
    *options = (struct gs_compare_options){.runs = gs_value_of(arguments, "runs")->number,
                                           .warmups = gs_value_of(arguments, "warmup")->number,
                                           .keep = gs_value_of(arguments, "keep")->text,
                                           .shows_output = gs_is_given(arguments, "show-output"),
                                           .preload = gs_is_given(arguments, "preload"),
                                           .commands = arguments->operands};
    if (!gs_diff_request_read(&options->request, arguments))
        return false;
    if (gs_is_given(arguments, "output"))
        return gs_refuse(arguments, "the result goes to stdout; for the traces, use --keep FOLDER");
    if (arguments->operand_count != GS_SIDE_COUNT)
        return gs_refuse(arguments, "expected two commands, each in quotes: gpuspan compare "
                                    "'./old --demo' './new --demo'");
    if (options->request.has_limit && options->runs < 2)
        return gs_refuse(arguments, "--fail-above needs a verdict, and so --runs 2 or more");
    return true;
}

static int compare_main(const struct gs_arguments *arguments)
{
    struct session session = {.runner.options = &session.options};
    if (!read_options(&session.options, arguments))
        return GS_EXIT_BAD_INPUT;
    gs_held_signals_init(&session.runner.signals);
    gs_diff_init(&session.diff, true, session.options.commands);
    int status = compare(&session);
    gs_diff_finish(&session.diff);
    /* So that a script's loop stops too. */
    if (gs_is_interrupted(&session.runner.signals))
        gs_die_of(session.runner.signals.interruption);
    return status;
}

static const struct gs_option flags[] = {
    {"runs", 'r', .value_name = "N", .kind = GS_VALUE_NUMBER, .least = 1, .most = MAX_RUNS,
     .default_value = "10", .help = "Runs of each command"},
    {"warmup", 'w', .value_name = "N", .kind = GS_VALUE_NUMBER, .most = MAX_RUNS,
     .default_value = "1", .help = "Runs of each before those, which don't count"},
    {"keep", .value_name = "FOLDER", .kind = GS_VALUE_FOLDER,
     .help = "Keep the traces in FOLDER/base and FOLDER/new"},
    {"show-output", .help = "Show the commands' output, on stderr"},
    GS_DIFF_FORMAT_FLAG,
    GS_DIFF_LIMIT_FLAG,
    GS_PRELOAD_FLAG,
    {"output", 'o', .value_name = "PATH"}, /* refused, in the place of the tracing option */
    {0},
};

const struct gs_subcommand gs_compare_subcommand = {
    .name = "compare",
    .summary = "Run two commands in turns, and say which shaders changed",
    .usages = GS_WORDS("[options] 'BASE COMMAND' 'NEW COMMAND'"),
    .paragraphs =
        GS_WORDS("Traces two shell commands in pairs of runs, each pair in random order, and says "
                 "which shaders got slower or faster. Ctrl-C reports the pairs so far."),
    .examples = GS_WORDS("gpuspan compare './old --demo' './new --demo'",
                         "gpuspan compare --frames 100-399 'VK_DRIVER_FILES=a.json ./game' \\",
                         "                                 'VK_DRIVER_FILES=b.json ./game'"),
    .flags = flags,
    .traces = true,
    .operands = GS_OPERANDS_SHELL_LINES,
    .main = compare_main,
};
