/* What the engine says of a QP or an SRQ. */
#include "driver/internal.h"

static int ask(struct vb_device *device, uint32_t number, enum vb_query_part part,
               struct vb_event_entry *answer)
{
    struct vb_query_qp_command query = {
        .opcode = VB_COMMAND_OPCODE_QUERY_QP, .part = part, .number = number};
    uint8_t command[VB_COMMAND_BYTES];

    vb_query_qp_command_pack(&query, command);
    return vb_run_command(device, command, answer);
}

int vb_query_qp(struct vb_qp *qp, struct vb_qp_report *report)
{
    struct vb_event_entry answer;
    int result = ask(qp->device, qp->number, VB_QUERY_PART_ATTRIBUTES, &answer);

    if (result == 0)
        *report = vb_qp_report_unpack(answer.report);
    return result;
}

static int query_path(struct vb_qp *qp, enum vb_query_part part, struct vb_path_report *report)
{
    struct vb_event_entry answer;
    int result = ask(qp->device, qp->number, part, &answer);

    if (result == 0)
        *report = vb_path_report_unpack(answer.report);
    return result;
}

int vb_query_qp_fully(struct vb_qp *qp, struct vb_full_qp_report *report)
{
    int result = vb_query_qp(qp, &report->attributes);

    if (result == 0)
        result = query_path(qp, VB_QUERY_PART_PATH, &report->path);
    if (result == 0)
        result = query_path(qp, VB_QUERY_PART_ALTERNATE_PATH, &report->alternate_path);
    return result;
}

int vb_query_srq(struct vb_srq *srq, struct vb_srq_report *report)
{
    struct vb_event_entry answer;
    int result = ask(srq->device, srq->number, VB_QUERY_PART_SRQ, &answer);

    if (result == 0)
        *report = vb_srq_report_unpack(answer.report);
    return result;
}
