/* The installed tree works after it is moved, and its libraries make good guests. */
#include <stdio.h>
#include <unistd.h>

#include "tests/install/interfaces.h"
#include "tests/opencl/shim/reach.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/report.h"

#define MOVED "moved tree"
#define VKCUBE "vkcube", "--c", "10"

static void install_and_move(void)
{
    GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "--install", GS_BUILD_DIR, "--prefix",
                              gs_test_format("%s/first", gs_test_scratch())),
              .env = GS_LIST("DESTDIR", "LD_LIBRARY_PATH"));
    assert_int_equal(rename("first", MOVED), 0);
}

/* Runs it, and checks from the dynamic linker's log whose libraries traced it. */
static yajl_val trace_with_moved_tree(struct gs_command command)
{
    command.env = gs_list_join(command.env, GS_LIST("LD_DEBUG=files", "LD_DEBUG_OUTPUT=ld"));
    gs_process_wait_ok(gs_process_start(&command));
    const char *loaded = "";
    for (const char *const *log = gs_file_glob("ld.*"); *log; log++)
        loaded = gs_test_format("%s%s", loaded, gs_file_read(*log, NULL));
    gs_assert_contains(loaded, gs_test_format("calling init: %s/" MOVED, gs_test_scratch()));
    gs_assert_lacks(loaded, GS_LIB_DIR);
    gs_assert_lacks(loaded, GS_SHARE_DIR);

    struct gs_result result = GS_RUN_OK(.argv = GS_LIST(MOVED "/bin/gpuspan", "report", "--format",
                                                        "json", "gpuspan.pftrace"));
    yajl_val report = gs_json_parse(result.out);
    gs_assert_report_whole(report);
    return report;
}

static void assert_traced_by_moved_tree(const char *const *argv, const char *const *env)
{
    struct gs_command vkcube = {.argv = argv, .env = env, .display = true, .foreign = true};
    assert_int_equal(gs_report_calls(trace_with_moved_tree(vkcube), "draw"), 10);
}

static void assert_opencl_traced_by_moved_tree(const char *const *argv, enum gs_opencl_way way)
{
    install_and_move();
    yajl_val report = trace_with_moved_tree((struct gs_command){.argv = argv, .opencl = way});
    assert_int_equal(gs_report_calls(report, "copy"), REACH_FILL_COUNT);
}

static void moved_launcher_traces_opencl(void **state)
{
    assert_opencl_traced_by_moved_tree(GS_LIST(MOVED "/bin/gpuspan", "run", REACH("linked")),
                                       GS_OPENCL_PLAIN);
}

static void moved_launcher_preloads_its_shim(void **state)
{
    GS_RUN_OK(.argv = GS_LIST("cp", REACH("rpath"), "program"));
    assert_int_equal(symlink(gs_opencl_loader_folder(GS_OPENCL_PLAIN_NVIDIA), "loader"), 0);
    assert_opencl_traced_by_moved_tree(GS_LIST(MOVED "/bin/gpuspan", "run", "./program"),
                                       GS_OPENCL_PLAIN);
}

static void moved_launcher_traces_vkcube(void **state)
{
    install_and_move();
    assert_traced_by_moved_tree(GS_LIST(MOVED "/bin/gpuspan", "run", "--", VKCUBE), NULL);
}

static void launcher_works_through_a_link(void **state)
{
    install_and_move();
    GS_RUN_OK(.argv = GS_LIST("ln", "-s", MOVED "/bin/gpuspan", "link"));
    assert_traced_by_moved_tree(GS_LIST("./link", "run", "--", VKCUBE), NULL);
}

/* As in /usr/local, whose share folder the loader searches anyway. */
static void moved_layer_works_without_the_launcher(void **state)
{
    install_and_move();
    const char *data = gs_test_format("XDG_DATA_DIRS=%s/" MOVED "/share", gs_test_scratch());
    assert_traced_by_moved_tree(GS_LIST(VKCUBE),
                                GS_LIST(data, "GPUSPAN=1", "GPUSPAN_OUTPUT=gpuspan.pftrace"));
}

/* Two writers in one process would each write a file. */
static void layer_shares_the_writer_that_the_program_brings(void **state)
{
    install_and_move();
    GS_RUN_OK(.argv = GS_LIST("cp", MOVED "/lib/libgpuspan.so.0", "."));
    struct gs_result result =
        GS_RUN_OK(.argv =
                      GS_LIST(MOVED "/bin/gpuspan", "run", "--", "sh", "-c",
                              "LD_DEBUG=files LD_PRELOAD=$LD_PRELOAD:./libgpuspan.so.0 exec \"$@\"",
                              "sh", VKCUBE),
                  .display = true, .foreign = true);
    gs_assert_contains(result.err, "calling init: ./libgpuspan.so.0");
    gs_assert_lacks(result.err, "/lib/libgpuspan.so.0");
    assert_int_equal(gs_report_calls(GS_REPORT("gpuspan.pftrace"), "draw"), 10);
}

