/* Short names for C++ kernels. */
#include <stdlib.h>
#include <string.h>

#include "analysis/short_names.h"
#include "base/array.h"
#include "base/text.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

/* One on each line. A width of 0 is no limit. */
static const char *shorten(size_t width, const char *const *full)
{
    size_t count = gs_list_count(full);
    struct gs_short_name *names = gs_test_alloc(count * sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i].full = full[i];
    assert_true(gs_shorten_names(names, count));
    assert_true(!width || gs_bring_differences_forward(names, count, width));
    const char *lines = "";
    for (size_t i = 0; i < count; i++) {
        lines = gs_test_format("%s%s%s", lines, i ? "\n" : "", names[i].text);
        free(names[i].text);
    }
    return lines;
}

static void a_lone_name_keeps_its_template_arguments(void **state)
{
    static const char *const cases[][2] = {
        {"plain_c_name", "plain_c_name"},
        {"_ZN3lib4gemmIfEEvv", "_ZN3lib4gemmIfEEvv"},
        {"saxpy(int, float*)", "saxpy"},
        {"lib::(anonymous namespace)::fill(char*) [clone .1]", "fill"},
        {"void lib::cast<unsigned int, lib::Box<lib::half const*> >(int)",
         "cast<unsigned int, Box<half const*>>"},
        {"std::enable_if<!(false), void>::type lib::dot<(lib::Mode)2>(int)", "dot<2>"},
        {"void each<4, lib::clamp(lib::It&)::{lambda()#1}::operator()() "
         "const::{lambda(float)#1}>(int)",
         "each<4, clamp>"},
        {"void each<lib::Sum<float>::operator()(lib::It&)::{lambda(int)#1}>(int)",
         "each<Sum<float>>"},
        {"void scan<lib::Hub<int>::Policy9>(int)", "scan<Hub<int>::Policy9>"},
        {"void cut<lib::Off<int, lib::run(flo", "cut<Off<int, run"},
        {"very_long... 0123456789abcdef", "very_long...0123456789abcdef"},
        {"(odd)", "(odd)"},
        {"", ""},
    };
    for (size_t i = 0; i < GS_COUNT_OF(cases); i++)
        assert_string_equal(shorten(0, GS_LIST(cases[i][0])), cases[i][1]);
}

static void namesakes_keep_what_differs(void **state)
{
    assert_string_equal(
        shorten(0, GS_LIST("void mm<Tile<128, 64, 32>, half, half, Relu<half> >(P)",
                           "void other<half>(P)",
                           "void mm<Tile<128, 256, 32>, half, half, Relu<half> >(P)",
                           "void mm<Tile<128, 64, 32>, half, half, Gelu, 3>(P)")),
        "mm<Tile<…, 64, …>, …, Relu<half>>\n"
        "other<half>\n"
        "mm<Tile<…, 256, …>, …, Relu<half>>\n"
        "mm<Tile<…, 64, …>, …, Gelu, 3>");
}

static void what_was_dropped_comes_back_if_nothing_else_differs(void **state)
{
    assert_string_equal(shorten(0, GS_LIST("fast::sum(float*)", "fast::sum(double*)",
                                           "exact::sum(float*)", "void each<main::{lambda()#1}>()",
                                           "void each<main::{lambda()#2}>()", "twin()", "twin()")),
                        "sum [fast float]\nsum [fast double]\nsum [exact]\n"
                        "each<main> [#1]\neach<main> [#2]\ntwin\ntwin");
}

static void a_difference_comes_before_the_cut(void **state)
{
    assert_string_equal(shorten(30, GS_LIST("sm90_matmul_f16_f32_row_major_tile64x64_stage3",
                                            "sm90_matmul_f16_f32_row_major_tile64x128_stage3",
                                            "sm90_matmul_f16_f32_row_major_tile64x128_stage4",
                                            "a_long_name_that_is_like_no_other_one")),
                        "sm90_matmu…tile64x64_stage3\n"
                        "sm90_matmu…tile64x128…stage3\n"
                        "sm90_matmu…tile64x128…stage4\n"
                        "a_long_name_that_is_like_no_other_one");
}

static const char *random_name(struct gs_random *random)
{
    static const char *const pieces[] = {"a", "b", "<",  "<", ">",          ", ",         "::", "(",
                                         ")", " ", "水", "_", "{lambda#1}", "operator()", "k<"};
    const char *name = gs_random_below(random, 2) ? "void ns::a_kernel_with_a_long_name<" : "k";
    for (uint64_t left = gs_random_below(random, 12); left > 0; left--)
        name = gs_test_format("%s%s", name, pieces[gs_random_below(random, GS_COUNT_OF(pieces))]);
    return name;
}

static void any_texts_stay_distinct_and_whole_characters(void **state)
{
    enum {
        COUNT = 12
    };
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct gs_random random = {seed};
        struct gs_short_name names[COUNT] = {0};
        for (size_t i = 0; i < COUNT; i++)
            names[i].full = random_name(&random);
        assert_true(gs_shorten_names(names, COUNT));
        for (size_t i = 0; i < COUNT; i++)
            for (size_t j = 0; j < i; j++)
                assert_int_equal(strcmp(names[i].text, names[j].text) == 0,
                                 strcmp(names[i].full, names[j].full) == 0);
        assert_true(gs_bring_differences_forward(names, COUNT, 16 + seed % 20));
        for (size_t i = 0; i < COUNT; i++) {
            char clean[GS_TEXT_MAX_BYTES + 1];
            gs_text_clean(names[i].text, clean);
            assert_string_equal(clean, names[i].text);
            free(names[i].text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_lone_name_keeps_its_template_arguments),
        GS_TEST(namesakes_keep_what_differs),
        GS_TEST(what_was_dropped_comes_back_if_nothing_else_differs),
        GS_TEST(a_difference_comes_before_the_cut),
        GS_TEST(any_texts_stay_distinct_and_whole_characters),
    };
    return GS_RUN_TESTS(tests);
}
