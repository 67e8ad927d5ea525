/* One fake engine with its queues, and the CQEs that a real one would write there. */
#ifndef VB_TESTS_DRIVER_BENCH_H
#define VB_TESTS_DRIVER_BENCH_H

#include "tests/unit/driver_fake.h"

enum { CQ_ENTRIES = 10, USER_TAG = 0x123456 };

extern struct fake_engine fake;
extern struct fake_queues queues;
extern struct vb_qp *const qp;

/* What create_queues makes. */
extern enum vb_format format;
extern struct vb_cq_config cq_config;
extern struct vb_qp_config qp_config;

extern const uint64_t pages[3];
extern const struct vb_key_config three_pages;

int open_device(void **state);
int close_device(void **state);
int create_queues(void **state);
int destroy_queues(void **state);

#define WITH_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)
#define WITH_QUEUES(test) cmocka_unit_test_setup_teardown(test, create_queues, destroy_queues)

/* Runs the tests on each format that has the features, with wide slots too if it has those. */
int run_on_formats(unsigned features, const struct CMUnitTest *tests, size_t count);

/* Where the next CQE goes. */
struct producer {
    uint8_t *ring;
    uint32_t slots;
    uint32_t count;
};

extern struct producer producer;

struct test_cqe {
    uint32_t qp_number;
    uint32_t index;
    uint32_t immediate; /* 0 for none */
    bool is_send;       /* else a receive */
    uint8_t op;         /* of a send, as the format has it */
    bool failed;        /* with a local length error */
    bool lone;          /* the error leaves the QP running */
    bool wrong_tag;
    uint16_t doorbells; /* of tavor's error CQE */
};

void write_cqe(struct test_cqe what);
/* Ends the old ring as a RESIZE_CQ command would, and moves the producer to the new one. */
void follow_resize(const uint8_t *command);

/* Its id is its index in the RQ. */
uint32_t post_receive(struct vb_qp *to);
void raise_event(enum vb_event_type type, uint32_t number);
/* Runs the commands that nobody waits for, and returns how many there were. */
unsigned run_flushes(void);
/* The bytes of a store to the doorbell page, counted from the last reset of fake.doorbell_count. */
const uint8_t *doorbell_bytes(unsigned index);

#endif
