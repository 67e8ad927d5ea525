/* Reads the ring vectors. tests/vectors/README.md describes the files and what is replayed. */
#ifndef VB_TESTS_VECTORS_FILE_H
#define VB_TESTS_VECTORS_FILE_H

#include "tests/unit/driver_fake.h"

#include <jansson.h>

enum { MAX_CHAIN = 3, MAX_SGES = 32, MAX_INLINE_BYTES = 512, WC_WITH_IMMEDIATE = 2 };

struct scenario {
    char name[64];
    enum vb_format format;
    bool blueflame;
    json_t *setup;
    json_t *steps;
};

/* Runs the test once for each scenario that is wanted, which it gets as its state. */
int run_scenarios(bool (*wanted)(const struct scenario *), CMUnitTestFunction test);

/* The first status other than success that the scenario polls, if there is one. */
enum vb_wc_status scenario_error(const struct scenario *scenario);
uint64_t scenario_user_tag(const struct scenario *scenario);

/* A member, or a member's member with a path such as "sq.slots". It must exist. */
json_t *member(const json_t *object, const char *path);
uint64_t number(const json_t *object, const char *path); /* decimal, or a hex string */
bool text_is(const json_t *object, const char *path, const char *text);
size_t decode_hex(const json_t *hex, uint8_t *bytes, size_t room);

/* The provider's memory. The caller supplies bytes[], zeroed, after size_regions. */
enum region { REGION_QP, REGION_QP_RECORD, REGION_CQ, REGION_CQ_RECORD, REGION_COUNT };

struct image {
    uint8_t *bytes[REGION_COUNT];
    size_t size[REGION_COUNT];
};

void size_regions(struct image *image, const struct scenario *scenario);
void apply_patches(struct image *image, const json_t *patches);

/* A doorbell store, with its address as an offset in the page. */
struct fake_doorbell read_doorbell(const json_t *store);

/* A step's requests, linked both as sends and as receives. */
struct chain {
    size_t count;
    struct vb_send_wr sends[MAX_CHAIN];
    struct vb_receive_wr receives[MAX_CHAIN];
    struct vb_sge sges[MAX_CHAIN][MAX_SGES];
    uint8_t inline_data[MAX_CHAIN][MAX_INLINE_BYTES];
};

void read_chain(struct chain *chain, const json_t *step);

/* An opcode that the driver and the engine lack reads as this. */
#define UNSUPPORTED_OPCODE ((enum vb_wr_opcode)99)
enum vb_wr_opcode read_opcode(const json_t *request);

/* vectors_scope.c: edits a scenario to what the engine supports; false if nothing of it is. */
bool bring_into_scope(struct scenario *scenario);

/* vectors_cqe.c: the ring must hold a step's cqe_in. */
void check_cqes(enum vb_format format, const json_t *patches, const uint8_t *ring);

#endif
