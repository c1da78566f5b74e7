#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/os/file.h"
#include "tests/support/files.h"

static void a_folder_is_listed_in_the_order_of_its_numbers(void **state)
{
    gs_path_make_parents("a/b/rank10");
    assert_int_equal(gs_file_write_new("a/b/rank10", "x", 1), 0);
    assert_int_equal(gs_file_write_new("a/b/rank9", "x", 1), 0);
    struct gs_path_list list;
    assert_int_equal(gs_folder_list("a/b", NULL, &list), 0);
    assert_int_equal(list.count, 2);
    assert_string_equal(list.items[0], "a/b/rank9");
    assert_string_equal(list.items[1], "a/b/rank10");
    gs_path_list_finish(&list);
    assert_int_equal(gs_folder_list("missing", NULL, &list), ENOENT);
    assert_int_equal(list.count, 0);
}

static void a_file_that_exists_is_left_alone(void **state)
{
    gs_file_write_text("theirs", "data");
    struct gs_file file;
    assert_int_equal(gs_file_create(&file, "theirs"), EEXIST);
    assert_int_equal(gs_file_write_new("theirs", "x", 1), EEXIST);
    assert_string_equal(gs_file_read("theirs", NULL), "data");
}

static void a_descriptor_that_the_program_took_over_is_left_alone(void **state)
{
    struct gs_file file;
    assert_int_equal(gs_file_create(&file, "ours"), 0);
    int theirs = open("theirs", O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    int taken = dup2(theirs, file.descriptor);

    size_t written = 0;
    assert_int_equal(gs_file_revalidate(&file, "ours"), 0);
    assert_int_equal(gs_file_write_at(&file, 0, "trace", 5, &written), 0);
    assert_string_equal(gs_file_read("ours", NULL), "trace");
    assert_string_equal(gs_file_read("theirs", NULL), "");

    assert_int_equal(remove("ours"), 0);
    assert_int_equal(gs_file_revalidate(&file, "ours"), ENOENT);
    gs_file_close(&file);
    assert_int_equal(close(taken), 0);
    close(theirs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(a_folder_is_listed_in_the_order_of_its_numbers),
        GS_TEST(a_file_that_exists_is_left_alone),
        GS_TEST(a_descriptor_that_the_program_took_over_is_left_alone),
    };
    return GS_RUN_TESTS(tests);
}
