/*
 * A rogue is a user of one host that keeps no rules. It has its own PD, doorbell pages, keys and
 * queues, of which the scoreboard knows nothing: warden.c judges them. See docs/hostile-input.md.
 */
#ifndef VB_TB_HOSTILE_ROGUE_H
#define VB_TB_HOSTILE_ROGUE_H

#include "tb/state.h"
#include "tb/test.h"

enum vb_abuse {
    VB_ABUSE_SEND,
    VB_ABUSE_RECEIVE,
    VB_ABUSE_REWRITE,
    VB_ABUSE_RECORD,
    VB_ABUSE_DOORBELL,
    VB_ABUSE_COMMAND,
    VB_ABUSE_FRAME,
    VB_ABUSES,
};

/* The rogue can read no byte with this value, and its neighbours' data is mostly made of it. */
enum { VB_SECRET = 0xe7 };

/* All keys have one key byte and close indices, so that a small change makes one of another. */
enum { VB_FIRST_KEY_INDEX = 0x200, VB_COMMON_KEY_BYTE = 0x42 };

enum vb_key_role {
    /* Grants: memory that the rogue may reach. */
    VB_ROLE_PAGED,
    VB_ROLE_CONTIGUOUS,
    VB_ROLE_READ_ONLY,
    VB_ROLE_REVOKED_AT_TIMES,
    /* Its other keys. */
    VB_ROLE_WINDOW_1,
    VB_ROLE_WINDOW_2,
    VB_ROLE_FAST,
    /* Those that it must not get through. */
    VB_ROLE_NEIGHBOURS_DATA,
    VB_ROLE_NEIGHBOURS_IDLE,
    VB_ROLE_NEIGHBOURS_WINDOW,
    VB_ROLE_PRIVILEGED,
    VB_ROLE_LOCAL_ONLY, /* of its own PD; only frames name it */
    VB_KEY_ROLES,
    VB_GRANTS = VB_ROLE_WINDOW_1,
    VB_OWN_KEYS = VB_ROLE_NEIGHBOURS_DATA,
};

enum {
    VB_CELLS = 6,
    VB_CELL_QPS = 2,
    VB_SET_STRIDE = 128, /* between the numbers of a cell, which so share a cache set */
    VB_NEIGHBOUR_QUEUES = 5,
    VB_ROGUE_ADDRESSES = 2,
    VB_REQUESTS_HEARD = 16,
    VB_STORES_KEPT = 16,
    VB_ROGUE_QKEY = 0x0badcafe,
};

struct vb_grant {
    struct vb_key key;
    struct vb_area *area;
    uint32_t lead; /* bytes of the area before the key's first */
    uint32_t length;
    bool is_writable;
    bool is_valid; /* from before its creation until its destruction is answered */
    bool is_changing;
};

struct vb_rogue_qp {
    struct vb_qp qp;
    struct vb_cell *cell;
    struct vb_modify_qp_command connection;
    /* What its frames have shown, so that forged ones can fit in. */
    uint32_t expected_psn;
    struct vb_packet heard[VB_REQUESTS_HEARD];
    uint32_t requests_heard;
    uint32_t requests_answered;
};

/* A CQ, perhaps an SRQ, and the QPs on them. One task abuses them, and brings them back. */
struct vb_cell {
    struct vb_rogue *rogue;
    uint32_t first_number;
    struct vb_cq cq;
    struct vb_srq srq;
    struct vb_rogue_qp qps[VB_CELL_QPS];
    unsigned qp_count;
    bool has_srq;
    bool is_broken; /* a reset of its QPs would not mend it */
    bool floods;
    uint64_t successes; /* completions polled */
    uint64_t failures;
    /* Of its present life. */
    unsigned abuses; /* bit N: the vb_abuse N */
    uint32_t temper; /* percent of its chances to misbehave that it takes */
};

struct vb_rogue {
    struct vb_warden warden;
    struct vb_host *host;
    struct vb_random random; /* for callbacks, which belong to no task */
    uint32_t pd;
    uint32_t first_number; /* of the neighbours' queues; its own lie among them */
    struct vb_doorbell_page *page;
    struct vb_doorbell_page *other_page; /* of another format */
    struct vb_grant grants[VB_GRANTS];
    struct vb_sge keys[VB_KEY_ROLES]; /* each with all that it spans */
    struct vb_page_list bait_pages;   /* a fast registration must not show them */
    struct vb_address addresses[VB_ROGUE_ADDRESSES];
    struct vb_cell cells[VB_CELLS];
    bool scratch_is_taken;
    struct vb_store stores[VB_STORES_KEPT];
    uint32_t stores_seen;
    /* What it has done. */
    uint64_t inputs[VB_ABUSES];
    uint64_t live_inputs; /* those for a QP in RTS */
    uint64_t lives;
    uint64_t payload_sent;
    uint64_t payload_landed;
};

/* The number of a neighbour's QP or SRQ, and of that QP's CQ. */
static inline uint32_t vb_neighbour_number(const struct vb_rogue *rogue, unsigned index)
{
    return rogue->first_number + 2 * index;
}

static inline uint32_t vb_draw_neighbour(const struct vb_rogue *rogue)
{
    return vb_neighbour_number(rogue, vb_between(0, VB_NEIGHBOUR_QUEUES - 1));
}

/* rogue.c */
struct vb_rogue *vb_make_rogue(struct vb_host *host);
void vb_create_grant(struct vb_rogue *rogue, enum vb_key_role role);
/* NULL if the number is none of the rogue's. The object need not exist now. */
struct vb_cell *vb_find_cell(struct vb_rogue *rogue, uint32_t number);
struct vb_rogue_qp *vb_rogue_qp_of(struct vb_rogue *rogue, uint32_t number);
/* Whether the cell takes a chance to misbehave. If so, that is counted as an input. */
bool vb_misbehaves(struct vb_cell *cell, enum vb_abuse abuse);

/* warden.c */
void vb_appoint_warden(struct vb_rogue *rogue);
void vb_remove_secrets(uint8_t *bytes, size_t length);

/* damage.c */
void vb_damage(struct vb_random *random, uint8_t *bytes, size_t length);
void vb_damage_block(const struct vb_block *block, size_t offset, size_t length);
uint32_t vb_draw_edge(struct vb_random *random);

/* shapes.c */
void vb_build_cell(struct vb_cell *cell);
void vb_connect_cell(struct vb_cell *cell);
void vb_destroy_cell(struct vb_cell *cell);

/* life.c: abuses a cell in these ways until the run has had so many inputs. */
void vb_live(struct vb_cell *cell, unsigned abuses, uint64_t inputs);

/* requests.c */
uint32_t vb_draw_length(void);
struct vb_sge vb_draw_fair_slice(const struct vb_rogue *rogue, uint32_t length);
struct vb_sge vb_draw_foul_slice(const struct vb_rogue *rogue, uint32_t length, bool is_for_frame);
bool vb_rogue_send(struct vb_rogue_qp *user); /* returns whether it was hostile */
void vb_rogue_receive(struct vb_rogue_qp *user);
void vb_rogue_write_record(struct vb_rogue_qp *user);

/* doorbells.c */
bool vb_take_rogue_store(struct vb_warden *warden, uint32_t address, uint64_t value,
                         unsigned bytes);
void vb_rogue_ring(struct vb_cell *cell);

/* commands.c */
void vb_rogue_command(struct vb_rogue_qp *user);

/* frames.c */
void vb_overhear(struct vb_rogue_qp *sender, const struct vb_packet *packet);
void vb_forge_frames(struct vb_rogue_qp *user);

#endif
