/* What the driver's files share. */
#ifndef VB_DRIVER_INTERNAL_H
#define VB_DRIVER_INTERNAL_H

#include "driver/driver.h"

/* All that the driver takes from a C library. A freestanding compiler has no <string.h>. */
void *memcpy(void *restrict destination, const void *restrict source, size_t bytes);
void *memset(void *destination, int value, size_t bytes);

enum {
    VB_PD_LIMIT = 1 << 24,
    VB_MIN_PAGE_LOG = 12,
    VB_MAX_PAGE_LOG = 31,
    VB_RING_PAGE_BYTES = 1 << VB_MIN_PAGE_LOG,
    VB_MAX_RING_SLOTS = 1 << 15,
    VB_MAX_CQ_SLOTS = 1 << 22,
    VB_FIRST_MULTICAST_LID = 0xc000,
    VB_ALL_RIGHTS = 2 * VB_RIGHT_BIND - 1,
};

/* What the driver remembers of a request in an SQ or RQ until it completes. */
struct vb_posted_request {
    uint64_t id;
    uint32_t length;
    uint32_t end;        /* the queue's head after it */
    uint16_t first_slot; /* in the ring */
    uint8_t opcode;      /* of a send */
};

/* A ring that a resize has left behind. It lives in its own block. */
struct vb_old_cq_ring {
    struct vb_cq_ring ring;
    struct vb_old_cq_ring *next;
    struct vb_block block;
};

/* The least n for which 2^n >= value. */
static inline unsigned vb_log_up(uint64_t value)
{
    unsigned log = 0;

    for (uint64_t power = 1; power < value; power *= 2)
        log++;
    return log;
}

static inline uint64_t vb_round_up(uint64_t value, uint32_t power_of_two)
{
    return (value + power_of_two - 1) & ~(uint64_t)(power_of_two - 1);
}

static inline uint64_t vb_larger(uint64_t first, uint64_t second)
{
    return first > second ? first : second;
}

static inline uint32_t vb_smaller(uint32_t first, uint32_t second)
{
    return first < second ? first : second;
}

