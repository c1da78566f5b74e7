/* Searching and joining, on actions written as letters. A lower-case letter is a dispatch of that
 * shader and '#' a copy. In a trace, '_' is an untimed action, ' ' ends a submit and '|' a frame.
 * An action takes as many nanoseconds as its place in the text, and that is also its event id. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "analysis/capture/alignment.h"
#include "analysis/capture/search.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

static const struct gs_process processes[] = {{.pid = 10}, {.pid = 11}};
static const struct gs_track queues[] = {
    {.kind = GS_TRACK_QUEUE, .process = &processes[0], .api = "vulkan"},
    {.kind = GS_TRACK_QUEUE, .process = &processes[1], .api = "vulkan"},
    {.kind = GS_TRACK_QUEUE, .process = &processes[0], .api = "opencl"},
};

struct trial {
    struct gs_captured_action *actions;
    struct gs_capture_search *search;
    struct gs_capture_join join;
    struct gs_search_facts facts;
};

static struct gs_action_identity identity_of(char letter)
{
    if (letter == '#')
        return (struct gs_action_identity){GS_CATEGORY_GPU_COPY, "vkCmdCopyBuffer2", false, 0, "#"};
    return (struct gs_action_identity){GS_CATEGORY_GPU_DISPATCH, "vkCmdDispatchBase", true,
                                       (uint64_t)letter, "shader"};
}

static void release(void *object)
{
    struct trial *trial = object;
    gs_capture_join_finish(&trial->join);
    gs_capture_search_destroy(trial->search);
}

static struct trial *start(const char *capture, uint64_t own_frame, uint64_t only_frame)
{
    size_t count = strlen(capture);
    struct trial *trial = gs_test_alloc(sizeof *trial);
    trial->actions = gs_test_alloc((count + 1) * sizeof *trial->actions);
    for (uint32_t i = 0; i < count; i++)
        trial->actions[i] =
            (struct gs_captured_action){identity_of(capture[i]), i, .duration_ns = i};
    trial->search = gs_capture_search_create(
        &(struct gs_capture_query){trial->actions, count, own_frame, only_frame});
    assert_non_null(trial->search);
    gs_test_defer(release, trial);
    return trial;
}

static void add_action(struct trial *trial, const struct gs_track *queue, char letter,
                       struct gs_work work, uint64_t duration_ns)
{
    struct gs_action_identity identity = identity_of(letter);
    struct gs_shader shader = {.hash = identity.hash};
    work.command = identity.has_hash ? "vkCmdDispatchBaseKHR" : identity.command;
    struct gs_event event = {.category = identity.category,
                             .track = queue,
                             .name = identity.name,
                             .start_ns = 1000,
                             .end_ns = 1000 + duration_ns,
                             .shader = identity.has_hash ? &shader : NULL,
                             .work = work};
    assert_true(gs_capture_search_add(trial->search, &event));
}

static void add(struct trial *trial, const struct gs_track *queue, const char *trace)
{
    struct gs_work work = {0};
    struct gs_track frames = {.kind = GS_TRACK_OTHER, .process = queue->process};
    for (const char *at = trace; *at; at++) {
        if (*at == '|')
            assert_true(gs_capture_search_add(
                trial->search,
                &(struct gs_event){.category = GS_CATEGORY_FRAME, .track = &frames}));
        if (*at == ' ' || *at == '|') {
            work = (struct gs_work){.frame = work.frame + (*at == '|'), .submit = work.submit + 1};
            continue;
        }
        if (*at != '_')
            add_action(trial, queue, *at, work, (uint64_t)(at - trace));
        work.ordinal++;
    }
}

static enum gs_search_verdict end(struct trial *trial)
{
    return gs_capture_search_end(trial->search, &trial->join, &trial->facts);
}

static const struct gs_capture_join *join_in(struct trial *trial, const char *trace)
{
    add(trial, queues, trace);
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    return &trial->join;
}

static const struct gs_capture_join *join(const char *capture, const char *trace)
{
    return join_in(start(capture, GS_NONE, GS_NONE), trace);
}

static enum gs_search_verdict verdict(const char *capture, const char *trace)
{
    struct trial *trial = start(capture, GS_NONE, GS_NONE);
    add(trial, queues, trace);
    return end(trial);
}

/* A character for each action, in the order of enum gs_action_match. */
static const char *outcomes(const struct gs_capture_join *joined)
{
    char *text = gs_test_alloc(joined->actions.count + 1);
    for (size_t i = 0; i < joined->actions.count; i++)
        text[i] = "=_uCcTt"[joined->actions.items[i].match];
    return text;
}

static const char *repeat(const char *text, size_t times)
{
    char *all = gs_test_alloc(strlen(text) * times + 1);
    for (char *at = all; times > 0; times--)
        at = stpcpy(at, text);
    return all;
}

