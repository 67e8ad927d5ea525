/* Reads the ring vectors. tests/vectors/README.md describes the files and what is replayed. */
#ifndef VB_TESTS_VECTORS_FILE_H
#define VB_TESTS_VECTORS_FILE_H

#include "tests/unit/driver_fake.h"

#include <jansson.h>

#define PEER_MAC UINT64_C(0x020000000022)

enum { MAX_CHAIN = 3, MAX_SGES = 32, MAX_INLINE_BYTES = 512 };

/* libibverbs' wc_flags. */
enum { WC_GRH = 1, WC_WITH_IMMEDIATE = 2, WC_WITH_INVALIDATE = 8 };

struct scenario {
    char name[64];
    enum vb_format format;
    enum vb_qp_type type;
    bool blueflame; /* and on mlx5 CQE version 0 */
    bool wide_cqes;
    bool is_hip08;
    bool has_srq;
    bool refused; /* the provider would not create its QP or SRQ */
    json_t *setup;
    json_t *steps;
};

/* Runs the test once for each scenario that is wanted, which it gets as its state. */
int run_scenarios(bool (*wanted)(const struct scenario *), CMUnitTestFunction test);

/* The first status other than success that the scenario polls, if there is one. */
enum vb_wc_status scenario_error(const struct scenario *scenario);
uint64_t scenario_user_tag(const struct scenario *scenario);
/* The address handle of a UD scenario. */
struct vb_address_config scenario_address(const struct scenario *scenario);

/* A member, or a member's member with a path such as "sq.slots". It must exist. */
json_t *member(const json_t *object, const char *path);
uint64_t number(const json_t *object, const char *path);          /* decimal, or a hex string */
uint64_t optional_number(const json_t *object, const char *name); /* 0 if it is missing */
bool text_is(const json_t *object, const char *path, const char *text);
size_t decode_hex(const json_t *hex, uint8_t *bytes, size_t room);

/* vectors_image.c */

/* The provider's memory. The caller supplies bytes[], zeroed, after size_regions. */
enum region {
    REGION_QP,
    REGION_QP_RECORD, /* the one that the engine reads */
    REGION_SQ_RECORD,
    REGION_CQ,
    REGION_CQ_RECORD,
    REGION_ARM_RECORD,
    REGION_SRQ,
    REGION_SRQ_RECORD,
    REGION_SRQ_INDEX,
    REGION_ADDRESS_VECTOR,
    REGION_COUNT
};

struct image {
    uint8_t *bytes[REGION_COUNT];
    size_t size[REGION_COUNT];
    size_t overrun; /* bytes that hns's provider has written past the end of its extension */
};

void size_regions(struct image *image, const struct scenario *scenario);
void apply_patches(struct image *image, const json_t *patches);
/* What the setup or a call wrote, with the providers' defects mended. */
void apply_step(struct image *image, const struct scenario *scenario, const json_t *step);

/* A doorbell store, with its address as an offset in the page. */
struct fake_doorbell read_doorbell(const json_t *store);

/* vectors_chain.c */

/* A step's requests, linked both as sends and as receives. */
struct chain {
    size_t count;
    struct vb_send_wr sends[MAX_CHAIN];
    struct vb_receive_wr receives[MAX_CHAIN];
    struct vb_sge sges[MAX_CHAIN][MAX_SGES];
    uint8_t inline_data[MAX_CHAIN][MAX_INLINE_BYTES];
};

void read_chain(struct chain *chain, const json_t *step, const struct vb_address *address);
bool posts_receives(const json_t *step);

/* vectors_cqe.c */

/*
 * How the engine's CQ compares with the vectors'. On irdma it adds the sender's MAC to the CQE of
 * every UD receive, so it is a slot ahead after each short one of theirs.
 */
struct cq_check {
    enum vb_format format;
    const uint8_t *ring;
    size_t slot_bytes;
    uint64_t source_mac; /* 0 unless the QP is UD */
    size_t ahead;        /* in bytes */
};

/* The bytes that the engine writes for a step's cqe_in, which the ring must then hold. */
size_t count_cqe_bytes(const struct cq_check *check, const json_t *patches);
void check_cqes(struct cq_check *check, const json_t *patches);

#endif
