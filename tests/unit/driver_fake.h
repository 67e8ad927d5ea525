/* A port with no engine behind it: it answers every command, and notes what the driver does. */
#ifndef VB_TESTS_DRIVER_FAKE_H
#define VB_TESTS_DRIVER_FAKE_H

#include "driver/driver.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { FAKE_LOG_SIZE = 64, FAKE_PAGE_BYTES = 4096, FAKE_FORMATS = VB_FORMAT_HNS + 1 };

struct fake_doorbell {
    uint32_t address;
    unsigned bytes;
    uint64_t value;
};

struct fake_engine {
    struct vb_device device;
    struct vb_port port;
    uint64_t registers[VB_REG_COUNTERS / 8 + VB_COUNTERS];

    /* A test may set these. */
    enum vb_command_status status;      /* of every answer */
    uint8_t report[VB_QP_REPORT_BYTES]; /* likewise */
    bool stalled;                       /* no command is answered, and the port soon gives up */
    unsigned allocations_left;
    void (*yield)(void); /* called in place of answering, when the driver waits */

    /* What the driver did. The logs wrap. */
    unsigned live_blocks;
    struct fake_doorbell doorbells[FAKE_LOG_SIZE];
    unsigned doorbell_count;
    uint8_t last_command[VB_COMMAND_BYTES];
    unsigned commands_run;
    struct vb_event_entry last_event; /* given to on_event */
    unsigned events_seen;

    uint32_t events_written[VB_EVENT_QUEUES];
};

/* Small tables, and control rings of two entries. */
extern const struct vb_device_config fake_config;

/* Only fills in the port. */
void fake_prepare(struct fake_engine *fake);
void fake_open(struct fake_engine *fake);
/* Closes the device and checks that every block has been released. */
void fake_close(struct fake_engine *fake);

uint64_t *fake_register(struct fake_engine *fake, uint32_t address);
/* Answers the oldest command, if there is one. None writes into a full event queue. */
void fake_answer_command(struct fake_engine *fake);
bool fake_write_event(struct fake_engine *fake, struct vb_event_entry event);
bool fake_write_event_to(struct fake_engine *fake, unsigned queue, struct vb_event_entry event);

/* The memory at a bus address. The pages of a paged block lie far apart on the bus. */
uint8_t *fake_memory(uint64_t bus);

/* A page, a CQ and a QP in RTS. */
struct fake_queues {
    struct vb_doorbell_page page;
    struct vb_cq cq;
    struct vb_qp qp;
};

/* The first two are the steps of the third. The QP config's CQs are filled in. */
void fake_create_cq(struct fake_engine *fake, struct fake_queues *queues, enum vb_format format,
                    struct vb_cq_config config);
void fake_create_qp(struct fake_queues *queues, struct vb_qp_config config);
void fake_create_queues(struct fake_engine *fake, struct fake_queues *queues, enum vb_format format,
                        uint32_t cq_entries, struct vb_qp_config config);
void fake_destroy_queues(struct fake_queues *queues);

#endif
