/* The observations that coverage samples. Each comes after its checks, and before the scoreboard
 * forgets what it is about. No check reads what these functions write. */
#ifndef VB_SCOREBOARD_COVERAGE_SAMPLES_H
#define VB_SCOREBOARD_COVERAGE_SAMPLES_H

#include "scoreboard/qp.h"

/* Signalled or not. */
void sb_cover_send_success(struct sb_qp *qp, const struct sb_request *request);
void sb_cover_send_polled(struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status);
void sb_cover_receive_polled(struct sb_qp *qp, const struct sb_receive *receive,
                             enum vb_sb_status status);

void sb_cover_modify(const struct sb_qp *qp, bool accepted);
void sb_cover_destroy(const struct sb_qp *qp);
void sb_cover_qp_event(const struct sb_qp *qp, enum vb_sb_event event);

void sb_cover_rewind(struct sb_qp *qp, const struct sb_request *request, int64_t psn);
void sb_cover_request_delivered(const struct sb_qp *qp, const struct sb_packet *packet,
                                int64_t psn);
void sb_cover_acknowledgement(const struct sb_qp *qp, const struct sb_packet *packet);

void sb_cover_arm(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool solicited_only);
void sb_cover_cq_event(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool is_error);

#endif
