/* What each ring format can express, and where it and its provider depart from verbs. */
#ifndef VB_SCOREBOARD_FORMATS_H
#define VB_SCOREBOARD_FORMATS_H

#include "scoreboard/scoreboard.h"

/* Those that some format lacks. */
enum sb_feature {
    SB_HAS_UC,
    SB_HAS_SRQ,
    SB_HAS_SQE, /* Without it, a send that fails on UC or UD takes the QP to ERR. */
    SB_HAS_RESIZE,
    SB_HAS_MANY_SGES,
    SB_HAS_ATOMICS,
    SB_HAS_NOP,
    SB_HAS_LOCAL_FENCE,
    SB_HAS_WINDOWS, /* And invalidation, of which its completions tell. */
    SB_HAS_ZERO_BASED_WINDOWS,
    SB_HAS_REGISTRATION,
    SB_HAS_ZERO_BASED_REGISTRATION,
    SB_HAS_READ_INVALIDATE,
    /* Without it, RNR retries exceeded is reported as retries exceeded, and a bad response as a
     * fatal error. */
    SB_HAS_EVERY_STATUS,
    SB_HAS_FATAL_STATUS,

    /* How a UD send names its way. */
    SB_HAS_MAC,
    SB_HAS_HANDLE, /* Or a LID. */
    SB_HAS_GID_LOOKUP,
    SB_HAS_VECTOR,
    SB_FEATURES,
};

struct sb_format {
    unsigned features; /* A bit for each. */

    /* An error is reported on the oldest request in the ring, which may be an unsignalled one that
     * has succeeded; the request that failed is then flushed. */
    bool error_lands_on_oldest;
    /* The receive that an RDMA write with immediate takes may complete as a plain receive. */
    bool write_immediate_as_receive;
    /* An arm does not say how far software had polled, so a completion that is polled while its
     * doorbell is on the way raises no event. */
    bool polling_overtakes_arm;
    /* A UD send has no room for the ECN bits of its traffic class. */
    bool holds_only_dscp;

    /* What the completion of a datagram says. The index gives way to an immediate. */
    bool gives_source_mac;
    bool gives_pkey_index;

    /* What the engine learns only by a doorbell, and so some time after software has done it. */
    bool rings_for_rq;
    bool rings_for_srq;
    bool rings_for_poll;
    bool rings_for_purge;
};

extern const struct sb_format sb_formats[VB_SB_FORMATS];

static inline bool sb_format_has(enum vb_sb_format format, enum sb_feature feature)
{
    return sb_formats[format].features >> feature & 1;
}

/* A sentence about a format that lacks it. */
const char *sb_explain_lack(enum sb_feature feature);

#endif