static void finds_the_frame_with_the_same_actions(void **state)
{
    const struct gs_capture_join *joined = join("ab#c", "ab#|abc#|ab #c|ab#cc|");
    assert_int_equal(joined->frame, 2);
    assert_string_equal(outcomes(joined), "====");
    assert_int_equal(joined->actions.items[3].traced_ns, 13);
    assert_int_equal(joined->actions.items[3].captured->event_id, 3);
}

static void prefers_the_captures_own_frame_among_equals(void **state)
{
    const char *trace = repeat("ab|", 100);
    const struct gs_capture_join *joined = join_in(start("ab", 7, GS_NONE), trace);
    assert_int_equal(joined->frame, 7);
    assert_int_equal(joined->equal_frames, 100);
    assert_int_equal(join("ab", trace)->frame, 99);
    assert_int_equal(join_in(start("ab", 1, GS_NONE), "ab|abb|abb|")->frame, 0);
}

static void takes_the_frame_that_is_asked_for(void **state)
{
    assert_string_equal(outcomes(join_in(start("abc", 0, 1), "abc|ab|")), "==c");
    struct trial *trial = start("abc", 0, 2);
    add(trial, queues, "abc|ab|");
    assert_int_equal(end(trial), GS_SEARCH_NO_SUCH_FRAME);
    assert_int_equal(trial->facts.last_frame, 1);
}

static void says_why_actions_are_unmatched(void **state)
{
    assert_string_equal(outcomes(join("abxcdaef#", "abcdeyfb|")), "==C==c=T=ct");
}

static void untimed_draws_do_not_shift_their_equal_neighbours(void **state)
{
    const struct gs_capture_join *joined = join("aaaaa", "_a__a|");
    assert_string_equal(outcomes(joined), "_=__=");
    assert_int_equal(joined->actions.items[4].traced_ns, 4);
}

static void finds_all_or_part_of_a_run_without_frames(void **state)
{
    const struct gs_capture_join *joined = join("#abab", "# ab ab");
    assert_int_equal(joined->frame, GS_NONE);
    assert_string_equal(outcomes(joined), "=====");
    assert_string_equal(outcomes(join("abc", "abc d")), "===");
    assert_int_equal(join("bca", "a b c a b c")->first_submit, 1);

    const char *filler = repeat("ab ", 5000);
    joined = join("abcdab", gs_test_format("%sab cd %s", filler, filler));
    assert_string_equal(outcomes(joined), "======");
    assert_int_equal(joined->first_submit, 5000);
    assert_int_equal(joined->last_submit, 5002);
}

static void a_capture_may_span_frames(void **state)
{
    assert_string_equal(outcomes(join("abcab", "abc|ab|")), "=====");
}

static void keeps_processes_apart_and_orders_queues_by_submit(void **state)
{
    struct trial *trial = start("abcd", GS_NONE, GS_NONE);
    add(trial, &queues[0], "ab d");
    for (uint64_t i = 4; i-- > 0;)
        add_action(trial, &queues[1], (char)('a' + i), (struct gs_work){.submit = i}, 1);
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    assert_int_equal(trial->join.pid, 11);
    assert_string_equal(outcomes(&trial->join), "====");
}

/* A digit is a multi-draw of that many draws with the shader before it, and a capital a pass. */
static struct trial *trace_draws(const char *capture, const char *captured_command,
                                 const char *trace)
{
    struct trial *trial = start(capture, GS_NONE, GS_NONE);
    size_t count = strlen(capture);
    for (size_t i = 0; i < count; i++) {
        trial->actions[i].identity.category = GS_CATEGORY_GPU_DRAW;
        trial->actions[i].identity.command = captured_command;
    }
    gs_capture_search_destroy(trial->search);
    trial->search = gs_capture_search_create(
        &(struct gs_capture_query){trial->actions, count, GS_NONE, GS_NONE});
    /* Backwards, as the search must sort them. */
    for (uint64_t i = strlen(trace) / 2; i-- > 0;) {
        char letter = trace[2 * i];
        const struct gs_event event = {
            .category = isupper(letter) ? GS_CATEGORY_GPU_PASS : GS_CATEGORY_GPU_DRAW,
            .track = queues,
            .name = "shader",
            .end_ns = 100 + i,
            .shader = &(struct gs_shader){.hash = (uint64_t)tolower(letter)},
            .work = {.ordinal = i, .command = "vkCmdDrawMultiIndexedEXT"},
            .args = &GS_UINT_ARG("draws", (uint64_t)trace[2 * i + 1] - '0'),
            .arg_count = 1,
        };
        assert_true(gs_capture_search_add(trial->search, &event));
    }
    return trial;
}

