/* Numbers and prefixes in text. */
#include "base/text.h"
#include "tests/support/test.h"

static void a_number_ends_at_its_last_digit(void **state)
{
    const char *text = "007-18446744073709551615";
    uint64_t number;
    assert_true(gs_text_take_number(&text, &number));
    assert_int_equal(number, 7);
    assert_false(gs_text_take_number(&text, &number));
    assert_true(gs_text_parse_number(text + 1, &number));
    assert_int_equal(number, UINT64_MAX);
}

static void signs_blanks_and_overflow_are_refused(void **state)
{
    uint64_t number;
    assert_false(gs_text_parse_number(NULL, &number));
    for (const char *const *text = GS_LIST("", "+1", "-1", " 1", "1 ", "1.0",
                                           "18446744073709551616", "18446744073709551620");
         *text; text++)
        assert_false(gs_text_parse_number(*text, &number));
}

static void a_text_starts_with_itself_and_nothing_longer(void **state)
{
    assert_true(gs_text_starts_with("ab", "a"));
    assert_true(gs_text_starts_with("ab", "ab"));
    assert_false(gs_text_starts_with("ab", "abc"));
}

static void a_search_gives_the_first_match_or_the_count(void **state)
{
    const char *const texts[] = {NULL, "ab", "a", "a"};
    assert_int_equal(gs_text_index("a", texts, 4), 2);
    assert_int_equal(gs_text_index("a", texts, 2), 2);
    assert_int_equal(gs_text_index("b", texts, 4), 4);
    assert_int_equal(gs_text_index(NULL, texts, 4), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_number_ends_at_its_last_digit),
        GS_TEST(signs_blanks_and_overflow_are_refused),
        GS_TEST(a_text_starts_with_itself_and_nothing_longer),
        GS_TEST(a_search_gives_the_first_match_or_the_count),
    };
    return GS_RUN_TESTS(tests);
}
