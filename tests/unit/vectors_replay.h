/* A scenario on its way through the engine. vectors_engine_test.c takes its steps. */
#ifndef VB_TESTS_VECTORS_REPLAY_H
#define VB_TESTS_VECTORS_REPLAY_H

#include "sim/random.h"
#include "tests/unit/vectors_file.h"
#include "tests/unit/vectors_host.h"

enum {
    MTU_LOG = 8,
    FIRST_PSN = 0xfffff0,
    FIRST_KEY = 0xc0de00, /* SGE n of any request has the key FIRST_KEY + (n << 8) */
    QKEY = 0x12345678,
    MAX_RECEIVES = 8,
};

#define BUFFER_START (UINT64_C(0x112233440000) - HOST_PAGE_BYTES)

struct receive {
    struct vb_sge sges[MAX_SGES];
    uint32_t sge_count;
};

struct replay {
    const struct scenario *scenario;
    enum vb_wc_status error; /* that the first request is to meet */
    struct host host;
    struct image image;
    struct vb_block buffer;
    struct vb_key keys[MAX_SGES];
    struct vb_key parent;
    struct vb_key vector_key;
    struct vb_key
        changing; /* the key that the scenario binds or invalidates, if its value is not 0 */
    bool changing_is_bound; /* as a window of type 2 */
    bool changing_is_gone;
    struct vb_reth last_probe; /* the last write that went through it */
    struct vb_address address;
    struct cq_check cq_check;
    struct vb_srq srq;
    struct vb_cq cq;
    struct vb_qp qp;
    struct vb_random random;
    uint32_t engine_psn;
    uint32_t peer_psn;
    uint32_t peer_messages;
    struct receive receives[MAX_RECEIVES];
    unsigned receives_posted;
    unsigned receives_used;
    unsigned requests_posted;
    size_t cqe_bytes; /* that the vectors have shown so far */
    bool armed_for_any;
    unsigned events_due;
};

/* vectors_setup.c */

void set_up_replay(struct replay *replay);
/* Creates the window, of the kind that the bind names, and its parent. */
void prepare_bind(struct replay *replay, const struct vb_mapping *mapping);
/* Has a QP of that format register a FAST key for the page at BUFFER_START. */
enum vb_format registering_format(const struct scenario *scenario);
void register_key(struct replay *replay, uint32_t key);

/* vectors_peer.c: each of these checks the engine's frames and what lands in memory. */

/* Before the doorbell, and after it. */
void prepare_chain(struct replay *replay, const struct chain *chain);
void serve_chain(struct replay *replay, const struct chain *chain);
void note_receives(struct replay *replay, const struct chain *chain);
/* Sends the message that gives this completion. */
void fill_receive(struct replay *replay, const json_t *wc);
void fill_receive_to_the_brim(struct replay *replay);
void overfill_receive(struct replay *replay);
/* This ends the connection. */
void check_key_is_gone(struct replay *replay);

#endif
