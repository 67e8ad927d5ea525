/* A QP's receive completions come in the order of its messages, and its receives in the order of
 * posting. */
#include "scoreboard/completions.h"
#include "scoreboard/coverage_samples.h"
#include "scoreboard/srq.h"

/* A completion, and the receive and message that it is taken to be for. */
struct match {
    struct sb_qp *qp;
    const struct vb_sb_completion *completion;
    struct sb_receive *receive;
    struct sb_message *message;
};

#define ABOUT(match) SB_ABOUT(.qp = (match)->qp, .receive = (match)->receive)

static enum vb_sb_completed expected_opcode(const struct match *match)
{
    bool plain =
        match->message->kind == SB_SEND || (sb_format_of(match->qp)->write_immediate_as_receive &&
                                            match->completion->opcode == VB_SB_COMPLETED_RECEIVE);
    return plain ? VB_SB_COMPLETED_RECEIVE : VB_SB_COMPLETED_RECEIVE_WRITE_IMMEDIATE;
}

/* Several entries of the table may match. */
static unsigned expected_pkey_index(const struct match *match)
{
    const struct vb_sb_engine *engine = match->qp->engine;
    unsigned index = match->completion->pkey_index;
    uint16_t pkey = match->message->source.pkey;

    if (index < VB_SB_PKEYS && sb_pkeys_match(engine->pkeys[index], pkey))
        return index;
    return sb_find_pkey(engine, pkey);
}

/* A field that counts only under a condition. */
static struct sb_difference given(bool condition, const char *field, uint64_t seen,
                                  uint64_t expected)
{
    return (struct sb_difference){field, seen, condition ? expected : seen};
}

static struct sb_difference first_difference(const struct match *match)
{
    const struct vb_sb_completion *seen = match->completion;
    const struct sb_message *message = match->message;
    const struct sb_format *format = sb_format_of(match->qp);
    bool is_datagram = match->qp->config.type == VB_SB_UD;
    bool invalidates =
        message->invalidation && sb_format_has(match->qp->config.format, SB_HAS_WINDOWS);
    bool has_index = sb_is_gsi(match->qp) && format->gives_pkey_index && !message->has_immediate;
    const struct sb_difference fields[] = {
        {"the completion's opcode", seen->opcode, expected_opcode(match)},
        {"the completion's length", seen->length, message->length},
        {"the completion's immediate flag", seen->has_immediate, message->has_immediate},
        given(message->has_immediate, "the completion's immediate", seen->immediate,
              message->immediate),
        {"the completion's invalidate flag", seen->has_invalidated, invalidates},
        given(invalidates, "the invalidated key", seen->invalidated_key, message->immediate),
        given(is_datagram, "the completion's GRH flag", seen->has_grh, true),
        given(is_datagram, "the source QP", seen->source_qpn, message->source.qpn),
        given(is_datagram && format->gives_source_mac, "the source MAC", seen->source_mac,
              message->source.mac),
        {"the P_Key index", seen->pkey_index,
         has_index ? expected_pkey_index(match) : seen->pkey_index},
    };

    return sb_first_difference(fields, sizeof fields / sizeof *fields);
}

/* ---- Which receive, and which message? ---- */

static struct sb_receive *find_receive(struct sb_qp *qp, uint64_t id)
{
    struct sb_pool *pool = qp->pool;
    struct sb_receive *receive = TAILQ_FIRST(&pool->receives);

    while (pool->srq && receive && receive->id != id)
        receive = TAILQ_NEXT(receive, link);
    const struct sb_subject *about = SB_ABOUT(.qp = qp, .receive = receive);

    if (!receive)
        sb_fail(about, "receive %#" PRIx64 " completes, but none is outstanding", id);
    else if (pool->srq && pool->unused && receive->number >= pool->unused->number)
        sb_fail(about, "it completes, but too few messages have come for the SRQ to reach it");
    else if (receive->number < qp->responder.next_receive_number)
        sb_fail(about, "it completes after one that was posted later");
    else if (sb_expect(about, "the completion's id", id, receive->id))
        return receive;
    return NULL;
}

static bool is_lone_error(const struct match *match)
{
    unsigned errors = sb_lone_errors(match->qp, match->receive, match->message);
    return errors & SB_STATUS_BIT(match->completion->status);
}

static bool explains(const struct match *match)
{
    const struct sb_message *message = match->message;
    enum vb_sb_status status = match->completion->status;

    if (status == VB_SB_FLUSHED)
        return !message->claim.passed_on;
    if (status != VB_SB_SUCCESS)
        return is_lone_error(match) ||
               sb_receive_errors(match->qp, match->receive, message) & SB_STATUS_BIT(status);
    return message->complete && !message->target.lost && !first_difference(match).field &&
           sb_receive_holds(match->receive, message) &&
           sb_seems_landed(&match->qp->responder.request_data, &message->target);
}

static struct sb_message *next_claim(const struct sb_message *message)
{
    return TAILQ_NEXT(message, claim.qp_link);
}

/* Of two messages that look the same, the earlier may have been dropped and the later taken. */
static void excuse_twin(struct match twin)
{
    do
        twin.message = next_claim(twin.message);
    while (twin.message && !sb_is_owed(twin.message));
    if (twin.message && explains(&twin))
        twin.message->claim.assured = false;
}

