/*
 * The driver's part in flushing a QP. The engine flushes what it finds on entering ERR, and sends
 * again at each doorbell; a later receive, and a flush that a bus error stopped, need FLUSH_QP.
 * Posting and polling must not wait, so a QP that finds the command ring full joins a list.
 */
#include "driver/internal.h"

/* A ring that can never be read would otherwise raise QP_FATAL for ever. */
enum { MAX_RESUMES_WITHOUT_PROGRESS = 64 };

static bool owes_flush(const struct vb_qp *qp)
{
    return qp->sq.flush_owed || qp->rq.flush_owed;
}

void vb_cancel_flush(struct vb_qp *qp)
{
    struct vb_qp **link = &qp->device->flushes_owed;

    if (!owes_flush(qp))
        return;
    while (*link != qp)
        link = &(*link)->next_flush;
    *link = qp->next_flush;
    qp->sq.flush_owed = false;
    qp->rq.flush_owed = false;
}

static void pack_flush(const struct vb_qp *qp, bool sq, bool rq, uint8_t *command)
{
    struct vb_flush_qp_command flush = {
        .opcode = VB_COMMAND_OPCODE_FLUSH_QP, .sq = sq, .rq = rq, .number = qp->number};

    vb_flush_qp_command_pack(&flush, command);
}

void vb_submit_owed_flushes(struct vb_device *device)
{
    while (device->flushes_owed && vb_has_command_room(device)) {
        struct vb_qp *qp = device->flushes_owed;
        uint8_t command[VB_COMMAND_BYTES];

        pack_flush(qp, qp->sq.flush_owed, qp->rq.flush_owed, command);
        vb_cancel_flush(qp);
        vb_submit_command(device, command);
    }
}

static void owe_flush(struct vb_qp *qp, struct vb_work_queue *queue)
{
    if (!owes_flush(qp)) {
        qp->next_flush = qp->device->flushes_owed;
        qp->device->flushes_owed = qp;
    }
    queue->flush_owed = true;
}

void vb_flush_receives(struct vb_qp *qp)
{
    if (vb_outstanding(&qp->rq) > 0)
        owe_flush(qp, &qp->rq);
    vb_submit_owed_flushes(qp->device);
}

void vb_note_qp_error(struct vb_qp *qp)
{
    if (qp->state == VB_QP_STATE_ERR)
        return;
    qp->state = VB_QP_STATE_ERR;
    /* The engine may have flushed before the last receives were posted. */
    vb_flush_receives(qp);
}

void vb_resume_flush(struct vb_qp *qp)
{
    qp->state = VB_QP_STATE_ERR;
    if (qp->flush_resumes == MAX_RESUMES_WITHOUT_PROGRESS)
        return;
    qp->flush_resumes++;
    if (vb_outstanding(&qp->sq) > 0)
        owe_flush(qp, &qp->sq);
    /* Only the engine knows what the QP has taken from its SRQ. */
    if (qp->srq && qp->page)
        owe_flush(qp, &qp->rq);
    vb_flush_receives(qp);
}

int vb_flush_qp(struct vb_qp *qp, bool sq, bool rq)
{
    uint8_t command[VB_COMMAND_BYTES];

    pack_flush(qp, sq, rq, command);
    return vb_run_command(qp->device, command, NULL);
}
