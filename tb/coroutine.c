/* swapcontext saves the signal mask, at a system call each time. So ucontext only starts a stack.
 */

/* A fortified longjmp refuses to go to another stack. */
#undef _FORTIFY_SOURCE

#include "tb/coroutine.h"

#include <sys/mman.h>
#include <ucontext.h>

enum {
    STACK_BYTES = 1 << 20, /* mapped on demand */
    GUARD_BYTES = 1 << 16,
};

/* AddressSanitizer must be told of each switch. In any other build these are NULL. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void __sanitizer_start_switch_fiber(void **frames, const void *stack, size_t bytes)
    __attribute__((weak));
void __sanitizer_finish_switch_fiber(void *frames, const void **left_stack, size_t *left_bytes)
    __attribute__((weak));
void __asan_unpoison_memory_region(const volatile void *memory, size_t bytes) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static struct vb_coroutine *left;
static struct vb_coroutine *entered;

bool vb_create_coroutine(struct vb_coroutine *coroutine, void (*entry)(void))
{
    void *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    *coroutine = (struct vb_coroutine){.entry = entry, .stack = stack, .stack_bytes = STACK_BYTES};
    return stack != MAP_FAILED && mprotect(stack, GUARD_BYTES, PROT_NONE) == 0;
}

void vb_destroy_coroutine(struct vb_coroutine *coroutine)
{
    if (__asan_unpoison_memory_region)
        __asan_unpoison_memory_region(coroutine->stack, coroutine->stack_bytes);
    munmap((void *)coroutine->stack, coroutine->stack_bytes);
}

static void arrive(void *frames)
{
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(frames, &left->stack, &left->stack_bytes);
}

static void begin(void)
{
    void (*entry)(void) = entered->entry;
    entered->entry = NULL;
    arrive(NULL);
    entry();
}

/* It never returns, so it would leave the red zones of its frame on the stack. */
__attribute__((no_sanitize_address)) static void start(const struct vb_coroutine *coroutine)
{
    static ucontext_t context;
    getcontext(&context);
    context.uc_stack =
        (stack_t){.ss_sp = (void *)coroutine->stack, .ss_size = coroutine->stack_bytes};
    makecontext(&context, begin, 0);
    setcontext(&context);
}

void vb_switch(struct vb_coroutine *from, struct vb_coroutine *to)
{
    if (_setjmp(from->place) != 0) {
        arrive(entered->sanitizer_frames);
        return;
    }
    left = from;
    entered = to;
    if (__sanitizer_start_switch_fiber)
        __sanitizer_start_switch_fiber(&from->sanitizer_frames, to->stack, to->stack_bytes);
    if (to->entry)
        start(to);
    _longjmp(to->place, 1);
}
