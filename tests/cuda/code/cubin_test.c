/* Hashes of nvcc's cubins, against binutils and xxhsum; damaged cubins; --dump-shaders. */
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/hash.h"
#include "cuda/code/cubin.h"
#include "cuda/code/index.h"
#include "cuda/code/kernels.h"
#include "cuda/cupti/modules.h"
#include "tests/cuda/code/made_cubin.h"
#include "tests/support/command.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

#define SCALE "_ZN4demo5scaleIfEEvPT_"

static const char *path_of(const char *build)
{
    return gs_test_format("%s/%s.cubin", GS_CUBIN_DIR, build);
}

static struct gs_cubin read_cubin(const char *build)
{
    struct gs_cubin cubin;
    cubin.bytes = gs_file_read(path_of(build), &cubin.size);
    return cubin;
}

static const struct gs_named_shader *identify(const char *build, const char *name)
{
    static uintptr_t contexts;
    CUcontext context = (CUcontext)++contexts;
    struct gs_cubin cubin = read_cubin(build);
    gs_cuda_index_add(context, 1, GS_CUDA_NO_ORIGIN, cubin.bytes, cubin.size);
    const struct gs_named_shader *kernel = gs_cuda_identify_kernel(context, NULL, name);
    assert_string_equal(kernel->shader.hash_of, "machine-code");
    return kernel;
}

static const char *cs_hash(const char *build, const char *name)
{
    return gs_hash_format(identify(build, name)->shader.stage_hashes[GS_STAGE_COMPUTE],
                          gs_test_alloc(GS_HASH_TEXT_SIZE));
}

static const char *hash_by_other_tools(const char *path, const char *name)
{
    return GS_RUN_OK(.argv = GS_LIST("sh", "-ec",
                                     "objcopy -I elf64-little --dump-section .text.$1=code $0 copy;"
                                     "xxhsum -H3 code",
                                     path, name))
        .out;
}

static void cs_hash_is_over_the_text_section(void **state)
{
    gs_assert_contains(hash_by_other_tools(path_of("plain"), SCALE), cs_hash("plain", SCALE));
    gs_assert_contains(hash_by_other_tools(path_of("plain"), "neighbour"),
                       cs_hash("plain", "neighbour"));
    assert_string_equal(identify("plain", SCALE)->name, "void demo::scale<float>(float*)");
}

static void hash_survives_another_folder_and_lineinfo(void **state)
{
    assert_int_not_equal(read_cubin("plain").size, read_cubin("moved").size);
    assert_int_equal(identify("plain", SCALE)->shader.hash, identify("moved", SCALE)->shader.hash);
}

static void hash_follows_the_kernel_and_not_its_neighbours(void **state)
{
    assert_int_not_equal(identify("plain", SCALE)->shader.hash,
                         identify("edited", SCALE)->shader.hash);
    assert_string_equal(cs_hash("plain", "neighbour"), cs_hash("edited", "neighbour"));
    assert_string_equal(cs_hash("plain", SCALE), cs_hash("new_neighbour", SCALE));
    assert_string_not_equal(cs_hash("plain", "neighbour"), cs_hash("new_neighbour", "neighbour"));
}

struct reading {
    struct gs_cubin cubin;
    size_t functions;
};

static void check_function(void *user, const struct gs_cubin_function *function)
{
    struct reading *reading = user;
    uintptr_t start = (uintptr_t)reading->cubin.bytes;
    size_t size = reading->cubin.size;
    assert_in_range((uintptr_t)function->name + strlen(function->name), start, start + size - 1);
    assert_in_range(function->size, 1, size);
    assert_in_range((uintptr_t)function->code, start, start + size - function->size);
    reading->functions++;
}

/* -1 if it is refused. The copy is misaligned, and ends where its allocation does. */
static long count_functions(const char *bytes, size_t size)
{
    char *copy = malloc(size + 1);
    assert_non_null(copy);
    struct reading reading = {{memcpy(copy + 1, bytes, size), size}, 0};
    bool is_read = gs_cubin_read(copy + 1, size, check_function, &reading);
    free(copy);
    assert_true(is_read || reading.functions == 0);
    return is_read ? (long)reading.functions : -1;
}

