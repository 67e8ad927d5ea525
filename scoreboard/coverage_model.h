/* The shape of the coverage model, and how a sample is counted. */
#ifndef VB_SCOREBOARD_COVERAGE_MODEL_H
#define VB_SCOREBOARD_COVERAGE_MODEL_H

#include "scoreboard/board.h"
#include "scoreboard/coverage.h"

enum { SB_MAX_AXES = 5, SB_MAX_EXCLUSIONS = 8, SB_MAX_NEEDS = 6 };

enum sb_group_id {
    SB_SEND_LENGTH,
    SB_SEND_PACKETS,
    SB_SEND_SGES,
    SB_SEND_INLINE,
    SB_SEND_FLAGS,
    SB_SEND_STATUS,
    SB_RECEIVE_LENGTH,
    SB_RECEIVE_SGES,
    SB_RECEIVE_STATUS,
    SB_ALIGNMENT,
    SB_BYTE_LANE,
    SB_QP_MOVE,
    SB_QP_TEARDOWN,
    SB_QP_EVENT,
    SB_RING_WRAP,
    SB_PSN_WRAP,
    SB_RETRY_CAUSE,
    SB_RETRY_OPERATION,
    SB_REQUEST_ARRIVAL,
    SB_ACKNOWLEDGEMENT,
    SB_CQ_ARM,
    SB_CQ_EVENT,
    SB_CQ_DELIVERY,
    SB_CQ_RESIZE,
    SB_UNRELIABLE_SEND,
    SB_UNRELIABLE_SEND_STATUS,
    SB_UNRELIABLE_RECEIVE,
    SB_UNRELIABLE_RECEIVE_STATUS,
    SB_DATAGRAM_ADDRESS,
    SB_ADDRESS_VECTOR,
    SB_SPECIAL_QP,
    SB_DROP,
    SB_PARTITION,
    SB_SRQ_RECEIVE,
    SB_SRQ_ERROR,
    SB_SRQ_STATE,
    SB_ATOMIC_STATUS,
    SB_ATOMIC_ANSWER,
    SB_KEY_REQUEST,
    SB_KEY_USE,
    SB_KEY_REFUSAL,
    SB_KEY_DESTROY,
    SB_SEND_CONTROL,
    SB_QP_ATTRIBUTE,
    SB_QP_QUERY,
    SB_DRAIN,
    SB_SQE_RECOVERY,
    SB_MIGRATION,
    SB_GROUPS,
};

struct sb_axis {
    const char *const *values;
    unsigned count;
};

struct sb_exclusion {
    enum vb_sb_bin_role role;
    const char *pattern; /* For the name after the group's. As in a shell, with @(a|b) and !(a). */
    const char *reason;
};

/* Bins that only a format with this feature can reach. If the group has a format axis, they are
 * illegal on the others. */
struct sb_need {
    const char *pattern;
    enum sb_feature feature;
};

/* Its bins are the cross of its axes. */
struct sb_group {
    const char *name;
    const char *description;
    const struct sb_axis *axes[SB_MAX_AXES];
    struct sb_exclusion exclusions[SB_MAX_EXCLUSIONS];
    struct sb_need needs[SB_MAX_NEEDS];
};

extern const struct sb_group sb_groups[SB_GROUPS];
extern const struct sb_axis *const sb_format_axis; /* In a group that has it, it is the first. */

/* The values of the axes that samples give by name. Each is in the order of its axis. */
enum sb_use { SB_GATHERED, SB_READ_INTO, SB_RECEIVED_INTO, SB_REMOTE_WRITTEN, SB_REMOTE_READ };
enum sb_ring { SB_SQ, SB_RQ, SB_CQ };

struct sb_coverage {
    size_t first_bin[SB_GROUPS];
    uint64_t hits[];
};

struct sb_coverage *sb_create_coverage(void);

void sb_count_sample(const struct sb_subject *about, enum sb_group_id group,
                     const unsigned values[SB_MAX_AXES]);

/* Takes the position of a value on each of the group's axes. */
#define SB_SAMPLE(about, group, ...)                                                               \
    sb_count_sample(about, group, (const unsigned[SB_MAX_AXES]){__VA_ARGS__})

#endif
