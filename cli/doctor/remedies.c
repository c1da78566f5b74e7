#include "cli/doctor/remedies.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "cli/common/terminal.h"
#include "cli/common/units.h"
#include "cli/launch/environment.h"

#define REINSTALL "Install or build gpuspan again."
#define REPORT "Report this as a bug in gpuspan, with all of this output."
#define MAKE_ROOM "Set TMPDIR to a folder with room."
#define OUR_PREFIX "gpuspan: "
/* This is the first Vulkan loader that reads VK_IMPLICIT_LAYER_PATH. */
#define IMPLICIT_PATH_SINCE "1.3.296"
#define MAX_QUOTE 400

static struct gs_finding failure(const char *problem, const char *remedy)
{
    return (struct gs_finding){GS_HEALTH_FAILED, problem, .remedy = remedy};
}

struct gs_finding gs_check_part(const char *place)
{
    const char *path = gs_installed_path(place);
    if (gs_path_allows(path, GS_ACCESS_READ))
        return (struct gs_finding){0};
    return failure(gs_intern_format("can't read %s: %m", path), REINSTALL);
}

/* Returns the line of its output that `place` is in. */
static const char *line_at(const struct gs_trial *trial, const char *place)
{
    const char *before = memrchr(trial->output, '\n', place - trial->output);
    const char *start = before ? before + 1 : trial->output;
    return gs_intern_format("%.*s", (int)gs_min(strcspn(start, "\n"), MAX_QUOTE), start);
}

/* Returns the first line of its output that has this text, or NULL. */
static const char *line_with(const struct gs_trial *trial, const char *text)
{
    const char *found = strstr(trial->output, text);
    return found ? line_at(trial, found) : NULL;
}

static const char *last_line(const struct gs_trial *trial)
{
    size_t length = strlen(trial->output);
    while (length > 0 && isspace((unsigned char)trial->output[length - 1]))
        length--;
    return length ? line_at(trial, trial->output + length) : NULL;
}

static const char *with_quote(const char *problem, const char *line)
{
    return line && *line ? gs_intern_format("%s. It printed: %s", problem, line) : problem;
}

/* Describes how a trial that did not succeed came to its end. */
static const char *ending_of(const struct gs_trial *trial)
{
    /* Where the job has several processes, later errors follow from the first. */
    const char *error = gs_trial_next(trial, GS_FACT_ERROR, NULL);
    const char *step = gs_trial_last(trial, GS_FACT_STEP);
    const char *where = step ? gs_intern_format("in %s", step) : "at its start";
    if (trial->exit.timed_out)
        return gs_intern_format("the job was still %s after %s", where,
                                GS_TIME_TEXT(trial->timeout_ns));
    if (error || (error = gs_trial_last(trial, GS_FACT_NO_DRIVER)))
        return gs_intern_format("%s", error);
    if (trial->exit.signal)
        return gs_intern_format("the job crashed %s (%s)", where, strsignal(trial->exit.signal));
    return gs_intern_format("the job ended %s with status %d", where, trial->exit.status);
}

static const char *with_patience(const struct gs_trial *trial, const char *remedy)
{
    return trial->exit.timed_out
               ? gs_intern_format("If it is only slow, raise --timeout. %s", remedy)
               : remedy;
}

static struct gs_finding not_started(const struct gs_trial *trial)
{
    return failure(gs_intern_format("can't start the job: %s", strerror(trial->exit.start_error)),
                   "Make room in TMPDIR, or raise the limits on processes and open files.");
}

static struct gs_finding judge_untraced_failure(const struct gs_doctor_api *api,
                                                const struct gs_trial *trial)
{
    if (trial->exit.start_error)
        return not_started(trial);
    const char *ending = with_quote(ending_of(trial), last_line(trial));
    if (!gs_trial_last(trial, GS_FACT_STEP))
        return failure(ending, with_patience(trial, REINSTALL));
    const char *remedy =
        gs_trial_last(trial, GS_FACT_LOADER)
            ? api->mend_driver
            : gs_intern_format("The loader is damaged: remove it. %s", api->get_loader);
    return failure(gs_intern_format("even untraced, %s", ending), with_patience(trial, remedy));
}

static struct gs_finding judge_traced_failure(const struct gs_trial *trial)
{
    return failure(with_quote(gs_intern_format("only when traced, %s", ending_of(trial)),
                              line_with(trial, "")),
                   with_patience(trial, "Turn off other layers, and update the driver. If that "
                                        "does not help, report a bug with all of this output."));
}

