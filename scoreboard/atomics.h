/* Atomics at the responder.
 *
 * A write does not say which atomic it is for, and many add the same number. So a write that some
 * waiting atomic explains is kept as a step, and the atomic's first answer must claim its own. */
#ifndef VB_SCOREBOARD_ATOMICS_H
#define VB_SCOREBOARD_ATOMICS_H

#include "scoreboard/board.h"

struct sb_atomic {
    TAILQ_ENTRY(sb_atomic) link;        /* Among its QP's, for as long as it may be replayed. */
    TAILQ_ENTRY(sb_atomic) engine_link; /* Until it is answered. */
    struct sb_qp *qp;
    int64_t psn;
    uint64_t delivered_at;
    uint64_t deliveries; /* Each allows one answer. */
    bool compares;
    uint64_t compare;
    uint64_t swap_or_add;
    bool answered;
    uint64_t original;
    uint64_t address; /* On the bus. */
    struct sb_buffer remote;
    struct sb_span remote_span;
};

struct sb_atomic *sb_add_atomic(struct sb_qp *qp, const struct sb_packet *packet, int64_t psn);
/* Returns true if the engine must still have the result. */
bool sb_repeat_atomic(struct sb_qp *qp, int64_t psn);
struct sb_atomic *sb_find_atomic(const struct sb_qp *qp, int64_t psn);
bool sb_check_atomic_answer(const struct sb_subject *about, struct sb_atomic *atomic);
void sb_close_atomics(struct sb_qp *qp);
void sb_clear_atomics(struct sb_qp *qp);

/* Returns how many of these bytes are an atomic's, or 0. */
uint32_t sb_land_atomic(struct vb_sb_engine *engine, struct sb_page *page, uint64_t address,
                        const uint8_t *bytes, uint32_t length);
/* Fails if an atomic waits at this address. */
void sb_reject_atomic_write(struct vb_sb_engine *engine, uint64_t address);
bool sb_fail_atomics(struct vb_sb_engine *engine, uint64_t address, uint32_t length);

void sb_check_steps_quiet(struct vb_sb_engine *engine);
void sb_forget_steps(struct sb_memory *memory);

#endif
