/* Stacks, and switching between them with no system call. */
#ifndef VB_TB_COROUTINE_H
#define VB_TB_COROUTINE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it stands for the thread's own stack. */
struct vb_coroutine {
    jmp_buf place;
    void (*entry)(void); /* NULL once it has started */
    const void *stack;
    size_t stack_bytes;
    void *sanitizer_frames;
};

/* The entry runs at the first switch, and must not return. False if there is no memory. */
bool vb_create_coroutine(struct vb_coroutine *coroutine, void (*entry)(void));
void vb_destroy_coroutine(struct vb_coroutine *coroutine);

/* Returns when another switches back to `from`, which is the one that runs now. */
void vb_switch(struct vb_coroutine *from, struct vb_coroutine *to);

#endif
