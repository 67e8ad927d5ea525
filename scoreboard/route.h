/* A QP's way to its peer: which packets it lets in, which addresses and keys its frames carry, and
 * migration to the alternate path. */
#ifndef VB_SCOREBOARD_ROUTE_H
#define VB_SCOREBOARD_ROUTE_H

#include "scoreboard/board.h"

#define SB_STATE_BIT(state) (1U << (state))

#define SB_GSI_QKEY 0x80010000U

enum sb_trigger { SB_NO_TRIGGER, SB_BY_COMMAND, SB_BY_PACKET, SB_BY_RETRIES };

/* What shows in a QP's frames. */
struct sb_route {
    struct vb_sb_path path;
    unsigned states; /* Of migration; a bit for each that it may be in. */
    uint32_t qkey;
};

enum { SB_RIVAL_PATHS = 2 };

/* Paths that a QP may have in place of the expected one. The latest is first. */
struct sb_rivals {
    unsigned count;
    struct vb_sb_path paths[SB_RIVAL_PATHS];
};

/* Frames that were made before a change may leave after it, until one shows the change. */
struct sb_former_route {
    struct sb_route route;
    uint64_t until;
    bool requests_lag;
    bool responses_lag;
    struct sb_rivals rivals;
};

enum { SB_FORMER_ROUTES = 3 };

struct sb_routing {
    unsigned states;
    bool has_alternate;
    bool armed_for_packets;  /* A later packet surely finds it armed; a command may not. */
    enum sb_trigger trigger; /* It may have migrated. */
    uint64_t unmigrated_packet_at;
    bool counts_afresh; /* Its next request on the new path has all its retries. */

    /* A migration has raced with commands that set either path, and may have left one of these. */
    struct sb_rivals rivals;
    /* Such commands have ended, and the migration has not shown yet. */
    struct sb_rivals replaced;
    unsigned overriding; /* Likewise, the attributes that such commands have set. */

    uint64_t changed_at;                              /* SB_STILL while a change is under way. */
    struct sb_former_route formers[SB_FORMER_ROUTES]; /* The latest first. */
};

enum sb_admission { SB_DROPPED, SB_MAY_ENTER, SB_ENTERS };

/* ---- route.c ---- */

struct sb_route sb_present_route(const struct sb_qp *qp);
uint16_t sb_pkey_of(const struct sb_qp *qp, const struct vb_sb_path *path);
bool sb_pkeys_match(uint16_t own, uint16_t other);
/* The first entry of the table that matches, or VB_SB_PKEYS. */
unsigned sb_find_pkey(const struct vb_sb_engine *engine, uint16_t pkey);

/* Without `sure`, the engine is free to drop the packet. */
enum sb_admission sb_admit(struct sb_qp *qp, const struct sb_packet *packet, bool sure);

/* Around a modify. The first comes before the attributes change, and the second after. */
void sb_keep_former_route(struct sb_qp *qp);
void sb_begin_route_change(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted);
void sb_end_route_change(struct sb_qp *qp, const struct vb_sb_qp_attributes *wanted);

void sb_note_route_changed(struct sb_qp *qp); /* From now on new work takes the new route. */

bool sb_may_have_migrated(struct sb_qp *qp);
/* Something shows that it has migrated. False if it had no cause. */
bool sb_take_migration(struct sb_qp *qp);
void sb_settle_route(struct sb_qp *qp); /* All is quiet. */

/* ---- route_sent.c ---- */

/* Checks the frame of about->packet. A UD request gives its own address. */
bool sb_check_route(struct sb_qp *qp, const struct sb_subject *about);
bool sb_may_send_to(const struct sb_qp *qp, uint32_t ipv4);
bool sb_may_time_out(const struct sb_qp *qp);

#endif
