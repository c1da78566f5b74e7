/* A project fetches gpuspan from a git URL and builds it as a part of itself. */
#include "tests/packages/user.h"
#include "tests/support/command.h"
#include "tests/support/files.h"

#define REPOSITORY "my mirror.git"

static void git(const char *const *arguments)
{
    GS_RUN_OK(.argv = gs_list_join(GS_LIST("git", "--git-dir", REPOSITORY, "--work-tree",
                                           GS_SOURCE_DIR, "-c", "user.name=test", "-c",
                                           "user.email=test@example.invalid"),
                                   arguments),
              .env = GS_LIST("GIT_CONFIG_GLOBAL=/dev/null", "GIT_INDEX_FILE"));
}

/* Of the sources as they are now, committed or not. */
static const char *publish(void)
{
    git(GS_LIST("init", "--initial-branch", "main"));
    git(GS_LIST("add", "--all"));
    git(GS_LIST("commit", "--message", "gpuspan"));
    return gs_test_format("file://%s/" REPOSITORY, gs_test_scratch());
}

static void consumer_links_and_main_job_runs(void **state)
{
    /* CUDA only adds time: the tests of its linking use the same target. */
    const char *gpuspan =
        gs_assert_consumer_works(NULL, GS_LIST(gs_test_format("-DURL=%s", publish()),
                                               "-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON"));
    assert_string_equal(
        gpuspan, gs_test_format("%s/my build/_deps/gpuspan-build/bin/gpuspan", gs_test_scratch()));
    gs_assert_main_job_runs(&(struct gs_user){.gpuspan = gpuspan});

    /* The project's own settings stay its own. */
    gs_assert_contains(gs_file_read("my build/CMakeCache.txt", NULL), "CMAKE_BUILD_TYPE:STRING=\n");
    assert_false(gs_file_exists("my build/CPackConfig.cmake"));
    assert_false(gs_file_exists("my build/_deps/gpuspan-build/tests"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {GS_TEST(consumer_links_and_main_job_runs)};
    return GS_RUN_TESTS(tests);
}
