/*
 * Completion queues. One is polled only while a task waits for one of its completions, or when
 * asked, so a test can let it fill. What is polled goes to the end that it belongs to.
 */
#ifndef VB_TB_SEQUENCES_CQS_H
#define VB_TB_SEQUENCES_CQS_H

#include "tb/host.h"

struct vb_cq_options {
    uint32_t entries;
    uint32_t number;
    struct vb_doorbell_page *page; /* NULL: the host's */
    uint8_t event_queue;           /* see extra_event_queues in VB_HOST */
    bool wide_slots;
    bool paged;
};

#define VB_CQ(...) (&(struct vb_cq_options){.entries = 256, .number = VB_ANY_NUMBER, __VA_ARGS__})

struct vb_cq *vb_make_cq(struct vb_host *host, const struct vb_cq_options *options);
void vb_remove_cq(struct vb_cq *cq);

/* Returns 0, or why it was refused: VB_ERROR_BACKLOG or VB_COMMAND_STATUS_BUSY for a shrink. */
int vb_try_resize(struct vb_cq *cq, uint32_t entries);

/* Holds an event back for so many CQEs or ticks. vb_settle waits out the period. */
void vb_moderate(struct vb_cq *cq, uint16_t count, uint16_t period);

/* Polls it empty now, and returns how many completions it held. */
unsigned vb_poll(struct vb_cq *cq);

/* Asks for one event; vb_expect_event(host, VB_EVENT_TYPE_COMPLETION, cq->number) takes it. */
void vb_arm(struct vb_cq *cq, bool solicited_only);

#endif