static void a_multi_draw_pairs_with_the_draws_that_replace_it(void **state)
{
    struct trial *trial = trace_draws("abbbbbc", "vkCmdDrawIndexed", "a1b3b2c1");
    trial->actions[5].duration_ns = GS_NONE;
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    assert_string_equal(outcomes(&trial->join), "====");
    const struct gs_joined_action *rows = trial->join.actions.items;
    assert_int_equal(rows[1].captured->event_id, 1);
    assert_int_equal(rows[1].captured_ns, 1 + 2 + 3);
    assert_int_equal(rows[1].traced_ns, 101);
    assert_int_equal(rows[2].captured_ns, GS_NONE);
    assert_int_equal(rows[3].captured_ns, 6);

    trial = trace_draws("abbcd", "vkCmdDrawIndexed", "a1b3c1d1");
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    assert_string_equal(outcomes(&trial->join), "=cct==");

    trial = trace_draws("abc", "vkCmdDrawMultiIndexedEXT", "a1b3c2");
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    assert_string_equal(outcomes(&trial->join), "===");
}

static void a_pass_is_no_shader(void **state)
{
    assert_int_equal(end(trace_draws("ab", "vkCmdDrawIndexed", "A1B1")), GS_SEARCH_NO_ACTIONS);
}

static void a_newer_command_pairs_with_its_older_form(void **state)
{
    const char *const commands[] = {"vkCmdCopyBuffer", "vkCmdCopyBuffer2KHR", "vkCmdCopyMemoryKHR",
                                    "vkCmdCopyMemoryToImageKHR"};
    for (size_t i = 0; i < GS_COUNT_OF(commands); i++) {
        struct trial *trial = start("a#", GS_NONE, GS_NONE);
        add(trial, queues, "a");
        const struct gs_event copy = {.category = GS_CATEGORY_GPU_COPY,
                                      .track = queues,
                                      .name = "copy",
                                      .work = {.ordinal = 1, .command = commands[i]}};
        assert_true(gs_capture_search_add(trial->search, &copy));
        assert_int_equal(end(trial), GS_SEARCH_FOUND);
        assert_string_equal(outcomes(&trial->join), i < 3 ? "==" : "=ct");
    }
}

static void refuses_other_programs(void **state)
{
    assert_int_equal(verdict("####a", "####b"), GS_SEARCH_OTHER_PROGRAM);
    assert_int_equal(verdict("aaaaaaaabcde", "aaaaaaaabxyz|"), GS_SEARCH_OTHER_PROGRAM);
    assert_int_equal(verdict("ab", "abwxyz|abwxyz|"), GS_SEARCH_OTHER_WORK);
    assert_int_equal(verdict("abcde", "edcba|"), GS_SEARCH_OTHER_WORK);
    assert_int_equal(verdict("abc", "__x|"), GS_SEARCH_OTHER_PROGRAM);
    assert_int_equal(verdict("##", "##"), GS_SEARCH_EMPTY_CAPTURE);
    assert_int_equal(verdict("", "a"), GS_SEARCH_EMPTY_CAPTURE);
    struct trial *trial = start("a", GS_NONE, GS_NONE);
    add(trial, &queues[2], "a");
    assert_int_equal(end(trial), GS_SEARCH_NO_VULKAN);
}

static void joins_a_large_frame_around_a_long_insertion(void **state)
{
    const char *half = repeat("aabac", 20000);
    const struct gs_capture_join *joined =
        join(gs_test_format("%s%s", half, half),
             gs_test_format("%s%s%s|", half, repeat("x", 3000), half));
    assert_int_equal(joined->matched, 200000);
    assert_int_equal(joined->actions.count, 203000);
}

static void sums_shaders_and_correlates_ranks(void **state)
{
    static const uint64_t traced_ns[] = {10, 30, 30, 20, 50, 7};
    struct trial *trial = start("abacd#", GS_NONE, GS_NONE);
    for (uint64_t i = 0; i < 6; i++)
        add_action(
            trial, queues, "abacd#" [i], (struct gs_work) { .ordinal = i }, traced_ns[i]);
    trial->actions[5].duration_ns = GS_NONE;
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    assert_int_equal(trial->join.matched, 6);
    assert_int_equal(trial->join.shaders.count, 4);
    const struct gs_joined_shader *second = &trial->join.shaders.items[1];
    assert_int_equal(second->calls, 2);
    assert_int_equal(second->traced_ns, 40);
    assert_int_equal(second->slowest->captured->event_id, 2);
    /* Ranks 1 2 3 4 5 against 1 3.5 3.5 2 5, and 2 1 3 4 against 3 2 1 4. */
    assert_float_equal(trial->join.action_correlation, 6.5 / sqrt(10 * 9.5), 1e-6);
    assert_float_equal(trial->join.shader_correlation, 0.4, 1e-6);
    assert_true(isnan(join("ab", "ab")->action_correlation));
}

