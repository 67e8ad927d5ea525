/*
 * All that the driver needs from its platform.
 *
 * The driver takes no locks. Any number of coroutines may share one device, provided that they
 * switch only inside read_register and wait.
 */
#ifndef VB_DRIVER_PORT_H
#define VB_DRIVER_PORT_H

#include "vb_spec.h"

#include <stddef.h>

/* What a block of memory is for, and so how the engine may touch it. */
enum vb_block_purpose {
    VB_BLOCK_DRIVER_STATE, /* the engine never touches it, and it needs no bus address */
    VB_BLOCK_QP_TABLE,     /* the engine reads and writes the five tables */
    VB_BLOCK_CQ_TABLE,
    VB_BLOCK_KEY_TABLE,
    VB_BLOCK_LIST_TABLE,
    VB_BLOCK_READ_TABLE,
    VB_BLOCK_COMMAND_RING,   /* read */
    VB_BLOCK_EVENT_RING,     /* written; object is the event queue's number */
    VB_BLOCK_SQ_RING,        /* read; owned by a QP. Its extension, if it has one, follows it */
    VB_BLOCK_RQ_RING,        /* read; owned by a QP or an SRQ */
    VB_BLOCK_QP_RECORD,      /* read; owned by a QP or an SRQ, whose index ring it may be */
    VB_BLOCK_CQ_RING,        /* written; owned by a CQ */
    VB_BLOCK_CQ_RECORD,      /* read; owned by a CQ */
    VB_BLOCK_PAGE_TABLE,     /* read; owned by a key */
    VB_BLOCK_QP_PAGE_LIST,   /* read; the pages of a ring of a QP or an SRQ */
    VB_BLOCK_CQ_PAGE_LIST,   /* read; the pages of a CQ's ring */
    VB_BLOCK_ADDRESS_VECTOR, /* read; owned by an address handle */
};

/* A block that is contiguous for the processor and, unless it is paged, on the bus. */
struct vb_block {
    /* The driver asks: */
    enum vb_block_purpose purpose;
    uint32_t object;    /* number of the owner, or the key's index; 0 for the device */
    size_t bytes;       /* a multiple of 32, so that whole beats stay inside; never 0 */
    uint32_t alignment; /* of both addresses; a power of two from 32 to 4096 */
    bool paged;         /* the engine finds each 4 KiB page through a list; see locate */
    /* The port answers: */
    uint8_t *host;
    uint64_t bus;
};

struct vb_port {
    void *context;

    /* Reads 8 bytes of the register window, after all earlier writes. May switch coroutines. */
    uint64_t (*read_register)(void *context, uint32_t address);

    /*
     * Posts a store of 4 or 8 bytes to a register or a doorbell. The low byte of value goes to the
     * lowest address. Stores arrive in order. Must not switch coroutines.
     */
    void (*write_register)(void *context, uint32_t address, uint64_t value, unsigned bytes);

    /*
     * Fills in host and bus with zeroed memory, or returns false. Tables can be large, and are
     * touched only where objects exist, so their pages are best mapped on demand.
     */
    bool (*allocate)(void *context, struct vb_block *block);

    /* Called once the engine has finished with the block. */
    void (*release)(void *context, const struct vb_block *block);

    /*
     * The bus address of a byte of a paged block, whose pages may lie anywhere. May be NULL, if the
     * port keeps these blocks contiguous too.
     */
    uint64_t (*locate)(void *context, const struct vb_block *block, size_t offset);

    /* Orders earlier accesses to DMA memory before later ones, and before later register stores. */
    void (*barrier)(void *context);

    /*
     * Lets time pass while the driver waits for STATUS.ready or for a command. It may return at any
     * time, but must return after an event has been written, even if another coroutine has consumed
     * it. attempt counts from 0 for each thing awaited, so that the port can time it.
     *
     * Returns false to give up: when time is out, and when the fatal interrupt is raised. The
     * driver reads STATUS to tell which, and fails every later command in the same way.
     */
    bool (*wait)(void *context, uint32_t attempt);

    /*
     * Receives each event other than COMMAND_DONE, from within vb_process_events or a waiting call.
     * It must not switch coroutines or call the driver. May be NULL.
     */
    void (*on_event)(void *context, const struct vb_event_entry *event);
};

#endif
