/* Ends and pairs. An end is a QP with its CQs and its outstanding requests. */
#ifndef VB_TB_SEQUENCES_ENDS_H
#define VB_TB_SEQUENCES_ENDS_H

#include "tb/sequences/regions.h"

struct vb_shared;

struct vb_qp_options {
    /* For its creation. */
    enum vb_qp_type type;
    uint32_t number;
    uint32_t pd;
    struct vb_doorbell_page *page; /* NULL: the host's */
    struct vb_cq *send_cq;         /* NULL: one of its own, which cannot overflow */
    struct vb_cq *receive_cq;      /* NULL: the send CQ */
    struct vb_shared *srq;         /* if not NULL, it receives from there */
    uint32_t send_depth;
    uint32_t receive_depth;
    uint32_t send_sges;
    uint32_t receive_sges;
    uint32_t inline_bytes;
    bool signal_all;
    bool privileged;
    bool paged; /* its rings, and a CQ of its own, are reached through page lists */
    bool push;  /* push mode or BlueFlame */
    bool cqe_version_0;
    bool illumos_sizing;
    bool exact_depths; /* else the format may grant more, which takes more memory */
    /* For its connection. */
    unsigned access;
    uint32_t qkey;
    uint8_t pkey_index;
    uint32_t mtu;      /* in bytes */
    uint32_t send_psn; /* drawn anew for each connection, unless given */
    uint8_t timeout;   /* 2^timeout ticks, and a tick is 16 cycles unless VB_HOST says otherwise */
    uint8_t retry_count;
    uint8_t rnr_retry;
    uint8_t min_rnr_timer;
    uint8_t max_reads_out;
    uint8_t max_reads_in;
    bool by_lid; /* these two are of the address of a UD end's peer */
    bool without_gid;
};

#define VB_QP(...)                                                                                 \
    (&(struct vb_qp_options){.number = VB_ANY_NUMBER,                                              \
                             .pd = VB_HOST_PD,                                                     \
                             .send_depth = 64,                                                     \
                             .receive_depth = 64,                                                  \
                             .send_sges = 4,                                                       \
                             .receive_sges = 4,                                                    \
                             .inline_bytes = 64,                                                   \
                             .access = VB_REMOTE_RIGHTS,                                           \
                             .qkey = 0x51d0cafe,                                                   \
                             .mtu = 1024,                                                          \
                             .send_psn = VB_DRAWN,                                                 \
                             .timeout = 10,                                                        \
                             .retry_count = 7,                                                     \
                             .rnr_retry = 7,                                                       \
                             .min_rnr_timer = 8,                                                   \
                             .max_reads_out = VB_MAX_READS,                                        \
                             .max_reads_in = VB_MAX_READS,                                         \
                             __VA_ARGS__})

/* Where an end sends to, and what it expects from there. */
struct vb_path {
    uint64_t mac; /* 0 until the end has a peer or a puppet */
    uint32_t ipv4;
    uint32_t qpn;
    uint32_t qkey;
    uint32_t first_psn;
};

struct vb_end {
    struct vb_host *host;
    struct vb_qp qp; /* qp.number, qp.state, qp.shape.granted */
    struct vb_cq *send_cq;
    struct vb_cq *receive_cq;
    struct vb_end *peer;          /* NULL until it is connected, and with a puppet */
    struct vb_qp_options options; /* change them before connecting, or connecting again */
    uint32_t first_psn;           /* that it sends on this connection */
    struct vb_path path;
};

struct vb_pair {
    struct vb_end *a;
    struct vb_end *b;
};

static inline enum vb_format vb_format_of(const struct vb_end *end)
{
    return end->options.page ? end->options.page->format : end->host->format;
}

/* Whether software writes the headers of its datagrams. It then gets no room for inline data. */
static inline bool vb_builds_headers(const struct vb_end *end)
{
    return end->options.number <= VB_GSI_QPN &&
           vb_format_has(vb_format_of(end), VB_FEATURE_SOFTWARE_HEADERS);
}

/*
 * Two ends in RTS with the same options: on hosts A and B, or both on one host. A UD end sends to
 * its peer, unless a request names another destination.
 */
struct vb_pair vb_make_pair(const struct vb_qp_options *options);
struct vb_pair vb_make_loopback_pair(struct vb_host *host, const struct vb_qp_options *options);

/* The same in steps, for ends that differ: an end in RESET; then both from RESET or INIT to RTS. */
struct vb_end *vb_make_end(struct vb_host *host, const struct vb_qp_options *options);
struct vb_pair vb_connect(struct vb_end *a, struct vb_end *b);

/* An end in RTS that is connected to itself. */
struct vb_end *vb_make_own_peer(struct vb_host *host, const struct vb_qp_options *options);

/* A UD end in RTS, with no peer. */
struct vb_end *vb_make_datagram_end(struct vb_host *host, const struct vb_qp_options *options);

/* Resets both ends, whatever they were doing, and connects them again. */
void vb_reconnect(struct vb_pair pair);

/* These and a move to RESET forget the end's requests, and its completions not yet taken. */
void vb_destroy_end(struct vb_end *end);
void vb_destroy_pair(struct vb_pair pair);

/* ---- One move at a time ---- */

/* Makes two ends peers and settles their first PSNs, but moves neither. */
struct vb_pair vb_introduce(struct vb_end *a, struct vb_end *b);

/*
 * The command that takes the end from its state to this one. Every field has a good value, and
 * `attributes` names those that the move requires. The alternate path leads to the same peer.
 */
struct vb_modify_qp_command vb_change_for(const struct vb_end *end, enum vb_qp_state state);
struct vb_modify_qp_command vb_change_to_drain(const struct vb_end *end); /* SQD, with its event */
struct vb_modify_qp_command vb_change_to_rearm(const struct vb_end *end); /* loads that path too */

/* Both return the engine's vb_command_status; the scoreboard knows which moves it must refuse. */
int vb_try_modify(struct vb_end *end, const struct vb_modify_qp_command *change);
int vb_try_move(struct vb_end *end, enum vb_qp_state state); /* with vb_change_for */

/* The same, and the engine must accept. */
void vb_modify(struct vb_end *end, const struct vb_modify_qp_command *change);
void vb_move(struct vb_end *end, enum vb_qp_state state);

/* Resets the end and takes it to any state, with the PSNs that it had. For SQE it fails a send. */
void vb_climb_to(struct vb_end *end, enum vb_qp_state state);

/* Whether a failed send puts it in SQE, and not in ERR. */
static inline bool vb_has_sqe(const struct vb_end *end)
{
    return end->qp.type != VB_QP_TYPE_RC && vb_format_has(vb_format_of(end), VB_FEATURE_SQE);
}

/* Loads an alternate path into both ends, and exchanges the packets that arm them. */
void vb_arm_paths(struct vb_pair pair);

struct vb_qp_report vb_query(struct vb_end *end);
struct vb_full_qp_report vb_query_fully(struct vb_end *end); /* with both paths */

#endif