static struct gs_finding judge_absence(const struct gs_doctor_api *api,
                                       const struct gs_trial *trial)
{
    const char *how = gs_intern_format("%s", gs_trial_last(trial, GS_FACT_NO_DRIVER));
    struct gs_finding finding = {.health = GS_HEALTH_ABSENT,
                                 .problem = with_quote(how, line_with(trial, "cannot open")),
                                 .remedy = api->get_driver};
    for (size_t i = 0; i < GS_COUNT_OF(api->driver_variables) && !finding.command; i++) {
        const char *variable = api->driver_variables[i];
        if (variable && getenv(variable)) {
            finding.remedy = gs_intern_format("%s may hide it: correct or unset that.", variable);
            finding.command = gs_intern_format("unset %s", variable);
        }
    }
    return finding;
}

struct gs_finding gs_judge_listing(const struct gs_doctor_api *api, const struct gs_trial *trial)
{
    const char *loader = gs_trial_last(trial, GS_FACT_NO_LOADER);
    if (loader)
        return (struct gs_finding){GS_HEALTH_ABSENT, gs_intern_format("there is no %s", loader),
                                   .remedy = api->get_loader};
    if (gs_trial_last(trial, GS_FACT_NO_DRIVER))
        return judge_absence(api, trial);
    if (!gs_trial_succeeded(trial))
        return judge_untraced_failure(api, trial);
    if (gs_trial_last(trial, GS_FACT_LEFT_OUT))
        return failure("the machine has a driver, but this gpuspan was built without CUDA",
                       "Build it again with CUDA Toolkit 12 or later.");
    return (struct gs_finding){0};
}

struct gs_finding gs_judge_device(const struct gs_doctor_api *api, const struct gs_trial *trial)
{
    if (!gs_trial_succeeded(trial))
        return judge_untraced_failure(api, trial);
    const char *untimed = NULL;
    for (const char *fact = NULL; (fact = gs_trial_next(trial, GS_FACT_UNTIMED, fact));)
        untimed = gs_intern_format("%s%s%s", untimed ? untimed : "", untimed ? "; " : "", fact);
    if (!untimed)
        return (struct gs_finding){0};
    const char *problem = gs_intern_format("%s, so work there is counted but not timed", untimed);
    if (!gs_trial_last(trial, GS_FACT_PAIR))
        return failure(problem, "Update the driver, or use another device.");
    return (struct gs_finding){GS_HEALTH_WARNING, problem,
                               .remedy = "Submit to another family, or update the driver."};
}

static bool lists_place(const char *list, const char *place)
{
    char ours[GS_PATH_SIZE];
    char entry[GS_PATH_SIZE];
    if (!gs_path_resolve(gs_installed_path(place), ours))
        return false;
    while (list)
        if (gs_path_resolve(gs_next_entry(&list, ":"), entry) && strcmp(entry, ours) == 0)
            return true;
    return false;
}

/* Returns the command that puts an installed folder first in a list. */
static const char *put_first(const char *variable, const char *place, const char *default_list)
{
    const char *rest = gs_variable(variable) ? gs_intern_format("\"$%s\"", variable) : default_list;
    return gs_intern_format("export %s=%s%s%s", variable, gs_shell_quote(gs_installed_path(place)),
                            rest ? ":" : "", rest ? rest : "");
}

/* Returns the variable that replaces the loader's search for this way's manifest, if it is set. */
static const char *search_override(const struct gs_api_checkup *checkup, const struct gs_way *way)
{
    if (way->kind == GS_WAY_EXPLICIT_LAYER)
        return getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : NULL;
    bool is_read =
        checkup->loader_version && strverscmp(checkup->loader_version, IMPLICIT_PATH_SINCE) >= 0;
    return is_read && getenv("VK_IMPLICIT_LAYER_PATH") ? "VK_IMPLICIT_LAYER_PATH" : NULL;
}

static const char *manifest_folder(const struct gs_way *way)
{
    return way->kind == GS_WAY_EXPLICIT_LAYER ? GS_PLACE_EXPLICIT_LAYERS : GS_PLACE_IMPLICIT_LAYERS;
}

static const char *search_ours_first(const struct gs_api_checkup *checkup, const struct gs_way *way)
{
    const char *override = search_override(checkup, way);
    return override ? put_first(override, manifest_folder(way), NULL)
                    : put_first("XDG_DATA_DIRS", "/share", GS_DEFAULT_DATA_DIRS);
}

