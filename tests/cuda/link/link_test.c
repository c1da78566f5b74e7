/* Programs link to a moved installation as users link them. */
#include <stdio.h>
#include <string.h>

#include "tests/cuda/simulated/truth.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/report.h"

#define FLAGS " $(pkg-config --cflags --libs gpuspan-cuda) "
#define CC                                                          \
    "cc -Wl,--as-needed -L" GS_CUDA_LIB_DIR " -L" GS_CUDA_STUBS_DIR \
    " -isystem " GS_CUDA_INCLUDE_DIR " "
#define STATIC_RUNTIME " -lcudart_static -lstdc++ "
#define SHARED_RUNTIME " -lcudart -lstdc++ -Wl,-rpath," GS_CUDA_LIB_DIR " "
#define SIMULATION                                                                 \
    " -L" GS_SIM_DIR " -Wl,--no-as-needed " GS_SIM_DIR "/libcudart.so " GS_SIM_DIR \
    "/libcuda.so -lstdc++ "

static void install_and_move(void)
{
    GS_RUN_OK(.argv = GS_LIST(GS_CMAKE, "--install", GS_BUILD_DIR, "--prefix",
                              gs_test_format("%s/first", gs_test_scratch())),
              .env = GS_LIST("DESTDIR"));
    assert_int_equal(rename("first", "moved"), 0);
}

static const char *shell(const char *script)
{
    const char *search =
        gs_test_format("PKG_CONFIG_PATH=%s/moved/lib/pkgconfig", gs_test_scratch());
    return GS_RUN_OK(.argv = GS_LIST("sh", "-ec", script), .env = GS_LIST(search, "LC_ALL=C")).out;
}

static struct gs_result run_without_a_device(const char *program, const char *setting)
{
    return GS_RUN(.argv = GS_LIST(program), .foreign = true,
                  .env = GS_LIST(setting, "CUDA_VISIBLE_DEVICES=", "LD_LIBRARY_PATH"));
}

static void assert_fails_as_without_us(const char *program)
{
    if (!gs_file_exists("plain"))
        shell(CC GS_PROGRAM STATIC_RUNTIME "-o plain");
    struct gs_result plain = run_without_a_device("./plain", "GPUSPAN");
    assert_true(plain.status > 0);

    const char *code = shell(gs_test_format("objdump -d --disassemble=main %s", program));
    gs_assert_contains(code, "<__wrap_cudaDeviceSynchronize>");
    for (const char *const *setting = GS_LIST("GPUSPAN", "GPUSPAN=1"); *setting; setting++) {
        struct gs_result linked = run_without_a_device(program, *setting);
        assert_string_equal(linked.out, plain.out);
        assert_string_equal(linked.err, plain.err);
        assert_int_equal(linked.status, plain.status);
    }
}

static void nvcc_takes_the_flags(void **state)
{
    install_and_move();
    shell(GS_NVCC " -arch=sm_90 " GS_PROGRAM FLAGS "-o static");
    assert_fails_as_without_us("./static");
    shell(GS_NVCC " -arch=sm_90 --no-device-link" FLAGS GS_PROGRAM
                  " -cudart shared -Xlinker -rpath=" GS_CUDA_LIB_DIR " -o shared");
    assert_fails_as_without_us("./shared");
}

static void cc_takes_the_flags(void **state)
{
    install_and_move();
    shell(CC GS_PROGRAM FLAGS STATIC_RUNTIME "-o static");
    assert_fails_as_without_us("./static");
    shell(CC GS_PROGRAM FLAGS SHARED_RUNTIME "-o shared");
    assert_fails_as_without_us("./shared");
}

static void cmake_finds_the_package(void **state)
{
    install_and_move();
    shell(GS_CMAKE " -S " GS_SOURCE_DIR "/tests/cuda/link/user -B user -G '" GS_CMAKE_GENERATOR
                   "' -DCMAKE_PREFIX_PATH=$PWD/moved -DCUDAToolkit_ROOT=" GS_CUDA_ROOT
                   " -DPROGRAM_OBJECT=" GS_PROGRAM);
    shell(GS_CMAKE " --build user");
    assert_fails_as_without_us("user/cudart");
    assert_fails_as_without_us("user/cudart_static");
}

