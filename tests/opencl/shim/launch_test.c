/* `gpuspan run` reaches a program however it finds its loader, and preloads only where it must. */
#include <unistd.h>

#include "tests/opencl/shim/shim.h"
#include "tests/support/random.h"

#define BY_PATH GS_LIST("LD_LIBRARY_PATH=loader")

/* The system's loader is always there too, for a wrong search to find. */
static void assert_reached_under_both_loaders(const char *program, const char *const *argv,
                                              const char *const *env)
{
    copy_file(program, "program");
    for (enum gs_opencl_way way = GS_OPENCL_PLAIN; way <= GS_OPENCL_PLAIN_NVIDIA; way++) {
        copy_file(real_loader(way), OWN_LOADER);
        struct gs_result result = GS_RUN_OK(.argv = argv, .env = env, .opencl = GS_OPENCL_PLAIN,
                                            .foreign = strcmp(argv[2], "sh") == 0);
        assert_on_loader(result, OWN_LOADER);
        assert_recorded_once();
    }
}

static void reaches_a_linked_program(void **state)
{
    assert_reached_under_both_loaders(REACH("linked"), RUN("./program"), BY_PATH);
}

static void reaches_dlopen(void **state)
{
    assert_reached_under_both_loaders(REACH("dlopen"), RUN("./program"), BY_PATH);
}

static void reaches_dlopen_of_the_link(void **state)
{
    copy_file(real_loader(GS_OPENCL_PLAIN), "first/libOpenCL.so.1");
    GS_RUN_OK(.argv =
                  GS_LIST("sh", "-c", "mkdir loader && ln -s libOpenCL.so.1 loader/libOpenCL.so"));
    assert_reached_under_both_loaders(REACH("dlopen"), RUN("./program", "libOpenCL.so"),
                                      GS_LIST("LD_LIBRARY_PATH=first:loader"));
}

static void reaches_a_runpath(void **state)
{
    assert_reached_under_both_loaders(REACH("runpath"), RUN("./program"), NULL);
}

static void reaches_an_rpath(void **state)
{
    copy_file(real_loader(GS_OPENCL_PLAIN), "later/libOpenCL.so.1");
    assert_reached_under_both_loaders(REACH("rpath"), RUN("./program"),
                                      GS_LIST("LD_LIBRARY_PATH=later"));
}

static void reaches_dlopen_through_an_rpath(void **state)
{
    assert_reached_under_both_loaders(REACH("rpath_dlopen"), RUN("./program"), NULL);
    assert_int_equal(symlink("libOpenCL.so.1", "loader/libOpenCL.so"), 0);
    assert_reached_under_both_loaders(REACH("rpath_dlopen"), RUN("./program", "libOpenCL.so"),
                                      NULL);
}

static void reaches_the_rpath_of_a_library(void **state)
{
    copy_file(GS_TEST_LIB_DIR "/libreach.so", "libreach.so");
    assert_reached_under_both_loaders(REACH("library"), RUN("./program"), NULL);
}

static void reaches_an_rpath_through_a_shell(void **state)
{
    assert_reached_under_both_loaders(REACH("rpath"), RUN("sh", "-c", "true&&./program"), NULL);
}

static void an_asan_build_starts_preloaded_or_not(void **state)
{
    assert_reached_under_both_loaders(REACH("asan"), RUN("./program"),
                                      GS_LIST("LD_PRELOAD", "ASAN_OPTIONS=detect_leaks=0"));
}

static void a_bundled_loader_under_another_name_is_kept(void **state)
{
    const char *renamed = "loader/libOpenCL-x.so";
    copy_file(REACH("runpath"), "program");
    copy_file(real_loader(GS_OPENCL_PLAIN_NVIDIA), renamed);
    patch_file("program", "libOpenCL.so.1", "libOpenCL-x.so");
    patch_file(renamed, "libOpenCL.so.1", "libOpenCL-x.so");
    assert_on_loader(GS_RUN_OK(.argv = RUN("./program"), .opencl = GS_OPENCL_PLAIN), renamed);
    assert_recorded_once();
}

static void place_rpath_program(const char *name)
{
    copy_file(REACH("rpath"), name);
    copy_file(real_loader(GS_OPENCL_PLAIN_NVIDIA), OWN_LOADER);
}

static void the_flag_reaches_what_a_script_hides(void **state)
{
    place_rpath_program("program");
    gs_file_write_text("script", "./program\n");
    struct gs_command command = {RUN("sh", "script"), .opencl = GS_OPENCL_PLAIN, .foreign = true};
    gs_assert_contains(gs_process_wait_ok(gs_process_start(&command)).err, "try --preload");
    command.argv = RUN("--preload", "sh", "script");
    assert_on_loader(gs_process_wait_ok(gs_process_start(&command)), OWN_LOADER);
    assert_recorded_once();
}

