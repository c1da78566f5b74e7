/* The tarball works wherever it is unpacked. */
#include <vulkan/vulkan_core.h>

#include "tests/install/interfaces.h"
#include "tests/packages/user.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define FOLDER "my tools"

static void main_job_runs(void **state)
{
    const char *tree = gs_unpack_tarball(FOLDER);
    gs_assert_main_job_runs(&(struct gs_user){.gpuspan = gs_test_format("%s/bin/gpuspan", tree)});
}

static void consumer_links(void **state)
{
    const char *tree = gs_unpack_tarball(FOLDER);
    const char *gpuspan =
        gs_assert_consumer_works(NULL, GS_LIST(gs_test_format("-DCMAKE_PREFIX_PATH=%s", tree)));
    assert_string_equal(gpuspan, gs_test_format("%s/bin/gpuspan", tree));
}

static void binaries_link_and_export_what_is_pinned(void **state)
{
    gs_assert_interfaces_pinned(gs_unpack_tarball(FOLDER));
}

static void holds_the_manual(void **state)
{
    const char *tree = gs_unpack_tarball(FOLDER);
    for (const char *const *file = GS_LIST(
             "man/man1/gpuspan.1", "bash-completion/completions/gpuspan", "doc/gpuspan/README.md",
             "doc/gpuspan/CHANGELOG.md", "doc/gpuspan/docs/options.md", "doc/gpuspan/copyright");
         *file; file++)
        gs_assert_contains(gs_file_read(gs_test_format("%s/share/%s", tree, *file), NULL),
                           "gpuspan");
}

static void nothing_names_where_it_was_built(void **state)
{
    struct gs_result found =
        GS_RUN(.argv = GS_LIST("grep", "-rlF", "--exclude-dir=doc", "-e", GS_SOURCE_DIR "/", "-e",
                               GS_BUILD_DIR "/", gs_unpack_tarball(FOLDER)));
    assert_string_equal(found.out, "");
    gs_assert_status(found, 1);
}

/* A layer has no hook for a command that its headers lack, as Debian 12's lack this one. */
static void layers_were_built_with_vulkan_1_4(void **state)
{
    assert_true(VK_HEADER_VERSION_COMPLETE >= VK_MAKE_API_VERSION(0, 1, 4, 0));
    const char *tree = gs_unpack_tarball(FOLDER);
    struct gs_result counts =
        GS_RUN_OK(.argv = GS_LIST("find", tree, "-name", "libVkLayer_gpuspan.so", "-exec", "grep",
                                  "-c", "CreateShadersEXT", "{}", ";"));
    assert_true(*counts.out);
    gs_assert_lacks(counts.out, "0\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST_BOTH_STACKS(main_job_runs),
        GS_TEST(consumer_links),
        GS_TEST(binaries_link_and_export_what_is_pinned),
        GS_TEST(holds_the_manual),
        GS_TEST(nothing_names_where_it_was_built),
        GS_TEST(layers_were_built_with_vulkan_1_4),
    };
    return GS_RUN_TESTS(tests);
}