static void a_cut_cubin_gives_all_or_nothing(void **state)
{
    struct gs_cubin cubin = read_cubin("plain");
    assert_int_equal(count_functions(cubin.bytes, cubin.size), 2);
    for (size_t size = 0; size < cubin.size; size++) {
        long count = count_functions(cubin.bytes, size);
        assert_true(count == -1 || (count == 2 && size > cubin.size / 2));
    }
    assert_false(gs_cubin_read(NULL, cubin.size, check_function, NULL));
}

static void damage_stays_within_bounds(void **state)
{
    enum {
        ROUNDS = 30000
    };
    struct gs_cubin cubin = read_cubin("plain");
    Elf64_Ehdr header;
    memcpy(&header, cubin.bytes, sizeof header);
    const size_t regions[][2] = {
        {0, sizeof header}, {header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)}, {0, cubin.size}};
    char *damaged = gs_test_alloc(cubin.size + sizeof(uint64_t));
    struct gs_random random = {1};
    size_t refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(damaged, cubin.bytes, cubin.size);
        for (uint64_t left = 1 + gs_random_below(&random, 6); left > 0; left--) {
            const size_t *region = regions[gs_random_below(&random, 3)];
            size_t width = (size_t)1 << gs_random_below(&random, 4);
            size_t at = (region[0] + gs_random_below(&random, region[1])) & ~(width - 1);
            uint64_t near = gs_random_below(&random, 64);
            const uint64_t values[] = {0, ~near, cubin.size - near, gs_random_next(&random)};
            memcpy(damaged + at, &values[gs_random_below(&random, 4)], width);
        }
        refused += count_functions(damaged, cubin.size) < 0;
    }
    assert_in_range(refused, ROUNDS / 10, ROUNDS * 9 / 10);
}

static void sections_may_be_too_many_for_the_header(void **state)
{
    struct gs_cubin cubin = gs_make_cubin("k", "code", 70000);
    gs_file_write("many.cubin", cubin.bytes, cubin.size);
    gs_assert_contains(GS_RUN_OK(.argv = GS_LIST("readelf", "-h", "many.cubin")).out, "0 (70002)");
    assert_int_equal(count_functions(cubin.bytes, cubin.size), 70000);
}

static void sections_that_all_overlap_are_refused(void **state)
{
    struct gs_cubin cubin = gs_make_cubin("k", "code", 10);
    char *table = (char *)cubin.bytes + cubin.size - 12 * sizeof(Elf64_Shdr);
    const uint64_t whole_file[] = {0, cubin.size};
    for (size_t i = 1; i <= 10; i++)
        memcpy(table + i * sizeof(Elf64_Shdr) + offsetof(Elf64_Shdr, sh_offset), whole_file,
               sizeof whole_file);
    assert_int_equal(count_functions(cubin.bytes, cubin.size), -1);
}

static ino_t check_dump(const char *build, const char *name)
{
    const char *path = gs_test_format("a/b/%s.cubin", cs_hash(build, name));
    gs_assert_contains(hash_by_other_tools(path, name), cs_hash(build, name));
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

static void a_dumped_cubin_is_one_file_with_a_name_for_each_kernel(void **state)
{
    struct gs_options options = {.dump_shaders = "a/b"};
    for (const char *const *build = GS_LIST("plain", "moved", "new_neighbour"); *build; build++) {
        struct gs_cubin cubin = read_cubin(*build);
        gs_cuda_dump_cubin(&options, cubin.bytes, cubin.size);
    }
    assert_int_equal(gs_list_count(gs_file_glob("a/b/*")), 4);
    assert_int_equal(check_dump("plain", SCALE), check_dump("plain", "neighbour"));
    assert_int_equal(check_dump("new_neighbour", "added"),
                     check_dump("new_neighbour", "neighbour"));
}

int main(void)
{
    gs_cuda_kernels_start();
    const struct CMUnitTest tests[] = {
        GS_TEST(cs_hash_is_over_the_text_section),
        GS_TEST(hash_survives_another_folder_and_lineinfo),
        GS_TEST(hash_follows_the_kernel_and_not_its_neighbours),
        GS_TEST(a_cut_cubin_gives_all_or_nothing),
        GS_TEST(damage_stays_within_bounds),
        GS_TEST(sections_may_be_too_many_for_the_header),
        GS_TEST(sections_that_all_overlap_are_refused),
        GS_TEST(a_dumped_cubin_is_one_file_with_a_name_for_each_kernel),
    };
    return GS_RUN_TESTS(tests);
}