static struct gs_finding find_vulkan_obstacle(const struct gs_api_checkup *checkup,
                                              const struct gs_way *way)
{
    const char *override = search_override(checkup, way);
    if (override && !lists_place(getenv(override), manifest_folder(way)))
        return (struct gs_finding){
            GS_HEALTH_WARNING, gs_intern_format("%s hides gpuspan's manifest", override),
            "Add the manifest's folder to it.", search_ours_first(checkup, way)};

    const char *home = gs_intern_format("%s/.local/share", gs_variable("HOME") ?: "");
    if (!override && !lists_place(gs_variable("XDG_DATA_HOME") ?: home, "/share") &&
        !lists_place(gs_variable("XDG_DATA_DIRS") ?: GS_DEFAULT_DATA_DIRS, "/share"))
        return (struct gs_finding){
            GS_HEALTH_WARNING, "gpuspan's manifest is not on the loader's search path",
            "Use 'gpuspan run', install gpuspan in /usr/local or ~/.local, or add this folder.",
            search_ours_first(checkup, way)};

    if (getenv("VK_LOADER_LAYERS_DISABLE"))
        return (struct gs_finding){
            GS_HEALTH_WARNING, "VK_LOADER_LAYERS_DISABLE leaves the layer out",
            "Use 'gpuspan run', or unset it.", "unset VK_LOADER_LAYERS_DISABLE"};
    return (struct gs_finding){0};
}

/* Finds what in the machine's configuration kept a way from loading a tracer, or a good finding. */
static struct gs_finding find_obstacle(const struct gs_api_checkup *checkup,
                                       const struct gs_way *way)
{
    if (way->kind == GS_WAY_LAUNCHER && checkup->api->bit == GS_API_CUDA &&
        gs_launch_other_cuda_tool())
        return (struct gs_finding){GS_HEALTH_FAILED,
                                   gs_intern_format("CUDA_INJECTION64_PATH names another tool, %s",
                                                    gs_launch_other_cuda_tool()),
                                   "CUDA loads only one: unset it.", "unset CUDA_INJECTION64_PATH"};

    /* Only the launcher's success shows that the library itself is sound. */
    if (way->kind == GS_WAY_LAUNCHER || !checkup->ways[0].works)
        return (struct gs_finding){0};
    if (way->kind == GS_WAY_OPENCL_LAYER)
        return (struct gs_finding){GS_HEALTH_WARNING, "this loader has no layers",
                                   "Use 'gpuspan run', or the shim.",
                                   put_first("LD_LIBRARY_PATH", GS_PLACE_SHIM_FOLDER, NULL)};
    return checkup->api->bit == GS_API_VULKAN ? find_vulkan_obstacle(checkup, way)
                                              : (struct gs_finding){0};
}

/* This is for a way that loaded `library` of another installation. */
static struct gs_finding describe_other_gpuspan(const struct gs_api_checkup *checkup,
                                                const struct gs_way *way, const char *library,
                                                bool has_traced)
{
    bool launcher_is_ok =
        way->kind != GS_WAY_LAUNCHER && checkup->ways[0].finding.health == GS_HEALTH_OK;
    return (struct gs_finding){
        .health = has_traced || launcher_is_ok ? GS_HEALTH_WARNING : GS_HEALTH_FAILED,
        .problem = gs_intern_format("it loads another gpuspan's %s%s", library,
                                    has_traced ? "" : ", which did not trace the job"),
        .remedy = launcher_is_ok ? "Remove that installation, or use 'gpuspan run'."
                                 : "Remove that installation, or use its own gpuspan command."};
}

static bool has_loaded_tracer(const struct gs_doctor_api *api, const struct gs_trial *trial)
{
    const char *name = basename(api->tracer);
    for (const char *path = NULL; (path = gs_trial_next(trial, GS_FACT_LIBRARY, path));)
        if (strncmp(basename(path), name, strlen(name)) == 0)
            return true;
    return false;
}

/* Returns the first that was loaded, or NULL. */
static const char *library_of_another_gpuspan(const struct gs_trial *trial)
{
    for (const char *path = NULL; (path = gs_trial_next(trial, GS_FACT_LIBRARY, path));) {
        const char *ours = gs_installed_path(gs_intern_format("/lib/%s", basename(path)));
        char real[GS_PATH_SIZE];
        if (gs_path_resolve(ours, real) && strcmp(real, path) != 0)
            return gs_intern_format("%s", path);
    }
    return NULL;
}