/* The words are arguments of a shell that only prints the variable. */
static bool preloads_for(const char *const *words)
{
    const char *const *argv = gs_list_join(RUN("sh", "-c", "echo \"$LD_PRELOAD\""), words);
    return strstr(
        GS_RUN_OK(.argv = argv, .env = GS_LIST("PATH=/usr/bin:/bin:"), .foreign = true).out,
        "opencl");
}

static void preloads_only_where_nothing_else_reaches(void **state)
{
    place_rpath_program("a program");
    copy_file(REACH("rpath"), "program");
    copy_file(REACH("runpath"), "runpath");
    gs_file_write_text("script", "#!/usr/bin/env program\r\n");
    gs_file_write_text("loop", "#!./loop\n");
    GS_RUN_OK(.argv = GS_LIST("sh", "-c",
                              "chmod +x script loop && mkfifo -m 755 pipe && mkdir bin && "
                              "ln -s ../program bin/link"));
    assert_true(preloads_for(GS_LIST("-n", "2", "./a program")));
    assert_true(preloads_for(GS_LIST("X=1 './a program' >log")));
    assert_true(preloads_for(GS_LIST("./script")));
    assert_true(preloads_for(GS_LIST("bin/link")));
    assert_false(preloads_for(GS_LIST("./runpath", REACH("linked"), "./loop", "./pipe", "", "'")));
    copy_file(real_loader(GS_OPENCL_PLAIN), OWN_LOADER);
    assert_false(preloads_for(GS_LIST("./program")));
}

static void damaged_programs_do_the_launcher_no_harm(void **state)
{
    size_t size;
    const char *whole = gs_file_read(REACH("rpath"), &size);
    struct gs_random random = {4};
    const char *const *words = NULL;
    for (int i = 0; i < 200; i++) {
        char *bytes = memcpy(gs_test_alloc(size), whole, size);
        for (int damage = 0; damage < 40; damage++)
            bytes[4 + gs_random_below(&random, i % 2 ? 800 : size - 4)] =
                (char)gs_random_next(&random);
        const char *name = gs_test_format("./damaged%d", i);
        gs_file_write(name, bytes, i % 3 ? size : gs_random_below(&random, size));
        words = gs_list_join(words, GS_LIST(name));
    }
    GS_RUN_OK(.argv = gs_list_join(GS_LIST("chmod", "+x"), words));
    assert_false(preloads_for(words));
}

static const char *variables_after(const char *flags)
{
    const char *script = "for twice in 1 2; do eval \"$(\"$0\" env $1)\"; done;"
                         "echo \"$OPENCL_LAYERS|$LD_LIBRARY_PATH|$LD_PRELOAD\"";
    return GS_RUN_OK(.argv = GS_LIST("sh", "-c", script, GS_GPUSPAN, flags),
                     .env = GS_LIST("OPENCL_LAYERS=mine.so:/old/libgpuspan_opencl.so",
                                    "LD_LIBRARY_PATH=/mine:", "LD_PRELOAD"))
        .out;
}

static void env_keeps_what_the_user_had_and_adds_ours_once(void **state)
{
    const char *usual = GS_OPENCL_LAYER_FILE ":mine.so|" GS_OPENCL_SHIM_DIR ":/mine:|";
    assert_string_equal(variables_after(""), gs_test_format("%s\n", usual));
    assert_string_equal(
        variables_after("--preload"),
        gs_test_format("%s%s\n", usual, strchr(SHIM, ' ') ? "libgpuspan_opencl_shim.so" : SHIM));
    assert_string_equal(variables_after("--preload --api vulkan"),
                        "mine.so:/old/libgpuspan_opencl.so|/mine:|\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(reaches_a_linked_program),
        GS_TEST(reaches_dlopen),
        GS_TEST(reaches_dlopen_of_the_link),
        GS_TEST(reaches_a_runpath),
        GS_TEST_BOTH_STACKS(reaches_an_rpath),
        GS_TEST(reaches_dlopen_through_an_rpath),
        GS_TEST(reaches_the_rpath_of_a_library),
        GS_TEST(reaches_an_rpath_through_a_shell),
        GS_TEST(an_asan_build_starts_preloaded_or_not),
        GS_TEST(a_bundled_loader_under_another_name_is_kept),
        GS_TEST(the_flag_reaches_what_a_script_hides),
        GS_TEST(preloads_only_where_nothing_else_reaches),
        GS_TEST(damaged_programs_do_the_launcher_no_harm),
        GS_TEST(env_keeps_what_the_user_had_and_adds_ours_once),
    };
    return GS_RUN_TESTS(tests);
}
