/* The shim on its own, without the launcher. */
#include "tests/opencl/shim/shim.h"

#define SHIM_COPY "copy/gpuspan/opencl/libOpenCL.so.1"

static struct gs_result run_with(const char *program, const char *const *env)
{
    const char *output = gs_test_format("GPUSPAN_OUTPUT=%s/" TRACE, gs_test_scratch());
    return GS_RUN_OK(.argv = GS_LIST(program), .env = gs_list_join(GS_LIST(output), env),
                     .opencl = GS_OPENCL_PLAIN);
}

static const char *versioned_symbols(const char *library)
{
    return GS_RUN_OK(.argv = GS_LIST("sh", "-c",
                                     "nm -D --defined-only \"$0\" | cut -d' ' -f3 | sort", library))
        .out;
}

static void has_each_symbol_and_version_of_the_older_loaders(void **state)
{
    const char *symbols = gs_test_format("\n%s", versioned_symbols(SHIM));
    for (enum gs_opencl_way way = GS_OPENCL_PLAIN; way <= GS_OPENCL_PLAIN_NVIDIA; way++) {
        char *theirs = gs_test_format("%s", versioned_symbols(real_loader(way)));
        gs_assert_contains(theirs, "clCloneKernel@@OPENCL_2.1\n");
        for (char *symbol; (symbol = strsep(&theirs, "\n")) && *symbol;)
            gs_assert_contains(symbols, gs_test_format("\n%s\n", symbol));
    }
}

static const char *newest_loader(void)
{
    if (!*NEWEST_LOADER)
        gs_test_skip("a loader for OpenCL 3.1 (GPUSPAN_NEWEST_OPENCL_LOADER)");
    return NEWEST_LOADER;
}

static void has_the_symbols_and_versions_of_the_newest_loader(void **state)
{
    assert_string_equal(versioned_symbols(SHIM), versioned_symbols(newest_loader()));
}

static void a_program_for_opencl_3_1_runs_and_is_recorded(void **state)
{
    copy_file(newest_loader(), OWN_LOADER);
    const char *driver = "OCL_ICD_VENDORS=" GS_TEST_LIB_DIR "/libcl_simulated_driver.so";
    struct gs_result untraced =
        run_with(REACH("opencl_3_1"), GS_LIST(driver, "LD_LIBRARY_PATH=loader"));
    gs_assert_contains(untraced.out, "status 0, local size 21\n");
    for (int with_layer = 0; with_layer < 2; with_layer++) {
        struct gs_result traced =
            run_with(REACH("opencl_3_1"),
                     GS_LIST(driver, "LD_LIBRARY_PATH=" GS_OPENCL_SHIM_DIR ":loader",
                             with_layer ? "OPENCL_LAYERS=" GS_OPENCL_LAYER_FILE : NULL));
        assert_string_equal(traced.out, untraced.out);
        assert_string_equal(traced.err, untraced.err);
        assert_recorded_once();
    }
}

static void records_once_with_or_without_the_layer(void **state)
{
    struct gs_result untraced = run_with(REACH("linked"), NULL);
    assert_false(gs_file_exists(TRACE));
    const char *shim = gs_test_format("LD_LIBRARY_PATH=" GS_OPENCL_SHIM_DIR ":%s",
                                      gs_opencl_loader_folder(GS_OPENCL_PLAIN));
    for (int with_layer = 0; with_layer < 2; with_layer++) {
        struct gs_result traced =
            run_with(REACH("linked"),
                     GS_LIST(shim, with_layer ? "OPENCL_LAYERS=" GS_OPENCL_LAYER_FILE : NULL));
        assert_string_equal(traced.out, untraced.out);
        assert_string_equal(traced.err, untraced.err);
        assert_recorded_once();
    }
}

static void never_takes_another_shim_for_the_loader(void **state)
{
    copy_file(SHIM, SHIM_COPY);
    copy_file(real_loader(GS_OPENCL_PLAIN_NVIDIA), OWN_LOADER);
    gs_file_write_text("libOpenCL.so.1", "no library");
    struct gs_result result =
        run_with(REACH("linked"),
                 GS_LIST("LD_LIBRARY_PATH=" GS_OPENCL_SHIM_DIR ":copy/gpuspan/opencl:.:loader"));
    assert_on_loader(result, OWN_LOADER);
    assert_recorded_once();
}

