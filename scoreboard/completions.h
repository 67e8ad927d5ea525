/* What the checks of send and receive completions share. */
#ifndef VB_SCOREBOARD_COMPLETIONS_H
#define VB_SCOREBOARD_COMPLETIONS_H

#include "scoreboard/qp.h"

/* Where a ring format and its provider depart from verbs. */
struct sb_deviations {
    enum vb_sb_status rnr_retry_exceeded;
    enum vb_sb_status bad_response;
    /* An error is reported on the oldest request in the ring, which may be an unsignalled one that
     * has succeeded; the request that failed is then flushed. */
    bool error_lands_on_oldest;
    /* The receive that an RDMA write with immediate takes may complete as a plain receive. */
    bool write_immediate_as_receive;
    /* An arm does not say how far software had polled, so a completion that is polled while its
     * doorbell is on the way raises no event. */
    bool polling_overtakes_arm;
    /* Without SQE, a send that fails on UC or UD takes the QP to ERR. */
    bool has_sqe;
    /* What the completion of a datagram says. The index gives way to an immediate. */
    bool gives_source_mac;
    bool gives_pkey_index;
};

const struct sb_deviations *sb_deviations_of(const struct sb_qp *qp);
bool sb_has_sqe(const struct sb_qp *qp);

/* A polled completion was written after `written_after`. An error counts as solicited. */
void sb_note_written(const struct sb_qp *qp, struct sb_cq *cq, uint64_t written_after,
                     bool solicited);

/* Checks the first error of a queue. `errors` are those that the work request has a cause for; it
 * may be flushed instead if the QP has one of `flush_causes`. */
bool sb_check_first_error(struct sb_qp *qp, const struct sb_subject *about,
                          enum vb_sb_status status, unsigned errors, unsigned flush_causes);
bool sb_expect_flush(const struct sb_subject *about, enum vb_sb_status status);

#endif
