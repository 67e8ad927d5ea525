#include "port.h"

#include "board.h"

enum { PAGE_BYTES = 4096, TIMEOUT_MICROSECONDS = 200 };

_Alignas(PAGE_BYTES) uint8_t board_memory[BOARD_MEMORY_BYTES];
static size_t memory_used;

static bool allocate(void *context, struct vb_block *block)
{
    size_t start = (memory_used + block->alignment - 1) / block->alignment * block->alignment;

    (void)context;
    if (block->bytes > BOARD_MEMORY_BYTES - start)
        return false;
    memory_used = start + block->bytes;
    block->host = __builtin_memset(board_memory + start, 0, block->bytes);
    block->bus = (uintptr_t)block->host;
    return true;
}

static void release(void *context, const struct vb_block *block)
{
    (void)context, (void)block;
}

static void barrier(void *context)
{
    (void)context;
#ifdef __riscv
    __asm__ volatile("fence" ::: "memory"); /* orders device accesses too, unlike C's */
#endif
}

static bool wait(void *context, uint32_t attempt)
{
    (void)context;
    board_wait_a_microsecond();
    return attempt < TIMEOUT_MICROSECONDS && !board_engine_has_stopped();
}

struct vb_port open_port(void (*on_event)(void *context, const struct vb_event_entry *event))
{
    memory_used = 0;
    return (struct vb_port){.read_register = board_read,
                            .write_register = board_write,
                            .allocate = allocate,
                            .release = release,
                            .barrier = barrier,
                            .wait = wait,
                            .on_event = on_event};
}
