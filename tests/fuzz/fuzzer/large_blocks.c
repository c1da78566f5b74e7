/* A report starts with some 50 MiB of buffers and maps that a small input barely touches. To map,
 * poison and clear them anew for each input would take nine tenths of the time, so the linker sends
 * those calls here. */
#include <string.h>
#include <sys/mman.h>

#include "base/array.h"
#include "base/map.h"
#include "tests/fuzz/targets/targets.h"

enum {
    MAX_BUCKET_BITS = 5,
    LARGE_BYTES = 1 << 20,
    PAGE_BYTES = 4096,
};

__typeof__(gs_map_init) __real_gs_map_init, __wrap_gs_map_init;
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(free) __real_free, __wrap_free;

/* Each is ASan's own, with its guards at both ends. A leak or a use after free goes unseen. */
static struct block {
    char *bytes;
    size_t size;
    bool is_taken;
} blocks[16];

bool __wrap_gs_map_init(struct gs_map *map, unsigned bucket_bits)
{
    return __real_gs_map_init(map, bucket_bits < MAX_BUCKET_BITS ? bucket_bits : MAX_BUCKET_BITS);
}

void *__wrap_malloc(size_t size)
{
    for (size_t i = 0; size >= LARGE_BYTES && i < GS_COUNT_OF(blocks); i++) {
        if (!blocks[i].bytes)
            blocks[i] = (struct block){__real_malloc(size), size, false};
        if (blocks[i].size == size && !blocks[i].is_taken) {
            blocks[i].is_taken = true;
            return blocks[i].bytes;
        }
    }
    return __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    if (count != 1 || size < LARGE_BYTES)
        return __real_calloc(count, size);
    char *bytes = __wrap_malloc(size);
    size_t head = -(uintptr_t)bytes % PAGE_BYTES;
    memset(bytes, 0, head);
    GS_FUZZ_REQUIRE(madvise(bytes + head, size - head, MADV_DONTNEED) == 0);
    return bytes;
}

void __wrap_free(void *bytes)
{
    for (size_t i = 0; bytes && i < GS_COUNT_OF(blocks); i++) {
        if (blocks[i].bytes == bytes) {
            blocks[i].is_taken = false;
            return;
        }
    }
    __real_free(bytes);
}