static const char *shell_output(const char *script, const char *argument)
{
    return GS_RUN_OK(.argv = GS_LIST("sh", "-c", script, argument), .env = GS_LIST("LC_ALL=C")).out;
}

#define EXAMPLES GS_SOURCE_DIR "/examples"

static void assert_example_records(const char *program)
{
    struct gs_result result = GS_RUN_OK(.argv = GS_LIST(program, "own.pftrace"), .foreign = true);
    gs_assert_contains(result.out, "  0.150 ms");
    GS_RUN_OK(.argv = GS_LIST(MOVED "/bin/gpuspan", "run", "-o", "launched.pftrace", program),
              .foreign = true);
    for (const char *const *path = GS_LIST("own.pftrace", "launched.pftrace"); *path; path++) {
        result = GS_RUN_OK(.argv = GS_LIST(MOVED "/bin/gpuspan", "report", "--tree", *path));
        gs_assert_contains(result.out, "Frames    60,");
        gs_assert_contains(result.out, "collide");
    }
}

static void example_builds_with_the_cmake_package(void **state)
{
    install_and_move();
    GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "-S", EXAMPLES, "-B", "build", "-G", GS_CMAKE_GENERATOR,
                              gs_test_format("-DCMAKE_PREFIX_PATH=%s/" MOVED, gs_test_scratch())));
    GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "--build", "build"));
    assert_example_records("build/zones");
}

static void example_builds_as_cxx_with_pkg_config(void **state)
{
    install_and_move();
    /* pkg-config escapes the space in the path, for a shell to read. */
    shell_output("export PKG_CONFIG_PATH=\"$PWD/" MOVED "/lib/pkgconfig\";"
                 "eval c++ -x c++ '\"$0\"' -o zones $(pkg-config --cflags --libs gpuspan)",
                 EXAMPLES "/zones.c");
    assert_example_records("./zones");
}

static void tree_holds_the_product_and_no_tests(void **state)
{
    install_and_move();
    const char *files = shell_output("cd \"$0\" && find . ! -type d | sort", MOVED);
    gs_assert_contains(files, "./bin/gpuspan\n");
    gs_assert_contains(files, "./share/vulkan/explicit_layer.d/VkLayer_gpuspan.json\n");
    gs_assert_contains(files, "./share/vulkan/implicit_layer.d/VkLayer_gpuspan.json\n");
    assert_int_equal(gs_count_occurrences(files, "./bin/"), 1);
    /* The shim must not stand in for the loader where nobody asked for it. */
    assert_string_equal(
        shell_output("cd \"$0\" && find lib -name '*.so*' ! -name '*gpuspan*' | sort", MOVED),
        "lib/gpuspan/opencl/libOpenCL.so\nlib/gpuspan/opencl/libOpenCL.so.1\n");
}

static void binaries_link_and_export_what_is_pinned(void **state)
{
    install_and_move();
    gs_assert_interfaces_pinned(MOVED);
}

/* Without the toolkit no other CUDA test is built, so this skip stands for them all. */
static void tree_holds_the_cuda_library(void **state)
{
    if (!GS_HAS_CUDA)
        gs_test_skip("the CUDA Toolkit");
    install_and_move();
    assert_true(gs_file_exists(MOVED "/lib/libgpuspan_cuda.so.0"));
}

static void configure_without_the_toolkit_leaves_cuda_out(void **state)
{
    struct gs_result result =
        GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "-S", GS_SOURCE_DIR, "-B", "build", "-G",
                                  GS_CMAKE_GENERATOR, "-DGPUSPAN_BUILD_TESTS=OFF",
                                  "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"));
    gs_assert_contains(result.err, "CUDA was left out");
    assert_false(gs_file_exists("build/lib/pkgconfig/gpuspan-cuda.pc"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(moved_launcher_traces_vkcube),
        GS_TEST(launcher_works_through_a_link),
        GS_TEST_BOTH_STACKS(moved_layer_works_without_the_launcher),
        GS_TEST(layer_shares_the_writer_that_the_program_brings),
        GS_TEST(moved_launcher_traces_opencl),
        GS_TEST(moved_launcher_preloads_its_shim),
        GS_TEST(example_builds_with_the_cmake_package),
        GS_TEST(example_builds_as_cxx_with_pkg_config),
        GS_TEST(tree_holds_the_product_and_no_tests),
        GS_TEST(binaries_link_and_export_what_is_pinned),
        GS_TEST(tree_holds_the_cuda_library),
        GS_TEST(configure_without_the_toolkit_leaves_cuda_out),
    };
    return GS_RUN_TESTS(tests);
}
