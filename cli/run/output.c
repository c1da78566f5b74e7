#include "cli/run/output.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/common/messages.h"
#include "cli/common/paths.h"
#include "cli/launch/variables.h"
#include "cli/run/history.h"
#include "cli/run/mesa.h"
#include "model/output_path.h"

/* Returns 0 or an errno, which is EEXIST if the folder or a file that must stay is in the way. */
static int create_folder(struct gs_run_output *output, const char *tag)
{
    const struct gs_output_file *file = &output->file;
    if (snprintf(output->folder, GS_PATH_SIZE, "%s%s" GS_PARTS_ENDING, file->path, tag) >=
        GS_PATH_SIZE)
        return ENAMETOOLONG;
    if (mkdir(output->folder, 0777) != 0)
        return errno;
    /* In this order, since another launcher publishes its file before it removes its folder. */
    if (file->replaces || !gs_path_is_taken(file->path))
        return 0;
    rmdir(output->folder);
    return EEXIST;
}

/* "a/trace.utrace.json.gz" becomes "a/traceTAG.utrace.json.gz". False if that is too long. */
static bool add_tag(const char *path, const char *tag, char tagged[GS_PATH_SIZE])
{
    static const char *const endings[] = {".gz", ".pftrace", ".json", ".csv", ".utrace"};
    char stem[GS_PATH_SIZE];
    snprintf(stem, sizeof stem, "%s", path);
    for (size_t i = 0; i < GS_COUNT_OF(endings); i++)
        if (gs_path_ends_with(stem, endings[i]))
            stem[strlen(stem) - strlen(endings[i])] = '\0';
    return snprintf(tagged, GS_PATH_SIZE, "%s%s%s", stem, tag, path + strlen(stem)) < GS_PATH_SIZE;
}

static bool claim_default_name(struct gs_run_output *output)
{
    char *path = output->file.path;
    char first[GS_PATH_SIZE];
    memcpy(first, path, sizeof first);
    for (unsigned number = 1;; number++) {
        int error = gs_path_is_taken(path) ? EEXIST : create_folder(output, "");
        if (error != EEXIST)
            return gs_output_file_check_error(&output->file, error);
        char tag[16];
        snprintf(tag, sizeof tag, ".%u", number);
        add_tag(first, tag, path);
    }
}

static bool claim_given_name(struct gs_run_output *output)
{
    if (!gs_output_file_check(&output->file))
        return false;
    int error = create_folder(output, "");
    if (error == EEXIST && !output->file.replaces) {
        gs_say("%s belongs to a run that is still going or was killed: read it with 'gpuspan "
               "report', choose another name, or use --force",
               output->folder);
        return false;
    }
    for (unsigned number = 1; error == EEXIST; number++) {
        char tag[16];
        snprintf(tag, sizeof tag, ".%u", number);
        error = create_folder(output, tag);
    }
    return gs_output_file_check_error(&output->file, error);
}

/* A Slurm batch script has a rank too, but no step. */
static bool is_one_of_several_ranks(void)
{
    static const char *const sizes[] = {"WORLD_SIZE", "OMPI_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < GS_COUNT_OF(sizes); i++) {
        const char *size = getenv(sizes[i]);
        if (size && strtoull(size, NULL, 10) > 1)
            return gs_output_rank() != NULL;
    }
    return false;
}

static bool names_rank(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'r')
            return true;
    return false;
}

static bool choose_name(const struct gs_launch_options *options, char path[GS_PATH_SIZE])
{
    /* With one name, the ranks would refuse to start, or replace each other's traces. */
    const char *given = options->tracing.output;
    const char *tag = is_one_of_several_ranks() && !names_rank(given) ? GS_RANK_TAG : "";
    char pattern[GS_PATH_SIZE];
    if (add_tag(given, tag, pattern) &&
        gs_output_path_expand(pattern, (uint32_t)getpid(), basename(options->command[0]), path))
        return true;
    gs_say("can't write %s: the name is too long", given);
    return false;
}

bool gs_run_output_claim(struct gs_run_output *output, const struct gs_launch_options *options)
{
    *output = (struct gs_run_output){0};
    if (options->mesa_env)
        return gs_mesa_take_variables(output) && claim_given_name(output);
    if (!choose_name(options, output->file.path))
        return false;
    if (!options->names_output)
        return claim_default_name(output);
    output->format = gs_output_format_of(output->file.path);
    output->file.replaces = options->force;
    return claim_given_name(output);
}

bool gs_run_output_set_variables(const struct gs_run_output *output,
                                 const struct gs_options *tracing)
{
    char pattern[2 * GS_PATH_SIZE + 16];
    gs_pattern_of_path(output->folder, pattern);
    sprintf(pattern + strlen(pattern), "/%%p%s", gs_format_ending(output->format.encoding));
    return (!gs_options_keep_history(tracing) || gs_run_offer_trigger(output->folder)) &&
           gs_emit_path(gs_launch_set_variable, GS_OUTPUT_VARIABLE, pattern, true);
}
