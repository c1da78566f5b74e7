/* gpuspan.h in the languages and compilers that it is for, and compiled out. */
#include "base/array.h"
#include "tests/support/command.h"

#define PROGRAM GS_SOURCE_DIR "/tests/zones/every_call.c"
#define STRICT                                                                         \
    "-I" GS_SOURCE_DIR "/writer/include", "-Wall", "-Wextra", "-pedantic", "-Wshadow", \
        "-Wconversion", "-Werror"
#define STRICT_CXX "-xc++", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"

static void compile_with(const char *c, const char *cxx)
{
    const char *const *const commands[] = {
        GS_LIST(c, STRICT, "-std=c99"),
        GS_LIST(c, STRICT, "-std=c11"),
        GS_LIST(cxx, STRICT, STRICT_CXX, "-std=c++11"),
        GS_LIST(cxx, STRICT, STRICT_CXX, "-std=c++20"),
    };
    for (size_t i = 0; i < GS_COUNT_OF(commands); i++) {
        GS_RUN_OK(.argv = gs_list_join(commands[i], GS_LIST("-c", PROGRAM, "-o", "in.o")));
        gs_assert_contains(GS_RUN_OK(.argv = GS_LIST("nm", "in.o")).out, " U gpuspan_start\n");

        GS_RUN_OK(.argv = gs_list_join(commands[i], GS_LIST("-DGPUSPAN_COMPILE_OUT", "-O1", "-c",
                                                            PROGRAM, "-o", "out.o")));
        gs_assert_lacks(GS_RUN_OK(.argv = GS_LIST("nm", "out.o")).out, "gpuspan");
    }
    GS_RUN_OK(.argv = GS_LIST(c, STRICT, "-DGPUSPAN_COMPILE_OUT", PROGRAM, "-o", "out"));
    GS_RUN_OK(.argv = GS_LIST("./out"));
}

static void gcc_takes_it(void **state)
{
    compile_with("gcc", "g++");
}

static void clang_takes_it(void **state)
{
    if (GS_RUN(.argv = GS_LIST("sh", "-c", "command -v clang-14")).status != 0)
        gs_test_skip("clang-14");
    compile_with("clang-14", "clang++-14");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(gcc_takes_it),
        GS_TEST(clang_takes_it),
    };
    return GS_RUN_TESTS(tests);
}