static void a_first_calls_compilation_is_left_out(void **state)
{
    struct trial *trial = start("aaa", GS_NONE, GS_NONE);
    const struct gs_arg device[] = {GS_TEXT_ARG("api", "vulkan"),
                                    GS_TEXT_ARG("architecture", "software")};
    assert_true(gs_capture_search_add(trial->search, &(struct gs_event){.kind = GS_EVENT_RECORD,
                                                                        .track = queues,
                                                                        .name = GS_RECORD_DEVICE,
                                                                        .args = device,
                                                                        .arg_count = 2}));
    const uint64_t ends_ns[] = {1000, 50001000, 50002000, 50003000};
    for (size_t i = 0; i < 3; i++) {
        struct gs_event event = {
            .category = GS_CATEGORY_GPU_DISPATCH,
            .track = queues,
            .name = "shader",
            .start_ns = ends_ns[i],
            .end_ns = ends_ns[i + 1],
            .shader = &(struct gs_shader){.hash = 'a'},
            .args = &GS_BOOL_ARG(GS_ARG_FIRST_CALL, true),
            .arg_count = i == 0,
            .work = {0, 0, i, ends_ns[i + 1] - ends_ns[i], .command = "vkCmdDispatchBase"},
        };
        assert_true(gs_capture_search_add(trial->search, &event));
    }
    assert_int_equal(end(trial), GS_SEARCH_FOUND);
    for (size_t i = 0; i < 3; i++)
        assert_int_equal(trial->join.actions.items[i].traced_ns, 1000);
}

static void equal_times_have_no_correlation(void **state)
{
    struct trial *trial = start("abc", GS_NONE, GS_NONE);
    for (size_t i = 0; i < 3; i++)
        trial->actions[i].duration_ns = 7;
    const struct gs_capture_join *joined = join_in(trial, "abc");
    assert_true(isnan(joined->action_correlation));
    assert_true(isnan(joined->shader_correlation));
}

enum {
    LONGEST = 40
};

static size_t most_pairs(struct gs_sequence first, struct gs_sequence second)
{
    size_t table[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t i = 0; i < first.count; i++)
        for (size_t j = 0; j < second.count; j++) {
            size_t skipped = table[i][j + 1] > table[i + 1][j] ? table[i][j + 1] : table[i + 1][j];
            bool is_equal = !second.items[j] || second.items[j] == first.items[i];
            table[i + 1][j + 1] = is_equal ? table[i][j] + 1 : skipped;
        }
    return table[first.count][second.count];
}

static void alignment_is_ordered_equal_and_longest(void **state)
{
    const void *values[] = {&queues[0], &queues[1], &queues[2], NULL};
    struct gs_random random = {8};
    for (int round = 0; round < 500; round++) {
        const void *items[2][LONGEST];
        for (size_t i = 0; i < LONGEST; i++) {
            items[0][i] = values[gs_random_below(&random, 3)];
            items[1][i] = values[gs_random_below(&random, 4)];
        }
        struct gs_sequence first = {items[0], gs_random_below(&random, LONGEST)};
        struct gs_sequence second = {items[1], gs_random_below(&random, LONGEST)};
        size_t partners[LONGEST];
        assert_true(gs_align(first, second, partners));
        size_t pairs = 0;
        for (size_t i = 0, next = 0; i < first.count; i++) {
            if (partners[i] == GS_UNPAIRED)
                continue;
            assert_in_range(partners[i], next, second.count - 1);
            assert_true(!items[1][partners[i]] || items[1][partners[i]] == items[0][i]);
            next = partners[i] + 1;
            pairs++;
        }
        assert_int_equal(pairs, most_pairs(first, second));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(finds_the_frame_with_the_same_actions),
        GS_TEST(prefers_the_captures_own_frame_among_equals),
        GS_TEST(takes_the_frame_that_is_asked_for),
        GS_TEST(says_why_actions_are_unmatched),
        GS_TEST(untimed_draws_do_not_shift_their_equal_neighbours),
        GS_TEST(finds_all_or_part_of_a_run_without_frames),
        GS_TEST(a_capture_may_span_frames),
        GS_TEST(keeps_processes_apart_and_orders_queues_by_submit),
        GS_TEST(a_multi_draw_pairs_with_the_draws_that_replace_it),
        GS_TEST(a_pass_is_no_shader),
        GS_TEST(a_newer_command_pairs_with_its_older_form),
        GS_TEST(refuses_other_programs),
        GS_TEST(joins_a_large_frame_around_a_long_insertion),
        GS_TEST(sums_shaders_and_correlates_ranks),
        GS_TEST(a_first_calls_compilation_is_left_out),
        GS_TEST(equal_times_have_no_correlation),
        GS_TEST(alignment_is_ordered_equal_and_longest),
    };
    return GS_RUN_TESTS(tests);
}