static void assert_counts_on_the_simulation(const char *program)
{
    remove("trace.pftrace");
    GS_RUN_OK(.argv = GS_LIST(program), .foreign = true,
              .env = GS_LIST("GPUSPAN=1", "GPUSPAN_OUTPUT=trace.pftrace", GS_SIM_LIBRARY_PATH));
    yajl_val report = GS_REPORT("trace.pftrace");
    gs_assert_report_whole(report);
    assert_int_equal(gs_report_calls(report, "dispatch"), 4);
    assert_int_equal(gs_report_calls(report, "copy"), 2);
    assert_int_equal(
        gs_json_integer(gs_report_row(report, "name", "chevrons(unsigned long long)"), "calls"), 3);
}

static void installed_flags_give_exact_counts(void **state)
{
    install_and_move();
    shell("cc " GS_PROGRAM FLAGS SIMULATION "-o legacy");
    assert_counts_on_the_simulation("./legacy");
    shell("cc " GS_PER_THREAD_PROGRAM FLAGS SIMULATION "-o per_thread");
    assert_counts_on_the_simulation("./per_thread");
}

static void build_tree_links_a_shared_library(void **state)
{
    shell("export PKG_CONFIG_PATH=" GS_LIB_DIR "/pkgconfig\n"
          "cc -shared -Wl,-z,defs " GS_PROGRAM FLAGS SIMULATION "-o libprogram.so\n"
          "cc $PWD/libprogram.so" SIMULATION "-o program");
    assert_counts_on_the_simulation("./program");
}

static const char *cuda_libraries_needed_by(const char *program)
{
    return shell(gs_test_format("objdump -p %s | awk '/NEEDED +libcuda/ {print $2}' | cut -d. -f1",
                                program));
}

static void one_wrapped_call_brings_in_the_runtime_alone(void **state)
{
    install_and_move();
    gs_file_write_text(
        "main.c",
        "#include <cuda_runtime_api.h>\nint main(void) { return cudaDeviceSynchronize(); }\n");
    shell(CC "main.c" STATIC_RUNTIME "-o plain\n" CC "-O2 -flto main.c" FLAGS STATIC_RUNTIME
             "-lcuda -o static\n" CC "main.c" FLAGS SHARED_RUNTIME "-lcuda -o shared");
    assert_string_equal(cuda_libraries_needed_by("static"), "");
    assert_string_equal(cuda_libraries_needed_by("shared"), "libcudart\n");
    assert_fails_as_without_us("./static");
    assert_fails_as_without_us("./shared");
}

/* The toolkit's stub plays the driver: each of its functions returns 34. */
static void driver_programs_and_libraries_need_no_runtime(void **state)
{
    install_and_move();
    gs_file_write_text("main.c",
                       "#include <cuda.h>\nint main(void) { return cuCtxSynchronize(); }\n");
    shell("ln -s " GS_CUDA_STUBS_DIR "/libcuda.so libcuda.so.1\n" CC "main.c" FLAGS
          "-lcuda -o direct\n" CC "-shared -fPIC main.c -lcuda -o libunwrapped.so\n" CC
          "-L. -Wl,-rpath-link,. -lunwrapped" FLAGS "-o indirect");
    for (const char *const *program = GS_LIST("./direct", "./indirect"); *program; program++)
        gs_assert_status(
            GS_RUN(.argv = GS_LIST(*program), .env = GS_LIST("LD_LIBRARY_PATH=."), .foreign = true),
            34);
}

static void header_compiles_alone(void **state)
{
    install_and_move();
    gs_file_write_text("use.c", "#include <gpuspan_cuda.h>\nint main(void) { gpuspan_cuda_begin(0, "
                                "\"a\"); gpuspan_cuda_end(0); return 0; }\n");
    shell("cc -std=c99 -Wall -Wextra -pedantic -Werror use.c" FLAGS "-o c\n"
          "c++ -Wall -Wextra -pedantic -Werror -x c++ use.c -x none" FLAGS "-o c++");
    gs_assert_status(run_without_a_device("./c", "GPUSPAN=1"), 0);
    gs_assert_status(run_without_a_device("./c++", "GPUSPAN"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(nvcc_takes_the_flags),
        GS_TEST(cc_takes_the_flags),
        GS_TEST(cmake_finds_the_package),
        GS_TEST(installed_flags_give_exact_counts),
        GS_TEST(build_tree_links_a_shared_library),
        GS_TEST(one_wrapped_call_brings_in_the_runtime_alone),
        GS_TEST(driver_programs_and_libraries_need_no_runtime),
        GS_TEST(header_compiles_alone),
    };
    return GS_RUN_TESTS(tests);
}
