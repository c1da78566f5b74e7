/* A trace in any format, through the commands that a user would give it to. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <yajl/yajl_parse.h>
#include <zlib.h>

#include "base/array.h"
#include "cli/commands.h"
#include "tests/fuzz/targets/targets.h"

enum {
    MAX_WORDS = 8
};

struct outcome {
    int status;
    char *out;
    size_t out_size;
    char *err;
    size_t err_size;
};

struct way {
    bool (*use)(const struct way *way, struct gs_fuzz_input input);
    const char *words[MAX_WORDS];
};

static bool has_word(const char *const *words, const char *word)
{
    while (*words && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

static bool is_safe_for_terminal(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((uint8_t)text[i] < ' ' && text[i] != '\n')
            return false;
    return true;
}

/* It also checks that the text is UTF-8. */
static bool is_json(const char *text, size_t size)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    bool is_valid = yajl_parse(parser, (const uint8_t *)text, size) == yajl_status_ok &&
                    yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return is_valid;
}

static void check(const struct outcome *outcome, const char *const *words)
{
    GS_FUZZ_REQUIRE(is_safe_for_terminal(outcome->err, outcome->err_size));
    GS_FUZZ_REQUIRE(!strstr(outcome->err, ": out of memory\n"));
    GS_FUZZ_REQUIRE(!strstr(outcome->err, "\nSee 'gpuspan "));
    if (outcome->status != GS_EXIT_OK)
        GS_FUZZ_REQUIRE(outcome->status == GS_EXIT_BAD_INPUT && *outcome->err && !*outcome->out);
    else if (has_word(words, "json"))
        GS_FUZZ_REQUIRE(is_json(outcome->out, outcome->out_size));
    else if (!has_word(words, "csv"))
        GS_FUZZ_REQUIRE(is_safe_for_terminal(outcome->out, outcome->out_size));
}

/* `paths` follow the words. The C library lets a program replace its streams. */
static struct outcome run(const struct gs_subcommand *subcommand, const char *const *words,
                          const char *path, size_t path_count)
{
    char *argv[MAX_WORDS + 3] = {(char *)"fuzz"};
    int argc = 1;
    for (const char *const *word = words; *word; word++)
        argv[argc++] = (char *)*word;
    while (path_count-- > 0)
        argv[argc++] = (char *)path;

    struct outcome outcome;
    FILE *real_out = stdout;
    FILE *real_err = stderr;
    stdout = open_memstream(&outcome.out, &outcome.out_size);
    stderr = open_memstream(&outcome.err, &outcome.err_size);
    GS_FUZZ_REQUIRE(stdout && stderr);
    optind = 0;
    struct gs_arguments arguments;
    GS_FUZZ_REQUIRE(gs_arguments_parse(&arguments, subcommand, argc, argv));
    outcome.status = subcommand->main(&arguments);
    fclose(stdout);
    fclose(stderr);
    stdout = real_out;
    stderr = real_err;
    check(&outcome, words);
    return outcome;
}

static bool finish(struct outcome outcome)
{
    free(outcome.out);
    free(outcome.err);
    return outcome.status == GS_EXIT_OK;
}

static bool report(const struct way *way, struct gs_fuzz_input input)
{
    return finish(run(&gs_report_subcommand, way->words, gs_fuzz_file(input), 1));
}

static bool diff(const struct way *way, struct gs_fuzz_input input)
{
    return finish(run(&gs_diff_subcommand, way->words, gs_fuzz_file(input), 2));
}

/* What we write, we can read. The words start with -o and the file. */
static bool convert(const struct way *way, struct gs_fuzz_input input)
{
    if (!finish(run(&gs_convert_subcommand, way->words, gs_fuzz_file(input), 1)))
        return false;
    const char *written = way->words[1];
    struct outcome outcome = run(&gs_report_subcommand, (const char *[]){NULL}, written, 1);
    GS_FUZZ_REQUIRE(outcome.status == GS_EXIT_OK || strstr(outcome.err, "before its first event"));
    GS_FUZZ_REQUIRE(unlink(written) == 0);
    finish(outcome);
    return true;
}

/* Mutations seldom leave gzip data whole, so the input is compressed afterwards. */
static bool report_gzipped(const struct way *way, struct gs_fuzz_input input)
{
    const char *path = gs_fuzz_file(input);
    struct outcome plain = run(&gs_report_subcommand, way->words, path, 1);
    bool is_gzip = input.size >= 2 && memcmp(input.bytes, "\x1f\x8b", 2) == 0;
    gzFile file = gzopen(path, "wb1");
    GS_FUZZ_REQUIRE(gzfwrite(input.bytes, 1, input.size, file) == input.size);
    GS_FUZZ_REQUIRE(gzclose(file) == Z_OK);
    struct outcome gzipped = run(&gs_report_subcommand, way->words, path, 1);
    GS_FUZZ_REQUIRE(is_gzip ||
                    (strcmp(plain.out, gzipped.out) == 0 && strcmp(plain.err, gzipped.err) == 0));
    finish(gzipped);
    return finish(plain);
}

static const struct way ways[] = {
    {report, {NULL}},
    {report, {"--format", "csv", "--sort", "name", "--frames", "1-2"}},
    {report, {"--format", "html"}},
    {report, {"--by", "frame"}},
    {report, {"--by", "frame", "--format", "json"}},
    {report, {"--by", "frame", "--format", "csv"}},
    {report, {"--tree"}},
    {report, {"--tree", "--format", "json"}},
    {report, {"--by", "rank"}},
    {report, {"--by", "rank", "--format", "json"}},
    {report, {"--events", "drawcalls"}},
    {report_gzipped, {"--format", "json"}},
    {diff, {NULL}},
    {diff, {"--format", "json"}},
    {convert, {"-o", "fuzz.pftrace", "--compress"}},
    {convert, {"-o", "fuzz.json"}},
    {convert, {"-o", "fuzz.pftrace", "--frames", "1-2"}},
    {convert, {"-o", "fuzz.utrace.json"}},
    {convert, {"-o", "fuzz.utrace.csv"}},
};

_Static_assert(GS_COUNT_OF(ways) == GS_FUZZ_TRACE_WAYS, "the table of targets has the count");

bool gs_fuzz_trace(struct gs_fuzz_input input, size_t way)
{
    return ways[way].use(&ways[way], input);
}
