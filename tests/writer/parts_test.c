/* The writer's small parts: options, paths, text, hashes, the map and thread places. */
#include <signal.h>
#include <stdlib.h>

#include "base/hash.h"
#include "base/map.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "model/options.h"
#include "model/output_path.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static struct gs_options options;

static bool set(const char *flag, const char *text)
{
    for (size_t i = 0; i < gs_option_count; i++)
        if (strcmp(gs_option_table[i].flag, flag) == 0)
            return gs_option_set(&gs_option_table[i], text, &options);
    gs_test_fail("no option %s", flag);
}

#define assert_sets(flag, text, member, value)     \
    do {                                           \
        assert_true(set(flag, text));              \
        assert_int_equal(options.member, (value)); \
    } while (0)

static void options_have_their_defaults(void **state)
{
    gs_options_init(&options);
    assert_string_equal(options.output, "gpuspan.pftrace");
    assert_int_equal(options.max_size, UINT64_C(4) << 30);
    assert_int_equal(options.apis, GS_API_VULKAN | GS_API_OPENCL | GS_API_CUDA | GS_API_NVTX);
    assert_int_equal(options.frames.last, UINT64_MAX);
    assert_int_equal(options.isolate, GS_SWITCH_AUTO);
    assert_int_equal(options.every, 1);
    assert_false(options.profiler_range);
}

static void options_take_values_as_people_write_them(void **state)
{
    assert_sets("max-size", "5000", max_size, 5000);
    assert_sets("max-size", "1.5M", max_size, 3 << 19);
    assert_sets("max-size", "2 GB", max_size, 2000000000);
    assert_sets("delay", "2.25", delay_ns, 2250000000);
    assert_sets("delay", ".5", delay_ns, 500000000);
    assert_sets("duration", "30ms", duration_ns, 30000000);
    assert_sets("min-duration", "0.05us", min_duration_ns, 50);
    assert_sets("frames", "7", frames.last, 7);
    assert_sets("frames", "7-", frames.last, UINT64_MAX);
    assert_sets("frames", "3-9", frames.first, 3);
    assert_sets("api", "cuda,Vulkan", apis, GS_API_VULKAN | GS_API_CUDA);
    assert_sets("isolate", "off", isolate, GS_SWITCH_OFF);
    assert_sets("isolate", "1", isolate, GS_SWITCH_ON);
    assert_sets("detail", "pass", detail, GS_DETAIL_PASS);
    assert_sets("detail", "shader", detail, GS_DETAIL_SHADER);
    assert_sets("every", "60", every, 60);
    assert_sets("every", "1", every, 1);
    assert_sets("profiler-range", "1", profiler_range, true);
    assert_sets("profiler-range", "off", profiler_range, false);
}

static void bad_values_change_nothing(void **state)
{
    static const char *const bad[][2] = {
        {"max-size", "100"},
        {"max-size", "-5000"},
        {"max-size", "99999999999G"},
        {"max-size", "5000x"},
        {"delay", "1,5"},
        {"delay", "."},
        {"min-duration", "50"},
        {"frames", "9-3"},
        {"frames", "-3"},
        {"frames", "1-2-3"},
        {"api", "vulkan,"},
        {"api", "metal"},
        {"detail", ""},
        {"isolate", "2"},
        {"output", "100%.json"},
        {"output", "a%"},
        {"every", "0"},
        {"every", "-2"},
        {"every", "2.5"},
        {"every", "10s"},
        {"every", ""},
        {"every", "18446744073709551616"},
        {"profiler-range", "auto"},
        {"profiler-range", "2"},
    };
    gs_options_init(&options);
    static struct gs_options before;
    memcpy(&before, &options, sizeof before);
    for (size_t i = 0; i < GS_COUNT_OF(bad); i++)
        if (set(bad[i][0], bad[i][1]))
            gs_test_fail("--%s took %s", bad[i][0], bad[i][1]);
    assert_memory_equal(&options, &before, sizeof before);
}

static void a_program_name_stays_one_file_name(void **state)
{
    char path[GS_PATH_SIZE];
    setenv("RANK", "3", 1);
    assert_true(gs_output_path_expand("out/%n-%p-%r-%%.json", 42, "../my game$", path));
    assert_string_equal(path, "out/_._my_game_-42-3-%.json");
}

static void invalid_utf8_is_replaced_byte_by_byte(void **state)
{
    static const char *const cases[][2] = {
        {"a\xc3\xa9\xf0\x9f\x8c\x8a", "aé🌊"},
        {"\xc0\xaf", "��"},           /* overlong */
        {"\xed\xa0\x80", "���"},      /* a surrogate */
        {"\xf4\x90\x80\x80", "����"}, /* past U+10FFFF */
        {"a\xe6\xb0", "a��"},         /* cut short */
    };
    char clean[GS_TEXT_MAX_BYTES + 1];
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++) {
        assert_int_equal(gs_text_clean(cases[i][0], clean), strlen(cases[i][1]));
        assert_string_equal(clean, cases[i][1]);
    }
}

