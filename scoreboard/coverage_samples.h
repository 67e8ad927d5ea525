/* The observations that coverage samples. Each comes after its checks, and before the scoreboard
 * forgets what it is about. No check reads what these functions write. */
#ifndef VB_SCOREBOARD_COVERAGE_SAMPLES_H
#define VB_SCOREBOARD_COVERAGE_SAMPLES_H

#include "scoreboard/qp.h"
#include "scoreboard/srq.h"

/* ---- coverage_samples.c: completions ---- */

/* Signalled or not. */
void sb_cover_send_success(struct sb_qp *qp, const struct sb_request *request);
void sb_cover_send_polled(struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status);
void sb_cover_receive_polled(struct sb_qp *qp, const struct sb_receive *receive,
                             const struct sb_message *message, enum vb_sb_status status);

/* ---- coverage_control.c: commands and events ---- */

void sb_cover_modify(const struct sb_qp *qp, bool accepted);
void sb_cover_query(const struct sb_qp *qp, const struct vb_sb_qp_attributes *answer);
void sb_cover_destroy(const struct sb_qp *qp);
void sb_cover_qp_event(const struct sb_qp *qp, enum vb_sb_event event);
void sb_cover_recovery(const struct sb_qp *qp);
void sb_cover_migration(const struct sb_qp *qp, enum sb_trigger trigger);

void sb_cover_srq_event(const struct sb_srq *srq, bool is_error);
void sb_cover_srq_query(const struct sb_srq *srq, uint32_t limit);

void sb_cover_arm(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool solicited_only);
void sb_cover_cq_event(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool is_error);
void sb_cover_resize(const struct vb_sb_engine *engine, const struct sb_cq *cq, bool accepted,
                     bool holding);

/* ---- coverage_wire.c ---- */

enum sb_drop {
    SB_NO_DROP,
    SB_DROP_SERVICE,
    SB_DROP_SOURCE,
    SB_DROP_PKEY,
    SB_DROP_QKEY,
    SB_DROP_NO_RECEIVE,
    SB_DROP_SEQUENCE,
    SB_DROP_UNFINISHED,
    SB_DROP_LENGTH,
};

void sb_cover_rewind(struct sb_qp *qp, const struct sb_request *request, int64_t psn);
void sb_cover_request_delivered(const struct sb_qp *qp, const struct sb_packet *packet,
                                int64_t psn);
void sb_cover_acknowledgement(const struct sb_qp *qp, const struct sb_packet *packet);
void sb_cover_atomic(const struct sb_atomic *atomic, uint64_t original);
void sb_cover_drop(const struct sb_qp *qp, enum sb_drop reason);
void sb_cover_special_qp(const struct sb_qp *qp, bool other_pkey, bool other_qkey);
void sb_cover_partition(const struct sb_qp *qp, bool own_is_full, bool packets_is_full);

/* ---- coverage_keys.c ---- */

uint8_t sb_classify_key(const struct sb_mapping *mapping);
/* Its first `length` bytes have moved. */
void sb_cover_key_use(const struct sb_qp *qp, const struct sb_buffer *buffer, uint64_t length);
void sb_cover_key_refusal(const struct sb_qp *qp, const struct sb_buffer *buffer);
void sb_cover_remote_refusal(struct sb_qp *qp, int64_t psn);
void sb_cover_key_request(const struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status);
void sb_cover_received_invalidation(const struct sb_qp *qp, enum vb_sb_status status);
void sb_cover_key_destroy(const struct vb_sb_engine *engine, const struct sb_key *key,
                          bool accepted);

#endif
