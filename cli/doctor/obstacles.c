#include "cli/doctor/obstacles.h"

#include <string.h>

#include "cli/common/installation.h"
#include "cli/common/terminal.h"
#include "cli/launch/environment.h"

/* The first Vulkan loader that reads VK_IMPLICIT_LAYER_PATH. */
#define IMPLICIT_PATH_SINCE "1.3.296"

static const char *value_or(const char *variable, const char *fallback)
{
    const char *value = getenv(variable);
    return value && *value ? value : fallback;
}

static bool lists_place(const char *list, const char *place)
{
    char ours[GS_PATH_SIZE];
    char entry[GS_PATH_SIZE];
    if (!realpath(gs_checkup_path(place), ours))
        return false;
    for (size_t length; *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ":");
        if (realpath(gs_intern_format("%.*s", (int)length, list), entry) &&
            strcmp(entry, ours) == 0)
            return true;
    }
    return false;
}

/* The command that puts an installed folder first in a list. */
static const char *put_first(const char *variable, const char *place, const char *default_list)
{
    char *folder = gs_shell_quote(gs_checkup_path(place));
    const char *rest = getenv(variable) && *getenv(variable) ? gs_intern_format("\"$%s\"", variable)
                                                             : default_list;
    const char *command = folder ? gs_intern_format("export %s=%s%s%s", variable, folder,
                                                    rest ? ":" : "", rest ? rest : "")
                                 : NULL;
    free(folder);
    return command;
}

/* The variable that replaces the loader's search for this way's manifest, if it is set. */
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

    const char *home = gs_intern_format("%s/.local/share", value_or("HOME", ""));
    if (!override && !lists_place(value_or("XDG_DATA_HOME", home), "/share") &&
        !lists_place(value_or("XDG_DATA_DIRS", GS_DEFAULT_DATA_DIRS), "/share"))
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

struct gs_finding gs_find_obstacle(const struct gs_api_checkup *checkup, const struct gs_way *way)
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

struct gs_finding gs_describe_other_gpuspan(const struct gs_api_checkup *checkup,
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
