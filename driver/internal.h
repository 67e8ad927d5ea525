/* What the driver's files share. */
#ifndef VB_DRIVER_INTERNAL_H
#define VB_DRIVER_INTERNAL_H

#include "driver/driver.h"

/* All that the driver takes from a C library. A freestanding compiler has no <string.h>. */
void *memcpy(void *restrict destination, const void *restrict source, size_t bytes);
void *memset(void *destination, int value, size_t bytes);

enum { VB_PD_LIMIT = 1 << 24 };

/* What the driver remembers of a request until it completes. */
struct vb_posted_request {
    uint64_t id;
    uint32_t length;
    uint16_t first_slot; /* in the ring */
    uint16_t slots;      /* with the padding before it */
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

static inline void vb_set_register(const struct vb_device *device, enum vb_reg address,
                                   uint64_t value)
{
    device->port.write_register(device->port.context, address, value, sizeof value);
}

/* The slot that a count of slots leads to. */
static inline uint8_t *vb_queue_slot(const struct vb_work_queue *queue, uint32_t count)
{
    return queue->ring.host + ((size_t)(count % queue->shape.slots) << queue->shape.stride_log);
}

static inline struct vb_posted_request *vb_queue_request(const struct vb_work_queue *queue,
                                                         uint32_t count)
{
    return (struct vb_posted_request *)queue->requests.host + count % queue->shape.slots;
}

static inline uint32_t vb_outstanding(const struct vb_work_queue *queue)
{
    return queue->posted - queue->completed;
}

/* resources.c */

/* Asking for 0 bytes succeeds and leaves a block that is safe to release. */
bool vb_allocate_block(struct vb_device *device, struct vb_block *block,
                       enum vb_block_purpose purpose, uint32_t object, uint64_t bytes);
void vb_release_block(struct vb_device *device, struct vb_block *block);

bool vb_create_directory(struct vb_device *device, struct vb_directory *directory, uint32_t size);
/* *number may be VB_ANY_NUMBER, and is then replaced. */
bool vb_claim_number(struct vb_directory *directory, uint32_t *number, void *object);
void vb_free_number(struct vb_directory *directory, uint32_t number);
void *vb_find_object(const struct vb_directory *directory, uint32_t number);

/* command.c */

uint64_t vb_get_register(const struct vb_device *device, enum vb_reg address);
struct vb_status_reg vb_get_status(const struct vb_device *device);
/* One turn of a waiting loop. If the port gives up, it sets device->failure. */
void vb_wait_turn(struct vb_device *device, uint32_t attempt);
bool vb_has_command_room(const struct vb_device *device);
/* Needs room. Nobody waits for the answer. */
void vb_submit_command(struct vb_device *device, const uint8_t *command);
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

/* poll.c */

void vb_purge_cq(struct vb_cq *cq, uint32_t qp_number);

#endif
