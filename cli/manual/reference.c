/* What the man page and docs/options.md say. */
#include "cli/manual/manual.h"
#include "cli/syntax/commands.h"

struct term {
    const char *name;
    const char *meaning;
};

static const struct term variables[] = {
    {"GPUSPAN", "1 turns tracing on without the launcher, for Vulkan, for zones and in a program "
                "that links gpuspan::cuda. 'gpuspan env' prints what the other ways need"},
    {"GPUSPAN_DISABLE", "1 turns tracing off, and wins over every way of turning it on"},
    {"GPUSPAN_RENDERDOC_PYTHON", "The Python that has RenderDoc's module"},
    {"RANK, OMPI_COMM_WORLD_RANK, SLURM_PROCID", "The first that is set is the process's rank"},
    {"MESA_GPU_TRACES, MESA_GPU_TRACEFILE", "The format and the file for 'gpuspan run --mesa-env'"},
    {"NO_COLOR", "Unless it is empty, no colour on a terminal"},
    {"TMPDIR",
     "Where 'gpuspan compare' has its traces, without --keep, and 'gpuspan doctor' its own"},
    {0},
};

static const struct term files[] = {
    {"gpuspan.pftrace, gpuspan.1.pftrace, ...",
     "The default trace, which opens at https://ui.perfetto.dev"},
    {"gpuspan.rankN.pftrace", "The same for a rank of a job"},
    {"NAME.parts/", "Each process's trace during 'gpuspan run'. If the launcher is killed it "
                    "stays, and every command reads it"},
    {"PREFIX/share/vulkan/*_layer.d/VkLayer_gpuspan.json", "The Vulkan layer's manifests"},
    {"PREFIX/lib/libgpuspan_opencl.so", "The OpenCL layer, for OPENCL_LAYERS"},
    {"PREFIX/lib/gpuspan/opencl/", "The OpenCL shim, for LD_LIBRARY_PATH"},
    {"PREFIX/lib/libgpuspan_cuda.so.0", "The CUDA library, for CUDA_INJECTION64_PATH"},
    {0},
};

static const struct term statuses[] = {
    {"0", "Fine"},
    {"1", "Something is slower than --fail-above allows, or a check of 'gpuspan doctor' failed"},
    {"2", "Bad usage or input, or a result that could not be written"},
    {"126", "'gpuspan run' can't run the command"},
    {"127", "'gpuspan run' did not find the command"},
    {0},
};

static void print_section(const struct gs_markup *markup, const char *title, const char *text)
{
    markup->heading(title, 1);
    markup->paragraph(text);
}

static void print_terms(const struct gs_markup *markup, const char *what, const struct term *terms)
{
    markup->begin_terms(what);
    for (; terms->name; terms++)
        markup->term(terms->name, terms->meaning);
}

static void print_flag(const struct gs_markup *markup, const struct gs_option *flag)
{
    char spelling[GS_FLAG_TEXT_SIZE];
    char explanation[GS_FLAG_TEXT_SIZE];
    markup->term(gs_flag_spelling(flag, spelling), gs_flag_explanation(flag, true, explanation));
}

static void print_examples(const struct gs_markup *markup, const char *const *lines)
{
    markup->begin_code();
    for (; *lines; lines++)
        markup->code_line(*lines);
    markup->end_code();
}

static void print_subcommand(const struct gs_markup *markup, const struct gs_subcommand *subcommand)
{
    markup->heading(subcommand->name, 2);
    markup->begin_code();
    for (const char *const *usage = subcommand->usages; *usage; usage++) {
        char line[GS_FLAG_TEXT_SIZE];
        snprintf(line, sizeof line, "gpuspan %s %s", subcommand->name, *usage);
        markup->code_line(line);
    }
    markup->end_code();
    for (const char *const *text = subcommand->paragraphs; *text; text++)
        markup->paragraph(*text);
    if (subcommand->traces)
        markup->paragraph("It takes the tracing options, and these:");
    if (subcommand->flags)
        markup->begin_terms("Flag");
    for (const struct gs_option *flag = subcommand->flags; flag && flag->flag; flag++)
        if (flag->help)
            print_flag(markup, flag);
    markup->paragraph("Example:");
    print_examples(markup, subcommand->examples);
}

void gs_print_reference(const struct gs_markup *markup)
{
    print_section(markup, "Commands",
                  "Each command has -h or --help, and 'gpuspan --version' shows the version. A "
                  "flag takes its value as the next word or after =, and can't be abbreviated. "
                  "Results go to standard output, and all else to standard error.");
    for (const struct gs_subcommand *const *next = gs_subcommands; *next; next++)
        print_subcommand(markup, *next);

    print_section(
        markup, "Tracing options",
        "Each is a flag of run, env and compare (which has no --output), and a variable. The flag "
        "wins. The launcher refuses a bad value; without the launcher, the traced program warns "
        "and uses the default. A switch takes a value only after =, and alone means 1.");
    markup->begin_terms("Flag");
    for (size_t i = 0; i < gs_option_count; i++)
        print_flag(markup, &gs_option_table[i]);

    print_section(markup, "Environment", "Besides the variables of the tracing options:");
    print_terms(markup, "Variable", variables);
    print_section(markup, "Files",
                  "PREFIX is where gpuspan is installed, such as /usr. A trace is never "
                  "overwritten unasked.");
    print_terms(markup, "File", files);
    print_section(markup, "Exit status",
                  "'gpuspan run' ends as its command did, with that status or signal. Otherwise:");
    print_terms(markup, "Status", statuses);

    print_section(markup, "Examples",
                  "Find the slowest shaders and frames, then see whether a change helped:");
    print_examples(markup, GS_WORDS("gpuspan run -- ./game", "gpuspan report --by frame",
                                    "gpuspan compare ./game ./game-new"));
    markup->paragraph("Keep the last 300 frames, and write them when one takes over 50 ms:");
    print_examples(markup, GS_WORDS("gpuspan run --history 300 --hitch 50ms -- ./game"));
}
