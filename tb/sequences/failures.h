/* What must follow when a request or a QP fails. */
#ifndef VB_TB_SEQUENCES_FAILURES_H
#define VB_TB_SEQUENCES_FAILURES_H

#include "tb/sequences/work.h"

/* The QP has failed by itself: it raises this event, flushes all that is left, and is in ERR. */
void vb_expect_failed(struct vb_end *end, enum vb_event_type event);

/*
 * Posts the request with a good one ahead of it and two behind. The first must succeed, the
 * request must end with this status, and the rest must be flushed. The QP must then be in ERR and
 * flush a receive too or, if its type and format have that state, be in SQE.
 */
void vb_post_doomed(struct vb_end *end, const struct vb_work *work, enum vb_wc_status status);

/* The request must fail both ends of an RC pair for its remote key. They are then reconnected. */
void vb_expect_access_refused(struct vb_end *from, const struct vb_work *work);

/* Makes a slice that fails one key check, and would pass the others. */
enum vb_key_flaw {
    VB_FLAW_KEY_BYTE,
    VB_FLAW_DESTROYED_KEY,
    VB_FLAW_KEY_OUTSIDE_TABLE,
    VB_FLAW_OTHER_PD,
    VB_FLAW_BEFORE_START,
    VB_FLAW_PAST_END,
    VB_FLAW_ADDRESS_WRAPS,
    VB_FLAW_RIGHTS, /* it has all rights but the one needed */
    VB_KEY_FLAWS
};
struct vb_sge vb_flawed_slice(struct vb_host *host, enum vb_key_flaw flaw, unsigned right_needed);

/* Takes the successes that came before a failure, and returns the first other status. */
enum vb_wc_status vb_first_send_error(struct vb_end *end);

/* Takes all that is outstanding on a QP in ERR, whatever became of it. Returns how many flushed. */
unsigned vb_drain(struct vb_end *end);

#endif