/* Takes the oldest claim that explains the completion, but passes over none that is owed. If there
 * is none, it takes the likeliest, for the checks to say what is wrong. */
static struct sb_message *choose_claim(struct match match)
{
    struct sb_message *likeliest = TAILQ_FIRST(&match.qp->responder.claims);

    while (likeliest && likeliest->is_void && match.completion->status == VB_SB_SUCCESS)
        likeliest = next_claim(likeliest);
    if (match.qp->config.type == VB_SB_RC)
        return likeliest;
    for (match.message = likeliest; match.message; match.message = next_claim(match.message)) {
        if (sb_is_owed(match.message))
            return match.message;
        if (explains(&match)) {
            excuse_twin(match);
            return match.message;
        }
        if (match.message->complete || !likeliest->complete)
            likeliest = match.message;
    }
    return likeliest;
}

/* ---- The checks ---- */

static bool check_success(const struct match *match)
{
    const struct sb_subject *about = ABOUT(match);
    struct sb_qp *qp = match->qp;
    struct sb_message *message = match->message;
    int64_t missing = message ? message->first_psn : 0;

    if (!message || !message->complete)
        return sb_fail(about, "it succeeds, but no whole message was delivered for it");
    if (match->receive->malformed)
        return sb_fail(about, "it succeeds, but it is malformed");
    if (!sb_change_may_succeed(message->invalidation))
        return sb_fail(about, "it succeeds, but key %#x cannot be invalidated", message->immediate);
    if (!sb_has_landed(&qp->responder.request_data, message->end_psn, &missing) ||
        message->target.lost)
        return sb_fail(about, "it succeeds, but the payload of PSN %#x is not in memory",
                       sb_wire_psn(missing));
    if (message->claim.live && !sb_receive_holds(match->receive, message))
        return sb_fail(about, "it succeeds, but was not written with just the message with PSN %#x",
                       sb_wire_psn(message->first_psn));

    struct sb_difference difference = first_difference(match);
    bool is_certain = qp->config.type == VB_SB_RC || sb_is_owed(message);
    sb_note_written(qp, qp->receive_cq, message->due_at, message->solicited && is_certain);
    return sb_expect(about, difference.field, difference.seen, difference.expected);
}

/* The first error keeps its cause: a flush needs one from outside this queue. */
static bool check_first_error(const struct match *match)
{
    struct sb_qp *qp = match->qp;
    enum vb_sb_status status = match->completion->status;

    if (!sb_check_first_error(qp, ABOUT(match), status,
                              sb_receive_errors(qp, match->receive, match->message),
                              SB_ANY_CAUSE & ~SB_CAUSES_IN_RECEIVE))
        return false;
    if (qp->config.type == VB_SB_RC && match->message && match->message->answered &&
        !match->message->is_void && !sb_may_have_failed(qp, SB_CAUSES_CATASTROPHIC))
        return sb_fail(ABOUT(match), "it fails, but its message was acknowledged");
    if (status != VB_SB_FLUSHED) {
        qp->life.causes |= SB_CAUSE_RECEIVE_FAULT;
        sb_note_written(qp, qp->receive_cq, match->receive->posted_at, true);
    }
    qp->responder.reported_error = true;
    sb_note_failure(qp);
    return true;
}

static bool check_status(const struct match *match)
{
    struct sb_qp *qp = match->qp;

    if (qp->pool->srq && !match->message)
        return sb_fail(ABOUT(match), "it completes, but no message has made this QP take one");
    if (qp->responder.reported_error)
        return sb_expect_flush(ABOUT(match), match->completion->status);
    if (match->completion->status == VB_SB_SUCCESS)
        return check_success(match);
    if (!match->message || !is_lone_error(match))
        return check_first_error(match);
    qp->receive_cq->troubled = true;
    sb_note_written(qp, qp->receive_cq, match->message->due_at, true);
    return true;
}

static void settle_message(const struct match *match)
{
    struct sb_message *message = match->message;
    enum vb_sb_status status = match->completion->status;

    message->polled_errors = status == VB_SB_SUCCESS ? 0 : SB_STATUS_BIT(status);
    if (status == VB_SB_SUCCESS || status == VB_SB_WINDOW_BIND)
        sb_end_change(message->invalidation,
                      status == VB_SB_SUCCESS ? SB_TOOK_EFFECT : SB_HAD_NO_EFFECT);
    if (match->qp->pool->srq)
        sb_note_srq_take(match->qp->pool->srq, match->receive, message);
}

void sb_receive_polled(struct sb_qp *qp, const struct vb_sb_completion *completion)
{
    struct match match = {qp, completion, find_receive(qp, completion->id), NULL};

    if (!match.receive)
        return;
    match.message = sb_makes_claims(qp) ? choose_claim(match) : match.receive->message;
    if (!check_status(&match))
        return;
    sb_cover_receive_polled(qp, match.receive, match.message, completion->status);
    qp->responder.next_receive_number = match.receive->number + 1;
    if (match.message)
        settle_message(&match);
    sb_retire_receive(qp, match.receive);
    if (!sb_makes_claims(qp))
        return;

    while (match.message && TAILQ_FIRST(&qp->responder.claims) != match.message)
        sb_drop_claim(TAILQ_FIRST(&qp->responder.claims));
    if (match.message)
        sb_release_claim(match.message);
    sb_balance_pool(qp->pool);
}
