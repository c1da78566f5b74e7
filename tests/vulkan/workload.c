#include "tests/vulkan/workload.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"

const char *const *gs_layer_installed(const char *const *more)
{
    const char *validation_share = gs_test_format("%s/../..", gs_validation_manifest_folder());
    return gs_list_join(
        GS_LIST(gs_test_format("XDG_DATA_DIRS=" GS_SHARE_DIR ":%s", validation_share),
                "VK_ADD_LAYER_PATH=" GS_BUILD_DIR "/tests/extras", "GPUSPAN_OUTPUT=" GS_TRACE_FILE),
        more);
}

const char *const *gs_layer_enabled(const char *const *more)
{
    return gs_layer_installed(gs_list_join(GS_LIST("GPUSPAN=1"), more));
}

const struct gs_scenario *gs_workload_scenario(const char *name)
{
    const struct gs_scenario *scenario = gs_scenario_find(name);
    if (!scenario)
        gs_test_skip(gs_test_format("Vulkan headers new enough for the scenario %s", name));
    return scenario;
}

bool gs_layer_can_follow(const struct gs_scenario *scenario)
{
    return scenario->header_version <= VK_HEADER_VERSION;
}

struct gs_traced_run gs_workload_trace(const char *name, const char *const *variables)
{
    bool validate = !gs_workload_scenario(name)->unvalidated;
    remove(GS_TRACE_FILE);
    struct gs_result result = GS_RUN_OK(.argv = GS_LIST(GS_WORKLOAD, name),
                                        .env = gs_layer_enabled(variables), .validate = validate);
    if (validate)
        gs_assert_valid(result);
    return (struct gs_traced_run){result, gs_trace_read(GS_TRACE_FILE)};
}

struct gs_counts gs_workload_counts(const struct gs_scenario *scenario)
{
    struct gs_counts counts = scenario->counts;
    if (scenario->target) {
        counts.copies += 2;
        counts.submits += 2;
    }
    return counts;
}

static const char *describe_counts(struct gs_counts counts)
{
    return gs_test_format("%u draws, %u dispatches, %u copies, %u passes, %u submits", counts.draws,
                          counts.dispatches, counts.copies, counts.passes, counts.submits);
}

void gs_assert_counts(struct gs_trace trace, struct gs_counts expected)
{
    struct gs_counts traced = {
        GS_TRACE_COUNT(trace, GPU_DRAW),   GS_TRACE_COUNT(trace, GPU_DISPATCH),
        GS_TRACE_COUNT(trace, GPU_COPY),   GS_TRACE_COUNT(trace, GPU_PASS),
        GS_TRACE_COUNT(trace, GPU_SUBMIT),
    };
    assert_string_equal(describe_counts(traced), describe_counts(expected));
}

const char *gs_workload_shader_file(uint64_t hash)
{
    for (const char *const *path = gs_file_glob(GS_SHADER_DIR "/*.spv"); *path; path++) {
        size_t size;
        const char *code = gs_file_read(*path, &size);
        const char *name = strrchr(*path, '/') + 1;
        if (gs_hash(code, size) == hash)
            return gs_test_format("%.*s", (int)(strlen(name) - strlen(".spv")), name);
    }
    return "?";
}