static void passes_calls_on_when_disabled(void **state)
{
    struct gs_result result = run_with(
        REACH("linked"), GS_LIST("LD_LIBRARY_PATH=" GS_OPENCL_SHIM_DIR, "GPUSPAN_DISABLE=1"));
    gs_assert_contains(result.out, "PoCL");
    assert_string_equal(result.err, "");
    assert_false(gs_file_exists(TRACE));
}

static struct gs_result run_with_copy(const char *program)
{
    return run_with(program, GS_LIST("LD_LIBRARY_PATH=copy/gpuspan/opencl"));
}

static void says_so_once_if_the_hooks_are_missing(void **state)
{
    copy_file(SHIM, SHIM_COPY);
    struct gs_result result = run_with_copy(REACH("linked"));
    gs_assert_contains(result.out, "PoCL");
    assert_int_equal(gs_count_occurrences(result.err, "OpenCL is not traced"), 1);
}

/* As where CUDA has put its folder in ld.so.conf. A copy of the shim reads the test's cache, which
 * ldconfig makes for a root folder of its own. */
static void the_cache_comes_after_a_runpath_and_before_the_default_folders(void **state)
{
    const char *cached = "cuda/libOpenCL.so.1";
    copy_file(real_loader(GS_OPENCL_PLAIN_NVIDIA), cached);
    copy_file(cached, gs_test_format("root%s/%s", gs_test_scratch(), cached));
    gs_file_write_text("root/conf", gs_test_format("%s/cuda\n", gs_test_scratch()));
    GS_RUN_OK(.argv = GS_LIST("/sbin/ldconfig", "-r", "root", "-f", "/conf", "-C", "/cache"));
    copy_file(SHIM, SHIM_COPY);
    patch_file(SHIM_COPY, "/etc/ld.so.cache", "/proc/self/fd//9");
    copy_file(REACH("runpath"), "program");
    gs_file_write_text("script", "#!/bin/sh\nexec ./program 9<root/cache\n");
    GS_RUN_OK(.argv = GS_LIST("chmod", "+x", "script"));

    assert_on_loader(run_with_copy("./script"), cached);
    copy_file(cached, OWN_LOADER);
    assert_on_loader(run_with_copy("./script"), OWN_LOADER);
}

/* The system's loader can't be taken away, so the program and the shim get another name for it. */
static void without_a_loader_there_is_no_platform(void **state)
{
    const char *shim = "copy/gpuspan/opencl/libOpenXL.so.1";
    copy_file(SHIM, shim);
    copy_file(REACH("dlopen"), "program");
    patch_file(shim, "libOpenCL.so", "libOpenXL.so");
    patch_file("program", "libOpenCL.so", "libOpenXL.so");
    struct gs_result result = run_with_copy("./program");
    assert_string_equal(result.out,
                        "status -1001, 0 platforms, errno kept\ncontext refused with -59\n");
    assert_string_equal(result.err, "");
}

static void a_loader_may_call_opencl_as_it_starts(void **state)
{
    copy_file(GS_TEST_LIB_DIR "/libreentrant_loader.so", OWN_LOADER);
    struct gs_result result =
        run_with(REACH("linked"), GS_LIST("LD_LIBRARY_PATH=" GS_OPENCL_SHIM_DIR ":loader"));
    assert_string_equal(result.out,
                        "status -1001, 42 platforms, errno kept\ncontext refused with -59\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(has_each_symbol_and_version_of_the_older_loaders),
        GS_TEST(has_the_symbols_and_versions_of_the_newest_loader),
        GS_TEST(a_program_for_opencl_3_1_runs_and_is_recorded),
        GS_TEST_BOTH_STACKS(records_once_with_or_without_the_layer),
        GS_TEST(never_takes_another_shim_for_the_loader),
        GS_TEST(passes_calls_on_when_disabled),
        GS_TEST(says_so_once_if_the_hooks_are_missing),
        GS_TEST(the_cache_comes_after_a_runpath_and_before_the_default_folders),
        GS_TEST(without_a_loader_there_is_no_platform),
        GS_TEST(a_loader_may_call_opencl_as_it_starts),
    };
    return GS_RUN_TESTS(tests);
}
