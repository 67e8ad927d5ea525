/* A port with no engine behind it: it answers every command, and notes what the driver does. */
#ifndef VB_TESTS_DRIVER_FAKE_H
#define VB_TESTS_DRIVER_FAKE_H

#include "driver/driver.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { FAKE_LOG_SIZE = 64 };

struct fake_doorbell {
    uint32_t address;
    unsigned bytes;
    uint64_t value;
};

struct fake_engine {
    struct vb_device device;
    struct vb_port port;
    uint64_t registers[VB_REG_DOORBELL_PAGE / 8 + 1];

    /* A test may set these. */
    enum vb_command_status status; /* of every answer */
    bool stalled;                  /* no command is answered, and the port soon gives up */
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

    uint32_t events_written;
};

/* Small tables, and control rings of two entries. */
extern const struct vb_device_config fake_config;

/* Only fills in the port. */
void fake_prepare(struct fake_engine *fake);
void fake_open(struct fake_engine *fake);
/* Closes the device and checks that every block has been released. */
void fake_close(struct fake_engine *fake);

uint64_t *fake_register(struct fake_engine *fake, enum vb_reg address);
/* Answers the oldest command, if there is one. Neither writes into a full event queue. */
void fake_answer_command(struct fake_engine *fake);
bool fake_write_event(struct fake_engine *fake, struct vb_event_entry event);

/* A page, a CQ and a QP in RTS. */
struct fake_queues {
    struct vb_doorbell_page page;
    struct vb_cq cq;
    struct vb_qp qp;
};

/* The config's CQs are filled in. */
void fake_create_queues(struct fake_engine *fake, struct fake_queues *queues, enum vb_format format,
                        uint32_t cq_number, uint32_t cq_entries, struct vb_qp_config config);
void fake_destroy_queues(struct fake_queues *queues);

#endif
