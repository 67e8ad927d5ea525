/* What the checks of send and receive completions share. */
#ifndef VB_SCOREBOARD_COMPLETIONS_H
#define VB_SCOREBOARD_COMPLETIONS_H

#include "scoreboard/qp.h"

/* A polled completion was written after `written_after`. An error counts as solicited. */
void sb_note_written(const struct sb_qp *qp, struct sb_cq *cq, uint64_t written_after,
                     bool solicited);

/* Checks the first error of a queue. `errors` are those that the work request has a cause for; it
 * may be flushed instead if the QP has one of `flush_causes`. */
bool sb_check_first_error(struct sb_qp *qp, const struct sb_subject *about,
                          enum vb_sb_status status, unsigned errors, unsigned flush_causes);
bool sb_expect_flush(const struct sb_subject *about, enum vb_sb_status status);

#endif
