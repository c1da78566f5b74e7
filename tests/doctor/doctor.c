#include "tests/doctor/doctor.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tests/support/files.h"

#define FOLDER "empty 100%"

struct gs_process *gs_doctor_start(struct gs_doctor_run run)
{
    const char *folder = gs_test_format("%s/%s", gs_test_scratch(), FOLDER);
    mkdir(folder, S_IRWXU);
    const char *script = gs_test_format("%s\nexec \"$@\"", run.after ? run.after : "");
    const char *const *argv =
        GS_LIST("sh", "-ec", script, "sh", run.gpuspan ? run.gpuspan : GS_GPUSPAN, "doctor",
                "--api", run.api, "--measure", run.measure ? run.measure : "0");
    const char *const *env =
        GS_LIST(gs_test_format("TMPDIR=%s", folder), gs_test_format("HOME=%s", folder),
                "XDG_CACHE_HOME", "MESA_SHADER_CACHE_DISABLE");
    return GS_START(.argv = gs_list_join(run.after ? argv : argv + 4, run.flags),
                    .env = gs_list_join(env, run.env), .directory = folder,
                    .opencl = run.opencl ? run.opencl : GS_OPENCL_PLAIN);
}

void gs_doctor_assert_left_nothing(void)
{
    assert_string_equal(GS_RUN_OK(.argv = GS_LIST("ls", "-A", FOLDER)).out, "");
}

const char *gs_doctor_text(struct gs_doctor_run run)
{
    struct gs_result result = gs_process_wait(gs_doctor_start(run));
    gs_assert_status(result, run.status);
    assert_string_equal(result.err, "");
    gs_doctor_assert_left_nothing();
    return result.out;
}

yajl_val gs_doctor_json(struct gs_doctor_run run)
{
    run.flags = gs_list_join(run.flags, GS_LIST("--format", "json"));
    yajl_val report = gs_json_parse(gs_doctor_text(run));
    assert_int_equal(gs_json_integer(report, "failed") > 0, run.status);
    return report;
}

void gs_assert_finding(yajl_val report, const char *path, const char *status, const char *problem,
                       const char *remedy)
{
    yajl_val finding = gs_json_get(report, path);
    gs_assert_contains(gs_json_string(finding, "problem"), problem);
    gs_assert_contains(gs_json_string(finding, "remedy"), remedy);
    assert_string_equal(gs_json_string(finding, "status"), status);
}

void gs_assert_healthy(yajl_val report, size_t way_count)
{
    assert_int_equal(gs_json_count(report, GS_THE_API ".ways"), way_count);
    for (size_t i = 0; i < way_count; i++) {
        yajl_val way = gs_json_item(report, GS_THE_API ".ways", i);
        if (!gs_json_bool(way, "works"))
            gs_test_fail("%s: %s", gs_json_string(way, "way"), gs_json_string(way, "problem"));
    }
    assert_int_equal(gs_json_integer(report, "failed"), 0);
    assert_int_equal(gs_json_integer(report, "warnings"), 0);
}

yajl_val gs_doctor_after_remedy(struct gs_doctor_run run, yajl_val report, const char *path)
{
    run.after = gs_json_string(gs_json_get(report, path), "command");
    run.status = 0;
    return gs_doctor_json(run);
}

const char *gs_doctor_install(const char *folder)
{
    const char *prefix = gs_test_format("%s/%s", gs_test_scratch(), folder);
    GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "--install", GS_BUILD_DIR, "--prefix", prefix),
              .env = GS_LIST("DESTDIR", "LD_LIBRARY_PATH"));
    return gs_test_format("%s/bin/gpuspan", prefix);
}

const char *gs_vulkan_drivers(const char *library, bool has_other)
{
    gs_file_write_text("driver.json",
                       gs_test_format("{\"file_format_version\": \"1.0.0\", \"ICD\": "
                                      "{\"library_path\": \"%s\", \"api_version\": \"1.3.0\"}}",
                                      library));
    return gs_test_format("VK_DRIVER_FILES=%s/driver.json%s", gs_test_scratch(),
                          has_other ? ":" GS_SIMULATED_MANIFEST : "");
}

void gs_assert_the_hung_are_gone(void)
{
    for (char *next = gs_file_read("pids", NULL); *next; next++)
        assert_true(kill((pid_t)strtol(next, &next, 10), 0) != 0 && errno == ESRCH);
}

void gs_doctor_interrupt(struct gs_doctor_run run, int hung_count)
{
    struct gs_process *doctor = gs_doctor_start(run);
    GS_RUN_OK(.argv = GS_LIST("sh", "-c",
                              gs_test_format("until [ $(wc -l <pids) = %d ]; do sleep 0.05; done",
                                             hung_count)));
    kill(-gs_process_pid(doctor), SIGINT);
    struct gs_result result = gs_process_wait(doctor);
    assert_int_equal(result.signal, SIGINT);
    assert_string_equal(result.out, "");
    gs_assert_the_hung_are_gone();
    gs_doctor_assert_left_nothing();
}