static void the_hash_is_xxh3(void **state)
{
    char text[GS_HASH_TEXT_SIZE];
    uint64_t parsed;
    assert_string_equal(gs_hash_format(gs_hash("", 0), text), "2d06800538d394c2");
    assert_true(gs_hash_parse("00000000000000af", &parsed));
    assert_int_equal(parsed, 0xaf);
    assert_false(gs_hash_parse("00000000000000AF", &parsed));
    assert_false(gs_hash_parse("af", &parsed));
}

static void the_map_agrees_with_an_array(void **state)
{
    static char values[64];
    void *model[64] = {0};
    struct gs_random random = {7};
    struct gs_map map;
    assert_true(gs_map_init(&map, 2));
    for (int step = 0; step < 20000; step++) {
        size_t key = gs_random_below(&random, GS_COUNT_OF(model));
        assert_ptr_equal(gs_map_get(&map, key), model[key]);
        if (gs_random_below(&random, 2)) {
            model[key] = &values[step % 64];
            assert_true(gs_map_put(&map, key, model[key]));
        } else {
            assert_ptr_equal(gs_map_remove(&map, key), model[key]);
            model[key] = NULL;
        }
    }
    gs_map_finish(&map, NULL);
}

static size_t longest_chain(const struct gs_map *map)
{
    size_t longest = 0;
    for (size_t i = 0; i < (size_t)1 << map->bucket_bits; i++) {
        size_t length = 0;
        for (const struct gs_map_node *node = map->buckets[i]; node; node = node->next)
            length++;
        longest = length > longest ? length : longest;
    }
    return longest;
}

static void a_growing_map_keeps_its_chains_short(void **state)
{
    GS_STATIC_GROWING_MAP(map, 10);
    static char values[400000];
    for (size_t i = 0; i < sizeof values; i++) {
        assert_int_equal(map.has_second, i > 1024);
        assert_null(gs_growing_map_get(&map, gs_hash(&i, sizeof i)));
        assert_true(gs_growing_map_put(&map, gs_hash(&i, sizeof i), &values[i]));
    }
    for (size_t i = 0; i < sizeof values; i++)
        assert_ptr_equal(gs_growing_map_get(&map, gs_hash(&i, sizeof i)), &values[i]);
    for (size_t i = 0; i < sizeof values; i += sizeof values / 2) {
        assert_true(gs_growing_map_put(&map, gs_hash(&i, sizeof i), &map));
        assert_ptr_equal(gs_growing_map_get(&map, gs_hash(&i, sizeof i)), &map);
    }
    assert_in_range(longest_chain(&map.first), 1, 8);
    assert_in_range(longest_chain(&map.second), 1, 8);
}

static sigset_t seen_mask;
static atomic_bool has_seen_mask;

static void *see_mask(void *unused)
{
    pthread_sigmask(SIG_BLOCK, NULL, &seen_mask);
    has_seen_mask = true;
    return unused;
}

static void assert_only_faults_are_unblocked(void)
{
    while (!atomic_exchange(&has_seen_mask, false))
        gs_sleep(GS_NS_PER_MS);
    for (int number = 1; number <= SIGRTMAX; number++) {
        bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
                        number == SIGILL || number == SIGTRAP || number == SIGSYS;
        /* The C library keeps some real-time signals for itself. */
        bool can_be_blocked =
            number != SIGKILL && number != SIGSTOP && (number <= SIGSYS || number >= SIGRTMIN);
        if (can_be_blocked && sigismember(&seen_mask, number) == is_fault)
            gs_test_fail("signal %d is %s", number, is_fault ? "blocked" : "not blocked");
    }
}

static void our_threads_block_all_signals_but_those_of_faults(void **state)
{
    sigset_t own;
    sigset_t before;
    sigemptyset(&own);
    sigaddset(&own, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &own, &before);
    assert_true(gs_thread_start("test", see_mask, NULL));
    assert_only_faults_are_unblocked();
    assert_true(gs_thread_run_bounded(see_mask, NULL, 60 * GS_NS_PER_S));
    assert_only_faults_are_unblocked();
    pthread_sigmask(SIG_SETMASK, &before, &own);
    assert_true(sigismember(&own, SIGBUS) && !sigismember(&own, SIGINT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(options_have_their_defaults),
        GS_TEST(options_take_values_as_people_write_them),
        GS_TEST(bad_values_change_nothing),
        GS_TEST(a_program_name_stays_one_file_name),
        GS_TEST(invalid_utf8_is_replaced_byte_by_byte),
        GS_TEST(the_hash_is_xxh3),
        GS_TEST(the_map_agrees_with_an_array),
        GS_TEST(a_growing_map_keeps_its_chains_short),
        GS_TEST(our_threads_block_all_signals_but_those_of_faults),
    };
    return GS_RUN_TESTS(tests);
}
