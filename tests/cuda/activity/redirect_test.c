/* Redirection in NVIDIA's own CUPTI, which tells its version without a GPU. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "base/os/loaded_objects.h"
#include "tests/support/files.h"
#include "tests/support/test.h"

static CUptiResult (*get_version)(uint32_t *version);

static CUptiResult get_next_version(uint32_t *version)
{
    CUptiResult result = get_version(version);
    ++*version;
    return result;
}

static uint32_t ask_through(void *library)
{
    uint32_t (*ask)(void);
    assert_non_null(library);
    *(void **)&ask = dlsym(library, "gs_ask_version");
    return ask();
}

/* Of CUPTI and its user. */
static const char *writable_pages(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    assert_non_null(maps);
    const char *text = "";
    char line[4096];
    while (fgets(line, sizeof line, maps)) {
        char *rest;
        unsigned long start = strtoul(line, &rest, 16);
        unsigned long end = strtoul(rest + 1, &rest, 16);
        if (strstr(line, "cupti") && rest[2] == 'w')
            text = gs_test_format("%s%lx-%lx ", text, start, end);
    }
    fclose(maps);
    return text;
}

static void every_caller_is_redirected_and_no_page_stays_writable(void **state)
{
    void *earlier = dlopen(GS_CUPTI_USER, RTLD_NOW);
    uint32_t version = ask_through(earlier);
    assert_true(version > 0);
    *(void **)&get_version = dlsym(earlier, "cuptiGetVersion");
    const char *before = writable_pages();

    struct gs_redirect redirect = {"cuptiGetVersion", (void (*)(void))get_version,
                                   (void (*)(void))get_next_version};
    assert_true(gs_redirect("libcupti", &redirect, 1));
    assert_string_equal(writable_pages(), before);
    assert_int_equal(ask_through(earlier), version + 1);
    assert_int_equal((uintptr_t)dlsym(earlier, "cuptiGetVersion"), (uintptr_t)get_next_version);

    size_t size;
    const char *bytes = gs_file_read(GS_CUPTI_USER, &size);
    gs_file_write("later.so", bytes, size);
    assert_int_equal(ask_through(dlopen("./later.so", RTLD_LAZY)), version + 1);
}

static void an_address_that_is_not_the_symbols_is_refused(void **state)
{
    struct gs_redirect redirect = {"cuptiGetVersion", (void (*)(void))dlclose,
                                   (void (*)(void))get_next_version};
    assert_false(gs_redirect("libcupti", &redirect, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_caller_is_redirected_and_no_page_stays_writable),
        GS_TEST(an_address_that_is_not_the_symbols_is_refused),
    };
    return GS_RUN_TESTS(tests);
}
