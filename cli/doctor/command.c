/* gpuspan doctor */
#include <string.h>

#include "cli/common/messages.h"
#include "cli/doctor/examination.h"
#include "cli/doctor/setup.h"
#include "cli/doctor/views.h"
#include "cli/syntax/syntax.h"

#define ACCEPTED_APIS "all, or a comma-separated list of vulkan, opencl and cuda"

/* gs_api bits. */
static unsigned apis_named(const char *name)
{
    unsigned apis = 0;
    for (size_t i = 0; i < GS_DOCTOR_API_COUNT; i++)
        if (strcmp(name, gs_doctor_apis[i].id) == 0 || strcmp(name, "all") == 0)
            apis |= gs_doctor_apis[i].bit;
    return apis;
}

static bool choose_apis(const struct gs_arguments *arguments, struct gs_checkup *checkup)
{
    const char *list = gs_value_of(arguments, "api")->text;
    unsigned chosen = 0;
    for (size_t length; list; list = list[length] ? list + length + 1 : NULL) {
        length = strcspn(list, ",");
        unsigned named = apis_named(gs_intern_format("%.*s", (int)length, list));
        if (!named)
            return gs_refuse_value(arguments, "api", ACCEPTED_APIS);
        chosen |= named;
    }
    for (size_t i = 0; i < GS_DOCTOR_API_COUNT; i++)
        if (chosen & gs_doctor_apis[i].bit)
            checkup->apis[checkup->api_count++].api = &gs_doctor_apis[i];
    return true;
}

static bool check_arguments(const struct gs_arguments *arguments)
{
    if (arguments->operand_count > 0)
        return gs_refuse(arguments, "doctor takes only options, but got '%s'",
                         arguments->operands[0]);
    return gs_value_of(arguments, "timeout")->number > 0 ||
           gs_refuse_value(arguments, "timeout", "more than 0 seconds");
}

static int doctor(const struct gs_arguments *arguments)
{
    static struct gs_checkup checkup;
    struct gs_lab lab;
    if (!check_arguments(arguments) || !choose_apis(arguments, &checkup) ||
        !gs_lab_init(&lab, gs_value_of(arguments, "timeout")->number))
        return GS_EXIT_BAD_INPUT;
    gs_check_setup(&checkup);
    for (size_t i = 0; i < checkup.api_count; i++)
        gs_examine(&lab, &checkup.apis[i], gs_value_of(arguments, "measure")->number);
    gs_progress_end();
    gs_lab_finish(&lab);

    if (strcmp(gs_value_of(arguments, "format")->text, "text") == 0) {
        gs_checkup_print_text(stdout, &checkup);
    } else if (!gs_checkup_print_json(stdout, &checkup)) {
        gs_say("out of memory");
        return GS_EXIT_BAD_INPUT;
    }
    return gs_checkup_count(&checkup, GS_HEALTH_FAILED) ? GS_EXIT_CHECK_FAILED : GS_EXIT_OK;
}

static const struct gs_option flags[] = {
    {"api", .value_name = "LIST", .kind = GS_VALUE_LIST,
     .choices = GS_WORDS("vulkan", "opencl", "cuda", "all"), .accepts = ACCEPTED_APIS,
     .default_value = "all", .help = "Which APIs to check"},
    {"measure", .value_name = "S", .kind = GS_VALUE_SECONDS, .default_value = "2",
     .help = "How long to measure a frame on each Vulkan device; 0 leaves that out"},
    {"timeout", .value_name = "S", .kind = GS_VALUE_SECONDS, .default_value = "30",
     .help = "How long each job may take before it counts as hung"},
    {"format", .value_name = "FORMAT", .kind = GS_VALUE_CHOICE, .choices = GS_WORDS("text", "json"),
     .default_value = "text", .help = "How to print the findings"},
    {0},
};

const struct gs_subcommand gs_doctor_subcommand = {
    .name = "doctor",
    .summary = "Check that tracing works on this machine, and say what to do if not",
    .usages = GS_WORDS("[options]"),
    .paragraphs = GS_WORDS(
        "Lists the loaders and devices, and traces a tiny job on each device by every way in. For "
        "each device it gives the timer's resolution, how its clock is matched to the host's, and "
        "the smallest time to believe. Each problem comes with its remedy.",
        "On each Vulkan device it also measures how much longer a GPU-bound frame takes at each "
        "level of --detail, and checks each shader's share against the time saved by leaving that "
        "shader out.",
        "The exit status is 1 if a check failed. An API that the machine lacks is no failure, nor "
        "is a way in that only needs setting up where 'gpuspan run' works."),
    .examples = GS_WORDS("gpuspan doctor", "gpuspan doctor --api cuda --format json",
                         "gpuspan doctor --api vulkan --measure 20"),
    .flags = flags,
    .operands = GS_OPERANDS_NONE,
    .main = doctor,
};
