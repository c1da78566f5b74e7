/* The store, and the array and search macros. */
#include "base/order.h"
#include "base/store.h"
#include "tests/support/test.h"

static size_t finished;

static void count_finished(void *object)
{
    finished += *(uint64_t *)object > 0;
}

static void objects_stay_in_place_and_in_order_while_a_store_grows(void **state)
{
    GS_STORE(uint64_t) store = {0};
    assert_null(GS_STORE_FIND(&store, 0));
    for (uint64_t i = 0; i < 10000; i++) {
        assert_null(GS_STORE_FIND_RECENT(&store, i << 32));
        uint64_t *object = GS_STORE_GET(&store, i << 32);
        assert_ptr_equal(GS_STORE_FIND_RECENT(&store, i << 32), object);
        assert_int_equal(*object, 0);
        *object = i + 1;
    }
    assert_int_equal(store.count, 10000);
    for (uint64_t i = 0; i < 10000; i++) {
        assert_ptr_equal(GS_STORE_GET(&store, i << 32), store.items[i]);
        assert_int_equal(*store.items[i], i + 1);
        assert_null(GS_STORE_FIND(&store, i + 1));
    }

    GS_ARRAY_FILTER(object, &store, **object % 2 == 0);
    assert_int_equal(store.count, 5000);
    assert_int_equal(*GS_STORE_FIND(&store, 0), 1);
    GS_STORE_FINISH(&store, count_finished);
    assert_int_equal(finished, 10000);
    assert_null(GS_STORE_FIND_RECENT(&store, UINT64_C(9999) << 32));
    assert_null(GS_STORE_FIND(&store, 0));
}

static void inserting_at_the_lower_bound_keeps_an_array_sorted(void **state)
{
    GS_ARRAY(size_t) array = {0};
    for (size_t i = 0; i < 101; i++) {
        size_t value = i * 37 % 101;
        size_t index = GS_LOWER_BOUND(at, 0, array.count, array.items[at] < value);
        const size_t *inserted = GS_ARRAY_INSERT(&array, index, value);
        assert_true(inserted && *inserted == value);
    }
    assert_true(GS_ARRAY_APPEND(&array, array.count));
    GS_ARRAY_REMOVE_FIRST(&array, 2);
    assert_int_equal(array.count, 100);
    for (size_t i = 0; i < array.count; i++)
        assert_int_equal(array.items[i], i + 2);
    GS_ARRAY_FINISH(&array);
}

static int compare_numbers(const void *left, const void *right)
{
    return GS_COMPARE(*(const int *)left, *(const int *)right);
}

static bool merge_same_tens(int *sum, const int *next)
{
    bool is_same = *sum / 10 == *next / 10;
    *sum += is_same ? *next % 10 : 0;
    return is_same;
}

static void sorting_merges_each_item_into_the_last_that_stayed(void **state)
{
    int numbers[] = {31, 12, 20, 11, 33, 14};
    GS_ARRAY(int) array = {numbers, GS_COUNT_OF(numbers), GS_COUNT_OF(numbers)};
    GS_ARRAY_SORT_AND_MERGE(&array, compare_numbers, merge_same_tens);
    assert_int_equal(array.count, 3);
    assert_memory_equal(numbers, ((int[]){17, 20, 34}), 3 * sizeof *numbers);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(objects_stay_in_place_and_in_order_while_a_store_grows),
        GS_TEST(inserting_at_the_lower_bound_keeps_an_array_sorted),
        GS_TEST(sorting_merges_each_item_into_the_last_that_stayed),
    };
    return GS_RUN_TESTS(tests);
}