/* Where the libraries know a remedy, it is the last sentence of their message. */
static struct gs_finding from_our_message(const char *message)
{
    const char *remedy = NULL;
    for (const char *stop = message; (stop = strstr(stop, ". ")); stop++)
        remedy = stop + strlen(". ");
    if (!remedy)
        return failure(message, REPORT);
    const char *note = strstr(message, "CUPTI was not found")
                           ? " A program that brings its own, as PyTorch does, is traced anyway."
                           : "";
    return failure(gs_intern_format("%.*s", (int)(remedy - strlen(". ") - message), message),
                   gs_intern_format("%s.%s", remedy, note));
}

static bool lacks_room(enum gs_loss loss, const char *printed)
{
    return loss == GS_LOSS_WRITE_FAILED || (printed && strstr(printed, strerror(ENOSPC)));
}

static struct gs_finding judge_trace(const struct gs_trial *trial, const struct gs_job_trace *trace)
{
    const char *printed = line_with(trial, OUR_PREFIX);
    const char *problem =
        gs_intern_format("the trace has %" PRIu64 " of the job's %d kernels%s", trace->kernels,
                         GS_PROBE_LAUNCHES, trace->is_complete ? "" : ", and no end");
    if (trace->loss != GS_LOSS_NONE)
        problem = gs_intern_format("%s: %s", problem, gs_loss_explanation(trace->loss));
    if (lacks_room(trace->loss, printed))
        return failure(with_quote(problem, printed), MAKE_ROOM);
    if (trace->notice)
        return from_our_message(trace->notice);
    /* With no work in it, the launcher keeps no trace, and with it no notice. */
    if (trace->loss == GS_LOSS_NONE && trace->kernels == 0 && printed)
        return from_our_message(strstr(printed, OUR_PREFIX) + strlen(OUR_PREFIX));
    return failure(problem, REPORT);
}

static struct gs_finding judge_unloaded(const struct gs_api_checkup *checkup,
                                        const struct gs_way *way, const struct gs_trial *trial)
{
    struct gs_finding obstacle = find_obstacle(checkup, way);
    if (obstacle.health != GS_HEALTH_OK)
        return obstacle;
    const char *name = basename(checkup->api->tracer);
    return failure(with_quote(gs_intern_format("%s was not loaded", name), line_with(trial, name)),
                   REINSTALL " If an older one's manifest is still installed, remove that.");
}

struct gs_finding gs_judge_way(const struct gs_api_checkup *checkup, const struct gs_way *way,
                               const struct gs_trial *trial, const struct gs_job_trace *trace)
{
    if (trial->exit.start_error)
        return not_started(trial);
    bool has_run = gs_trial_succeeded(trial);
    bool is_loaded = has_loaded_tracer(checkup->api, trial);
    const char *error = gs_trial_last(trial, GS_FACT_ERROR);
    if (!is_loaded && (has_run || (error && strstr(error, "VK_ERROR_LAYER_NOT_PRESENT"))))
        return judge_unloaded(checkup, way, trial);

    const char *other = library_of_another_gpuspan(trial);
    if (other)
        return describe_other_gpuspan(checkup, way, other, has_run && trace->is_whole);
    /* The launcher may refuse to start, and the dynamic linker may refuse a damaged library. */
    if (!gs_trial_last(trial, GS_FACT_STEP) && !trial->exit.timed_out)
        return failure(with_quote(ending_of(trial), line_with(trial, "gpuspan")),
                       "Do what it says, if anything. " REINSTALL);
    if (!has_run)
        return judge_traced_failure(trial);
    return trace->is_whole ? (struct gs_finding){0} : judge_trace(trial, trace);
}

struct gs_finding gs_judge_frame_job(const struct gs_doctor_api *api, const struct gs_trial *trial)
{
    const char *lack = gs_trial_last(trial, GS_FACT_NO_FRAME);
    if (lack)
        return (struct gs_finding){GS_HEALTH_ABSENT, gs_intern_format("%s", lack),
                                   .remedy = "None is needed for programs that draw nothing."};
    if (gs_trial_succeeded(trial))
        return (struct gs_finding){0};
    return gs_trial_last(trial, GS_FACT_TRACING) ? judge_traced_failure(trial)
                                                 : judge_untraced_failure(api, trial);
}

struct gs_finding gs_judge_frame_trace(const struct gs_trial *trial, const char *level,
                                       enum gs_loss loss)
{
    const char *problem = gs_intern_format("the trace under --detail %s is not whole", level);
    if (loss != GS_LOSS_NONE)
        problem = gs_intern_format("%s: %s", problem, gs_loss_explanation(loss));
    return failure(problem, lacks_room(loss, trial->output) ? MAKE_ROOM : REPORT);
}