static inline uint64_t vb_load_le(const uint8_t *bytes, unsigned count)
{
    uint64_t value = 0;

    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static inline void vb_store_le(uint8_t *bytes, uint64_t value, unsigned count)
{
    for (unsigned i = 0; i < count; i++, value >>= 8)
        bytes[i] = (uint8_t)value;
}

static inline void vb_dma_barrier(const struct vb_device *device)
{
    device->port.barrier(device->port.context);
}

static inline void vb_set_register(const struct vb_device *device, uint32_t address, uint64_t value)
{
    device->port.write_register(device->port.context, address, value, sizeof value);
}

static inline bool vb_is_special_qp(uint32_t number)
{
    return number == VB_SMI_QPN || number == VB_GSI_QPN;
}

/* The shape of a ring that holds at least so many slots, and bytes in each: powers of two. */
static inline struct vb_ring_shape vb_binary_ring(uint64_t slots, uint64_t slot_bytes)
{
    return (struct vb_ring_shape){.slots = 1U << vb_log_up(slots),
                                  .stride_log = vb_log_up(slot_bytes)};
}

static inline uint64_t vb_ring_bytes(struct vb_ring_shape shape)
{
    return (uint64_t)shape.slots << shape.stride_log;
}

/* The slot that a count of slots leads to. */
static inline uint8_t *vb_queue_slot(const struct vb_work_queue *queue, uint32_t count)
{
    return queue->ring.host + ((size_t)(count % queue->shape.slots) << queue->shape.stride_log);
}

static inline struct vb_posted_request *vb_queue_request(const struct vb_work_queue *queue,
                                                         uint32_t count)
{
    return (struct vb_posted_request *)queue->requests.host + (count & queue->request_mask);
}

/* Moves the head on by one slot. It wraps where both the ring and a 16-bit counter do. */
static inline void vb_advance_head(struct vb_work_queue *queue)
{
    queue->head = (queue->head + 1) % (queue->shape.slots << 16);
}

static inline uint32_t vb_outstanding(const struct vb_work_queue *queue)
{
    return queue->posted - queue->completed;
}

/* resources.c */

/* Asking for 0 bytes succeeds and leaves a block that is safe to release. */
bool vb_allocate_block(struct vb_device *device, struct vb_block *block,
                       enum vb_block_purpose purpose, uint32_t object, uint64_t bytes);
/* The same, for a block that needs its own alignment, or is paged. */
bool vb_allocate_like(struct vb_device *device, struct vb_block *block, struct vb_block wanted,
                      uint64_t bytes);
void vb_release_block(struct vb_device *device, struct vb_block *block);

bool vb_create_directory(struct vb_device *device, struct vb_directory *directory, uint32_t size);
/* *number may be VB_ANY_NUMBER, and is then replaced. */
bool vb_claim_number(struct vb_directory *directory, uint32_t *number, void *object);
bool vb_claim_number_below(struct vb_directory *directory, uint32_t limit, uint32_t *number,
                           void *object);
void vb_free_number(struct vb_directory *directory, uint32_t number);
void *vb_find_object(const struct vb_directory *directory, uint32_t number);
/* NULL also if the number belongs to the other of the two. */
struct vb_qp *vb_find_qp(const struct vb_device *device, uint32_t number);
struct vb_srq *vb_find_srq(const struct vb_device *device, uint32_t number);

/* pages.c */

uint64_t vb_pages_touched(uint64_t start, uint64_t length, unsigned page_log);
/* wanted gives the purpose, object and alignment of the list's block. */
int vb_write_page_list(struct vb_device *device, struct vb_block *list, struct vb_block wanted,
                       const uint64_t *pages, uint64_t count, bool big_endian);
/* If it fails, the caller still releases both blocks. The list stays empty unless wanted.paged. */
bool vb_allocate_ring(struct vb_device *device, struct vb_block *ring, struct vb_block *list,
                      struct vb_block wanted, uint64_t bytes);
/* What a command says of such a ring. */
uint64_t vb_ring_address(const struct vb_block *ring, const struct vb_block *list);
uint8_t vb_ring_first_beat(const struct vb_device *device, const struct vb_block *ring);

/* queue.c */

/* It needs the queue's shape. wanted.bytes follow the ring, and each slot gets state_bytes. */
bool vb_build_queue(struct vb_device *device, struct vb_work_queue *queue, struct vb_block wanted,
                    uint32_t requests, size_t state_bytes);
void vb_release_queue(struct vb_device *device, struct vb_work_queue *queue);
/* Fills in the rq_ fields that say where the ring lies. */
void vb_locate_rq(const struct vb_device *device, const struct vb_work_queue *rq,
                  struct vb_create_qp_command *create);
/* Checks a list's count and its lengths, and adds them up. */
int vb_measure_list(const struct vb_sge *sges, uint32_t count, uint32_t limit, uint64_t *length);

/* command.c */

uint64_t vb_get_register(const struct vb_device *device, uint32_t address);
struct vb_status_reg vb_get_status(const struct vb_device *device);
/* One turn of a waiting loop. If the port gives up, it sets device->failure. */
void vb_wait_turn(struct vb_device *device, uint32_t attempt);
bool vb_has_command_room(const struct vb_device *device);
/* Needs room. Nobody waits for the answer. */
void vb_submit_command(struct vb_device *device, const uint8_t *command);
/*
 * If the command succeeds, on_success runs as its answer is taken from the event queue: before any
 * later event or answer, and perhaps in another coroutine. It must not wait.
 */
int vb_run_command_then(struct vb_device *device, const uint8_t *command,
                        void (*on_success)(void *context), void *context);
void vb_take_answer(struct vb_device *device, const struct vb_event_entry *event);
/* Runs a command that is only a header. */
int vb_run_short_command(struct vb_device *device, enum vb_command_opcode opcode, uint32_t number,
                         struct vb_event_entry *answer);
/* Whether the engine has let go of an object's memory, after its destroy ended in this result. */
bool vb_engine_let_go(int result);

/* flush.c */

void vb_note_qp_error(struct vb_qp *qp);
void vb_resume_flush(struct vb_qp *qp);
void vb_flush_receives(struct vb_qp *qp);
void vb_submit_owed_flushes(struct vb_device *device);
void vb_cancel_flush(struct vb_qp *qp);

/* opcode.c */

struct vb_opcode_facts {
    enum vb_wc_opcode completes_as;
    uint8_t qp_types; /* bit N stands for vb_qp_type N */
    bool has_list;
    bool may_be_inline;
    bool is_remote; /* it has a remote address and key */
    bool has_immediate;
};

/* Needs an opcode below VB_WR_OPCODE_LIMIT. */
const struct vb_opcode_facts *vb_opcode_facts(enum vb_wr_opcode opcode);

/* request.c */

/* Whether the QP can take the request. *length is then that of its list. */
int vb_check_send(const struct vb_qp *qp, const struct vb_send_wr *wr, uint64_t *length);

/* srq.c */

/* Frees the slot of a receive and gives its id; false if no receive is posted there. */
bool vb_take_back_receive(struct vb_srq *srq, uint32_t slot, uint64_t *id);

/* cq.c */

/* It needs the ring's slots and slot_bytes. If it fails, the ring holds nothing. */
bool vb_build_cq_ring(struct vb_cq *cq, struct vb_cq_ring *ring, bool paged);
void vb_release_cq_ring(struct vb_device *device, struct vb_cq_ring *ring);
void vb_drop_oldest_cq_ring(struct vb_cq *cq);

/* poll.c */

void vb_consume_slots(struct vb_cq *cq, struct vb_cq_ring *ring, uint32_t slots);
/* Tells the engine of the slots consumed, if there are any. */
void vb_publish_consumed(struct vb_cq *cq, void (*publish)(struct vb_cq *cq));

/* resize.c */

uint32_t vb_count_cqes(const struct vb_cq *cq, const struct vb_cq_ring *ring);

/* purge.c */

void vb_purge_cq(struct vb_cq *cq, struct vb_qp *qp);

#endif
