#include "cli/doctor/setup.h"

#include <string.h>
#include <sys/utsname.h>

#include "cli/common/installation.h"
#include "cli/doctor/remedies.h"

/* By name and not by prefix: the list goes into bug reports, and must hold no secret. */
static const char *const other_variables[] = {
    "GPUSPAN",
    "GPUSPAN_DISABLE",
    "VK_INSTANCE_LAYERS",
    "VK_LAYER_PATH",
    "VK_IMPLICIT_LAYER_PATH",
    "VK_LOADER_LAYERS_ENABLE",
    "VK_LOADER_LAYERS_DISABLE",
    "OPENCL_LAYERS",
    "CUDA_INJECTION64_PATH",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
};

/* What `gpuspan env`, or a user, adds to turn on this gpuspan or another. */
static const struct {
    const char *variable;
    const char *separator;
    const char *mark;
} switches[] = {
    {"VK_INSTANCE_LAYERS", ":", GS_VULKAN_LAYER_NAME},
    {"VK_LOADER_LAYERS_ENABLE", ",", GS_VULKAN_LAYER_NAME},
    {"OPENCL_LAYERS", ":", GS_OPENCL_LAYER_NAME},
    {"LD_LIBRARY_PATH", ":", GS_PLACE_SHIM_FOLDER},
    {"LD_PRELOAD", ": ", GS_PLACE_SHIM_FOLDER},
    {"LD_PRELOAD", ": ", "libgpuspan_opencl"},
    {"CUDA_INJECTION64_PATH", "", GS_CUDA_LIBRARY_NAME},
};

static void note_setting(struct gs_checkup *checkup, const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;
    if (value && checkup->setting_count < GS_MAX_SETTINGS)
        checkup->settings[checkup->setting_count++] =
            (struct gs_setting){variable, gs_intern_format("%s", value)};
}

static void note_settings(struct gs_checkup *checkup)
{
    for (size_t i = 0; i < gs_option_count; i++)
        note_setting(checkup, gs_option_table[i].variable);
    for (size_t i = 0; i < GS_COUNT_OF(other_variables); i++)
        note_setting(checkup, other_variables[i]);
    for (size_t i = 0; i < GS_DOCTOR_API_COUNT; i++)
        for (size_t j = 0; j < GS_COUNT_OF(gs_doctor_apis[i].driver_variables); j++)
            note_setting(checkup, gs_doctor_apis[i].driver_variables[j]);
}

static void add_finding(struct gs_checkup *checkup, struct gs_finding finding)
{
    if (finding.health != GS_HEALTH_OK && checkup->finding_count < GS_MAX_SETTINGS)
        checkup->findings[checkup->finding_count++] = finding;
}

static void check_switches(struct gs_checkup *checkup)
{
    struct gs_finding finding = {.remedy = "Unset it. The checks below ran without it.",
                                 .command = "unset GPUSPAN_DISABLE"};
    if (gs_options_disabled()) {
        finding.health = GS_HEALTH_FAILED;
        finding.problem = "GPUSPAN_DISABLE is set, whatever its value, so nothing is traced";
    } else if (getenv("GPUSPAN_DISABLE")) {
        finding.health = GS_HEALTH_WARNING;
        finding.problem = "GPUSPAN_DISABLE is empty but set, so Vulkan ignores GPUSPAN=1";
    }
    add_finding(checkup, finding);

    const char *value = getenv("GPUSPAN");
    if (value && *value && strcmp(value, "0") != 0 && strcmp(value, "1") != 0)
        add_finding(checkup, (struct gs_finding){
                                 GS_HEALTH_WARNING,
                                 gs_intern_format("GPUSPAN is '%s', which turns nothing on", value),
                                 "Set it to 1.", "export GPUSPAN=1"});
}

static void check_option(struct gs_checkup *checkup, const struct gs_option *option)
{
    struct gs_options options;
    gs_options_init(&options);
    const char *value = getenv(option->variable);
    if (!value || !*value || gs_option_set(option, value, &options))
        return;
    add_finding(checkup,
                (struct gs_finding){
                    GS_HEALTH_FAILED,
                    gs_intern_format("bad value '%s' in %s, so 'gpuspan run' refuses to start",
                                     value, option->variable),
                    gs_intern_format("Set it to %s; or unset it.", option->accepts),
                    gs_intern_format("unset %s", option->variable)});
}

/* An empty entry stays: in LD_LIBRARY_PATH it is the working directory. */
static void remove_entries(const char *variable, const char *separators, const char *mark)
{
    const char *list = getenv(variable);
    if (!list || !strstr(list, mark))
        return;
    const char *rest = NULL;
    for (size_t length; list; list = list[length] ? list + length + 1 : NULL) {
        length = strcspn(list, separators);
        if (!memmem(list, length, mark, strlen(mark)))
            rest = gs_intern_format("%s%.*s%.*s", rest ? rest : "", rest != NULL, separators,
                                    (int)length, list);
    }
    if (rest)
        setenv(variable, rest, 1);
    else
        unsetenv(variable);
}

static void clear_environment(void)
{
    unsetenv("GPUSPAN");
    unsetenv("GPUSPAN_DISABLE");
    for (size_t i = 0; i < gs_option_count; i++)
        unsetenv(gs_option_table[i].variable);
    for (size_t i = 0; i < GS_COUNT_OF(switches); i++)
        remove_entries(switches[i].variable, switches[i].separator, switches[i].mark);
}

void gs_check_setup(struct gs_checkup *checkup)
{
    struct utsname system = {0};
    uname(&system);
    checkup->system = gs_intern_format("%s %s %s", system.sysname, system.release, system.machine);
    checkup->installation = gs_checkup_path("");
    note_settings(checkup);

    /* The other parts are checked with the way in that needs them. */
    add_finding(checkup, gs_check_part(GS_PLACE_NVTX_LIBRARY));
    check_switches(checkup);
    for (size_t i = 0; i < gs_option_count; i++)
        check_option(checkup, &gs_option_table[i]);
    clear_environment();
}
