/* The table model and the JSON writer, by themselves. */
#include <math.h>

#include "cli/common/table.h"
#include "tests/support/json.h"
#include "tests/support/test.h"

static void add_rows(struct gs_table *table, const void *count)
{
    static const char *const names[] = {"void lib::sum(float*)", "=a|\"b\"\xff<"};
    GS_TABLE_ORDER(table, GS_FOR_PEOPLE, "*", "name");
    table->is_placeholder = *(const size_t *)count == 0;
    for (size_t i = 0; i < *(const size_t *)count + table->is_placeholder; i++) {
        const struct gs_cell cells[] = {
            {"name", GS_AS_NAME(names[i], i == 0), "name"},
            {"time_ns", GS_AS_TIME(1500 + i), "time"},
            {"bytes", gs_present_if(i == 0, GS_AS_BYTES(64)), "bytes", .optional_in = GS_FOR_ALL},
            {"never", GS_AS_SHARE(NAN), "never", .optional_in = GS_FOR_PEOPLE},
            {"id", GS_AS_NUMBER(UINT64_MAX - i), .only = GS_FOR_CSV},
        };
        GS_TABLE_ROW(table, cells);
    }
}

static const char *close_text(FILE *stream, char **text)
{
    assert_int_equal(fclose(stream), 0);
    const char *copy = gs_test_format("%s", *text);
    free(*text);
    return copy;
}

static const char *printed(enum gs_view_format format, size_t rows)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct gs_json json;
    if (format & (GS_FOR_JSON | GS_FOR_PAGE)) {
        assert_true(gs_json_begin(&json, out, format == GS_FOR_PAGE ? "report" : NULL));
        gs_table_write(&json, "rows", add_rows, &rows);
        assert_true(gs_json_end(&json));
    } else {
        assert_true(gs_table_print(out, format, add_rows, &rows));
    }
    return close_text(out, &text);
}

static void one_description_gives_every_format(void **state)
{
    assert_string_equal(printed(GS_FOR_TEXT, 2), "   time  bytes  name\n"
                                                 "1.50 µs   64 B  sum\n"
                                                 "1.50 µs      -  =a|\"b\"\\xff<\n");
    assert_string_equal(printed(GS_FOR_MARKDOWN, 2), "| time | bytes | name |\n"
                                                     "|--:|--:|---|\n"
                                                     "| 1.50 µs | 64 B | `sum` |\n"
                                                     "| 1.50 µs | - | `=a\\|\"b\"\\xff<` |\n");
    assert_string_equal(printed(GS_FOR_CSV, 2),
                        "name,time_ns,bytes,never,id\n"
                        "void lib::sum(float*),1500,64,,18446744073709551615\n"
                        "\"'=a|\"\"b\"\"\\xff<\",1501,,,18446744073709551614\n");
    assert_string_equal(
        printed(GS_FOR_JSON, 2),
        "{\n  \"rows\": [\n"
        "    {\"name\": \"void lib::sum(float*)\", \"time_ns\": 1500, \"bytes\": 64, \"never\": "
        "null},\n"
        "    {\"name\": \"=a|\\\"b\\\"\xef\xbf\xbd<\", \"time_ns\": 1501, \"never\": null}\n"
        "  ]\n}\n");
}

static void a_page_describes_its_columns_and_holds_no_markup(void **state)
{
    const char *data = strstr(printed(GS_FOR_PAGE, 2), "<template id=\"data-report\">");
    assert_non_null(data);
    gs_assert_contains(data, "{\"member\": \"time_ns\", \"title\": \"time\", \"kind\": \"time\"}");
    gs_assert_lacks(data, "\"member\": \"never\"");
    gs_assert_contains(data, "\"short_name\": \"sum\"");
    assert_ptr_equal(strchr(data + 1, '<'), strstr(data, "</template>"));
}

static void an_empty_table_keeps_its_headings(void **state)
{
    assert_string_equal(printed(GS_FOR_CSV, 0), "name,time_ns,bytes,never,id\n");
    assert_string_equal(printed(GS_FOR_JSON, 0), "{\n  \"rows\": []\n}\n");
}

/* The deepest tree of zones nests further than one of yajl's generators can. */
static void json_nests_as_deep_as_it_promises(void **state)
{
    const size_t levels = GS_JSON_MAX_DEPTH / 2 - 1;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    struct gs_json json;
    assert_true(gs_json_begin(&json, out, NULL));
    gs_json_open_list(&json, "children");
    for (size_t branch = 0; branch < 2; branch++) {
        for (size_t level = 0; level < levels; level++) {
            GS_JSON_OPEN(&json, NULL, {"level", GS_AS_NUMBER(level)});
            gs_json_open_list(&json, "children");
        }
        for (size_t level = 0; level < levels; level++) {
            gs_json_close(&json);
            gs_json_put(&json, "last", GS_AS_WORDS(","));
            gs_json_close(&json);
        }
    }
    gs_json_close(&json);
    assert_true(gs_json_end(&json));

    yajl_val node = gs_json_item(gs_json_parse(close_text(out, &text)), "children", 1);
    for (size_t level = 1; level < levels; level++) {
        node = gs_json_item(node, "children", 0);
        assert_int_equal(gs_json_integer(node, "level"), level);
        assert_string_equal(gs_json_string(node, "last"), ",");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(one_description_gives_every_format),
        GS_TEST(a_page_describes_its_columns_and_holds_no_markup),
        GS_TEST(an_empty_table_keeps_its_headings),
        GS_TEST(json_nests_as_deep_as_it_promises),
    };
    return GS_RUN_TESTS(tests);
}
