/* Blocks are cut from large mappings, since a process may have only 65,530 of those. */
#include "tb/pages.h"

#include "tb/scheduler.h"
#include "tb/state.h"

#include <sys/mman.h>
#include <unistd.h>

enum { MIN_MAPPING_BYTES = 1 << 26, SIZE_LOGS = 64 };

struct mapping {
    uint8_t *start;
    size_t bytes;
    size_t used;
    struct mapping *older;
};

struct free_block {
    void *pages;
    struct free_block *next;
};

static struct mapping *newest;
static struct free_block *free_blocks[SIZE_LOGS];

/* A block takes a power of two of addresses, so that it fits the next of about its size. */
static unsigned size_log_of(size_t bytes)
{
    unsigned log = __builtin_ctzl(sysconf(_SC_PAGESIZE));
    while ((size_t)1 << log < bytes)
        log++;
    return log;
}

static void add_mapping(size_t bytes)
{
    struct mapping *mapping = vb_allocate(sizeof *mapping);
    void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        vb_stop("harness", "there is no memory for %zu more bytes", bytes);
    /* One byte written would otherwise bring in a huge page, where those are the default. */
    madvise(start, bytes, MADV_NOHUGEPAGE);
    *mapping = (struct mapping){start, bytes, .older = newest};
    newest = mapping;
}

void *vb_allocate_pages(size_t bytes)
{
    unsigned log = size_log_of(bytes);
    struct free_block *block = free_blocks[log];
    if (block) {
        void *pages = block->pages;
        free_blocks[log] = block->next;
        vb_free(block);
        return pages;
    }
    size_t size = (size_t)1 << log;
    if (!newest || newest->bytes - newest->used < size)
        add_mapping(size > MIN_MAPPING_BYTES ? size : MIN_MAPPING_BYTES);
    newest->used += size;
    return newest->start + newest->used - size;
}

void vb_free_pages(void *pages, size_t bytes)
{
    unsigned log = size_log_of(bytes);
    if (madvise(pages, (size_t)1 << log, MADV_DONTNEED) != 0)
        memset(pages, 0, bytes);
    struct free_block *block = vb_allocate(sizeof *block);
    *block = (struct free_block){pages, free_blocks[log]};
    free_blocks[log] = block;
}

void vb_free_all_pages(void)
{
    for (; newest; newest = newest->older)
        munmap(newest->start, newest->bytes);
    memset(free_blocks, 0, sizeof free_blocks);
}
