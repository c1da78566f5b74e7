/* Up to three lines: a value, which every option is given, then the program's name and the rank
 * that an output pattern takes in. */
#include "model/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/output_path.h"
#include "tests/fuzz/targets/targets.h"

static size_t refusal_count;

static void count_refusal(const struct gs_option *option, const char *text)
{
    refusal_count++;
}

/* setenv would keep each value for ever. Free the result after unsetenv. */
static char *set_variable(const char *name, const char *value)
{
    char *setting;
    GS_FUZZ_REQUIRE(asprintf(&setting, "%s=%s", name, value) >= 0 && putenv(setting) == 0);
    return setting;
}

static void check_ranges(const struct gs_options *options)
{
    GS_FUZZ_REQUIRE(options->output[0] && strlen(options->output) < GS_PATH_SIZE);
    GS_FUZZ_REQUIRE(options->apis != 0 && options->apis < GS_API_NVTX << 1);
    GS_FUZZ_REQUIRE(*gs_detail_name(options->detail));
    GS_FUZZ_REQUIRE(options->frames.first <= options->frames.last);
    GS_FUZZ_REQUIRE(options->history.frames <= GS_MAX_KEPT_FRAMES);
    GS_FUZZ_REQUIRE(!(options->history.frames && options->history.duration_ns));
    GS_FUZZ_REQUIRE(options->max_size >= 4096);
}

/* A flag and its variable take the same values. */
static bool set_option(const struct gs_option *option, const char *value)
{
    struct gs_options options;
    gs_options_init(&options);
    bool is_accepted = gs_option_set(option, value, &options);
    check_ranges(&options);

    char *setting = set_variable(option->variable, value);
    refusal_count = 0;
    gs_options_read_environment(&options, count_refusal);
    unsetenv(option->variable);
    free(setting);
    check_ranges(&options);
    GS_FUZZ_REQUIRE(refusal_count == (size_t)(*value && !is_accepted));
    return is_accepted;
}

static size_t count_slashes(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '/';
    return count;
}

/* No name or rank leads a trace into another folder. */
static void expand(const char *pattern, const char *program)
{
    char path[GS_PATH_SIZE];
    if (!gs_output_path_expand(pattern, UINT32_MAX, program, path))
        return;
    GS_FUZZ_REQUIRE(count_slashes(path) == count_slashes(pattern));
    GS_FUZZ_REQUIRE(strncmp(path, "../", 3) != 0 || strchr(pattern, '.'));
    gs_path_make_absolute(path);
    GS_FUZZ_REQUIRE(!gs_path_names_utrace(path) || strcasestr(path, ".utrace."));
}

bool gs_fuzz_options(struct gs_fuzz_input input, size_t way)
{
    char *lines = strndup((const char *)input.bytes, input.size);
    GS_FUZZ_REQUIRE(lines);
    char *rest = lines;
    char *value = strdup(strsep(&rest, "\n")); /* so that a sanitizer sees its end */
    GS_FUZZ_REQUIRE(value);
    const char *program = rest ? strsep(&rest, "\n") : "program";
    char *rank = set_variable("RANK", rest ? rest : "");

    bool is_accepted = false;
    for (size_t i = 0; i < gs_option_count; i++)
        is_accepted |= set_option(&gs_option_table[i], value);
    expand(value, program);

    unsetenv("RANK");
    free(rank);
    free(value);
    free(lines);
    return is_accepted;
}
