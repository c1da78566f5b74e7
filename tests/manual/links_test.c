/* Each link within the manual leads to a file that exists, and to a heading that it has. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/files.h"

/* GitHub's rule: lower case, a hyphen for each space, and no other punctuation but - and _. */
static const char *anchor_of(const char *heading)
{
    char *anchor = gs_test_alloc(strlen(heading) + 1);
    char *end = anchor;
    for (const char *at = heading + strspn(heading, "# "); *at; at++) {
        if (*at == ' ')
            *end++ = '-';
        else if (isalnum((unsigned char)*at) || *at == '-' || *at == '_')
            *end++ = (char)tolower((unsigned char)*at);
    }
    return anchor;
}

static bool has_heading(const char *page, const char *anchor)
{
    char *text = gs_file_read(page, NULL);
    for (char *line; (line = strsep(&text, "\n"));)
        if (*line == '#' && strcmp(anchor_of(line), anchor) == 0)
            return true;
    return false;
}

static bool leads_somewhere(const char *page, const char *link)
{
    if (strstr(link, "://"))
        return true;
    int folder_length = (int)(strrchr(page, '/') - page);
    int file_length = (int)strcspn(link, "#");
    const char *target =
        file_length ? gs_test_format("%.*s/%.*s", folder_length, page, file_length, link) : page;
    return gs_file_exists(target) &&
           (!link[file_length] || has_heading(target, link + file_length + 1));
}

static void every_link_leads_somewhere(void **state)
{
    /* The source folder's own path may have characters that a pattern would interpret. */
    assert_int_equal(symlink(GS_SOURCE_DIR, "source"), 0);
    const char *const *pages =
        gs_list_join(gs_file_glob("source/*.md"), gs_file_glob("source/docs/*.md"));
    pages = gs_list_join(pages, gs_file_glob("source/docs/*/*.md"));

    size_t count = 0;
    const char *broken = "";
    for (; *pages; pages++) {
        for (const char *at = gs_file_read(*pages, NULL); (at = strstr(at, "](")); count++) {
            at += strlen("](");
            const char *link = gs_test_format("%.*s", (int)strcspn(at, ")"), at);
            if (!leads_somewhere(*pages, link))
                broken = gs_test_format("%s\n%s: %s", broken, strchr(*pages, '/') + 1, link);
        }
    }
    if (*broken)
        gs_test_fail("these links lead nowhere:%s", broken);
    assert_true(count > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GS_TEST(every_link_leads_somewhere),
    };
    return GS_RUN_TESTS(tests);
}
