/* The half of the format seam that fills CQs, and the steps that most formats share. */
#ifndef VB_MODEL_FORMAT_CQ_H
#define VB_MODEL_FORMAT_CQ_H

#include "model/roce.h"

/* Where the producer goes on in the new ring of a resize. */
enum resizing {
    RESIZE_REFUSED,
    RESIZE_STARTS_AFRESH,
    RESIZE_MARKS, /* it ends the old ring with a CQE, and counts on */
    RESIZE_COUNTS_ON,
    RESIZE_KEEPS_SLOT,
};

struct cq_encoder {
    enum resizing resizing;
    bool fills_every_slot; /* else one always stays free */

    /* NULL, or what is wrong in words. */
    const char *(*objection_to_cq)(const struct vb_create_cq_command *command);

    /* Beats of the record to read for an errand, and where each is. They are read in this order. */
    unsigned (*record_beats)(enum vb_cq_errand errand);
    unsigned (*record_offset)(unsigned beat_index);
    void (*read_record)(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                        const uint8_t *beat);

    unsigned (*slot_beats)(bool wide);
    unsigned (*cqe_slots)(const struct vb_completion *completion, bool wide);
    /* Slots from a consumer index up to the producer; the second is for that of an arm request. */
    uint32_t (*backlog)(const struct vb_cq_context *cq, uint32_t consumer);
    uint32_t (*unpolled)(const struct vb_cq_context *cq, uint32_t consumer);
    /* Moves the producer on by a slot. Returns the slot, and whether it is on an odd lap. */
    uint32_t (*take_slot)(struct vb_cq_context *cq, bool *odd_lap);
    /* Beats count through all the slots of a CQE. */
    void (*encode_beat)(const struct vb_cqe_write *write, unsigned beat_index, bool odd_lap,
                        uint8_t *beat);
};

extern const struct cq_encoder vb_irdma_cq_encoder;
extern const struct cq_encoder vb_mlx5_cq_encoder;
extern const struct cq_encoder vb_mlx4_cq_encoder;
extern const struct cq_encoder vb_tavor_cq_encoder;
extern const struct cq_encoder vb_arbel_cq_encoder;
extern const struct cq_encoder vb_hns_cq_encoder;

/* The rest is for a CQ whose slots are a power of two, and whose producer counts CQEs. */

static inline const char *objection_to_counting_cq(const struct vb_create_cq_command *command,
                                                   bool has_wide_slots, unsigned record_bytes)
{
    if (command->slots < 2 || command->slots & (command->slots - 1))
        return "slots is not a power of two from 2 on";
    if (command->wide_slots && !has_wide_slots)
        return "the format has no wide slots";
    return command->record_address % record_bytes ? "record_address is not aligned" : NULL;
}

/* The arm doorbell says all that the record would. */
static inline unsigned one_beat_unless_armed(enum vb_cq_errand errand)
{
    return errand != VB_CQ_ERRAND_ARM;
}

static inline unsigned start_of_record(unsigned beat_index)
{
    (void)beat_index;
    return 0;
}

static inline unsigned one_beat_unless_wide(bool wide)
{
    return wide ? 2 : 1;
}

static inline unsigned one_slot(const struct vb_completion *completion, bool wide)
{
    (void)completion, (void)wide;
    return 1;
}

static inline uint32_t counted_backlog(const struct vb_cq_context *cq, uint32_t consumer)
{
    return wrap24(cq->producer - consumer);
}

static inline uint32_t take_counted_slot(struct vb_cq_context *cq, bool *odd_lap)
{
    uint32_t count = cq->producer;

    cq->producer = wrap24(count + 1);
    *odd_lap = count & cq->slots;
    return count & (cq->slots - 1);
}

#endif
