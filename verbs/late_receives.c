/*
 * A receive that is posted to a QP in ERR must be flushed. Some providers only count it in a
 * record, and the engine does not poll memory, so the records of such QPs are watched from here.
 */
#include "verbs/kernel.h"

#include <sys/timerfd.h>
#include <unistd.h>

enum { PERIOD_NANOSECONDS = 20000000 };

static void set_period(const struct vb_kernel *kernel, long nanoseconds)
{
    struct timespec period = {.tv_nsec = nanoseconds};

    timerfd_settime(kernel->receive_timer, 0, &(struct itimerspec){period, period}, NULL);
}

int vb_flush_posted_receives(struct vb_qp_object *qp)
{
    struct vb_flush_qp_command flush = {VB_COMMAND_OPCODE_FLUSH_QP, .rq = true,
                                        .number = qp->qp.number};
    uint8_t command[VB_COMMAND_BYTES];

    vb_flush_qp_command_pack(&flush, command);
    return vb_errno_of(vb_run_command(&qp->object.context->kernel->adapter.device, command, NULL));
}

void vb_stop_watching_receives(struct vb_qp_object *qp)
{
    struct vb_kernel *kernel = qp->object.context->kernel;

    if (!qp->is_watched)
        return;
    qp->is_watched = false;
    LIST_REMOVE(qp, next_watched);
    if (LIST_EMPTY(&kernel->watched_qps))
        set_period(kernel, 0);
}

void vb_follow_qp_state(struct vb_qp_object *qp)
{
    struct vb_kernel *kernel = qp->object.context->kernel;

    if (qp->qp.state != VB_QP_STATE_ERR) {
        vb_stop_watching_receives(qp);
    } else if (qp->receive_record != 0 && !qp->is_watched) {
        if (LIST_EMPTY(&kernel->watched_qps))
            set_period(kernel, PERIOD_NANOSECONDS);
        qp->is_watched = true;
        /* The engine may have flushed before the last receives were posted. */
        qp->record_when_flushed = UINT64_MAX;
        LIST_INSERT_HEAD(&kernel->watched_qps, qp, next_watched);
    }
}

static void look_at_records(void *context, short events)
{
    struct vb_kernel *kernel = context;
    struct vb_qp_object *qp;
    uint64_t periods;
    uint32_t record;

    (void)events;
    if (read(kernel->receive_timer, &periods, sizeof periods) < 0)
        return;
    LIST_FOREACH (qp, &kernel->watched_qps, next_watched) {
        if (vb_read_client(qp->client, qp->receive_record, &record, sizeof record) &&
            record != qp->record_when_flushed) {
            qp->record_when_flushed = record;
            vb_flush_posted_receives(qp);
        }
    }
}

void vb_watch_late_receives(struct vb_kernel *kernel, struct vb_watch_list *list)
{
    vb_watch(list, kernel->receive_timer, POLLIN, look_at_records, kernel);
}
