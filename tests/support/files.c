#include "tests/support/files.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "tests/support/moved.h"

char *gs_file_read(const char *path, size_t *size)
{
    FILE *file = fopen(GS_MOVED(path), "rbe");
    if (!file)
        gs_test_fail("can't open %s: %s", path, strerror(errno));
    /* Files in /proc have no size to ask for. */
    struct gs_bytes bytes = {0};
    char block[1 << 14];
    while (!feof(file) && !ferror(file))
        gs_bytes_append(&bytes, block, fread(block, 1, sizeof(block), file));
    gs_bytes_append(&bytes, "", 1);
    bool failed = bytes.failed || ferror(file);
    fclose(file);
    gs_test_defer(free, bytes.items);
    if (failed)
        gs_test_fail("can't read %s", path);
    if (size)
        *size = bytes.count - 1;
    return (char *)bytes.items;
}

void gs_file_write(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wbe");
    if (!file)
        gs_test_fail("can't create %s: %s", path, strerror(errno));
    bool written = size == 0 || fwrite(data, size, 1, file) == 1;
    if (fclose(file) != 0 || !written)
        gs_test_fail("can't write %s: %s", path, strerror(errno));
}

void gs_file_write_text(const char *path, const char *text)
{
    gs_file_write(path, text, strlen(text));
}

bool gs_file_exists(const char *path)
{
    return access(GS_MOVED(path), F_OK) == 0;
}

static void release_matches(void *matches)
{
    globfree(matches);
}

const char *const *gs_file_glob(const char *pattern)
{
    glob_t *matches = gs_test_alloc(sizeof(*matches));
    int status = glob(GS_MOVED(pattern), 0, NULL, matches);
    gs_test_defer(release_matches, matches);
    if (status != 0 && status != GLOB_NOMATCH)
        gs_test_fail("can't list %s", pattern);
    return gs_list_join((const char *const *)matches->gl_pathv, NULL);
}
