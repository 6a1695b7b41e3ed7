/* Loaded into a C or C++ program that is graded. A block that was freed holds addresses and a random
   key, which a program that forgets to set its memory would read. So each block is handed out zeroed. */
#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <string.h>

/* Of larger blocks only this much is zeroed in a run, so that zeroing costs no limit. */
#define LARGEST_SMALL_BLOCK 1024
static long large_bytes_left = 8 << 20;

void *__libc_malloc(size_t size);
void *__libc_realloc(void *block, size_t size);

/* glibc marks a block that has fresh pages of its own in the word before it. */
static int is_fresh(void *block) {
    return ((size_t *)block)[-1] & 2;
}

static void *zeroed_from(size_t start, void *block) {
    long length = block && !is_fresh(block) ? (long)(malloc_usable_size(block) - start) : 0;
    if (length > LARGEST_SMALL_BLOCK && __sync_sub_and_fetch(&large_bytes_left, length) < 0) {
        length = LARGEST_SMALL_BLOCK;
    }
    if (length > 0) {
        memset((char *)block + start, 0, length);
    }
    return block;
}

void *malloc(size_t size) {
    return zeroed_from(0, __libc_malloc(size));
}

void *realloc(void *block, size_t size) {
    size_t kept = malloc_usable_size(block);
    return zeroed_from(kept, __libc_realloc(block, size));
}
#endif
