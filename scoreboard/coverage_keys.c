/* Samples of keys. Each classifier gives a position on the axis of its name in coverage_model.c. */
#include "scoreboard/coverage_model.h"
#include "scoreboard/coverage_samples.h"

#include <strings.h>

uint8_t sb_classify_key(const struct sb_mapping *mapping)
{
    enum { REGION, CONTIGUOUS, PRIVILEGED };
    const struct sb_key *key = mapping->key;

    if (key->kind != VB_SB_REGION)
        return PRIVILEGED + key->kind;
    if (key->privileged)
        return PRIVILEGED;
    return mapping->contiguous ? CONTIGUOUS : REGION;
}

void sb_cover_key_use(const struct sb_qp *qp, const struct sb_buffer *buffer, uint64_t length)
{
    for (size_t i = 0; i < buffer->count && length; i++) {
        const struct sb_span *span = &buffer->spans[i];

        if (span->has_served)
            SB_SAMPLE(SB_ABOUT(.qp = qp), SB_KEY_USE, span->key_class, ffs((int)span->right),
                      span->zero_based);
        length -= MIN(length, span->sge.length);
    }
}

void sb_cover_key_refusal(const struct sb_qp *qp, const struct sb_buffer *buffer)
{
    for (size_t index = 0; index < buffer->count; index++) {
        const struct sb_span *span = &buffer->spans[index];
        if (span->check != SB_KEY_ALLOWS) {
            SB_SAMPLE(SB_ABOUT(.qp = qp), SB_KEY_REFUSAL, (span->right & SB_REMOTE_RIGHTS) != 0,
                      span->check - SB_KEY_MISSING);
            return;
        }
    }
}

void sb_cover_remote_refusal(struct sb_qp *qp, int64_t psn)
{
    const struct sb_message *message = sb_find_message(&qp->responder, psn);
    const struct sb_atomic *atomic = sb_find_atomic(qp, psn);
    const struct sb_read *read = TAILQ_FIRST(&qp->responder.reads);

    while (read && (psn < read->first_psn || psn >= read->end_psn))
        read = TAILQ_NEXT(read, link);
    if (read || atomic)
        sb_cover_key_refusal(qp, read ? &read->remote : &atomic->remote);
    else if (message)
        sb_cover_key_refusal(qp, &message->remote);
}

enum key_request {
    BIND_1,
    FREE_1,
    BIND_2,
    FAST_REGISTER,
    INVALIDATE,
    READ_INVALIDATE,
    SEND_INVALIDATE,
    RECEIVED_INVALIDATE
};

static enum key_request key_request_of(const struct sb_request *request)
{
    const struct sb_key_change *change = request->change;

    if (!change)
        return SEND_INVALIDATE;
    if (change->kind == SB_INVALIDATION)
        return sb_is_read(request) ? READ_INVALIDATE : INVALIDATE;
    if (change->kind == SB_REGISTRATION)
        return FAST_REGISTER;
    if (change->config.kind == VB_SB_WINDOW_2)
        return BIND_2;
    return change->config.length ? BIND_1 : FREE_1;
}

static void cover_change(const struct sb_qp *qp, enum key_request request, enum vb_sb_status status)
{
    enum { SUCCESS, REFUSED, FLUSHED };
    enum vb_sb_status refusal =
        request == SEND_INVALIDATE ? VB_SB_REMOTE_ACCESS : VB_SB_WINDOW_BIND;

    if (status == refusal)
        SB_SAMPLE(SB_ABOUT(.qp = qp), SB_KEY_REQUEST, qp->config.format, request, REFUSED);
    else if (status == VB_SB_SUCCESS || status == VB_SB_FLUSHED)
        SB_SAMPLE(SB_ABOUT(.qp = qp), SB_KEY_REQUEST, qp->config.format, request,
                  status == VB_SB_SUCCESS ? SUCCESS : FLUSHED);
}

void sb_cover_key_request(const struct sb_qp *qp, const struct sb_request *request,
                          enum vb_sb_status status)
{
    cover_change(qp, key_request_of(request), status);
}

void sb_cover_received_invalidation(const struct sb_qp *qp, enum vb_sb_status status)
{
    /* Any QP carries it out, but both the request and the key then come from another format. */
    if (sb_format_has(qp->config.format, SB_HAS_WINDOWS))
        cover_change(qp, RECEIVED_INVALIDATE, status);
}

void sb_cover_key_destroy(const struct vb_sb_engine *engine, const struct sb_key *key,
                          bool accepted)
{
    enum { REFUSED = 2 };
    const struct sb_mapping *mapping = TAILQ_FIRST(&key->mappings);

    SB_SAMPLE(SB_ABOUT(.engine = engine), SB_KEY_DESTROY, key->kind,
              accepted ? mapping && !LIST_EMPTY(&mapping->spans) : REFUSED);
}
