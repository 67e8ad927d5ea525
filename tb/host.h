/* The two test hosts, each with an engine, its memory and its driver. */
#ifndef VB_TB_HOST_H
#define VB_TB_HOST_H

#include "driver/driver.h"
#include "sim/sim.h"

enum { VB_HOSTS = 2, VB_PD_NUMBERS = 1 << 24 };

/* A store into a doorbell page. */
struct vb_store {
    uint32_t offset;
    unsigned bytes;
    uint64_t value;
};

struct vb_host {
    const char *name; /* "A" or "B" */
    unsigned index;
    enum vb_format format; /* --format; on B the knob "peer" can change it */
    uint64_t mac;
    uint32_t ipv4;
    uint32_t pd;                  /* of the QPs and regions that name no other */
    struct vb_doorbell_page page; /* of the queues that name no other */
    struct vb_device device;      /* for the driver's raw calls, such as vb_run_command */
    struct vb_node *node;         /* for vb_node_write, vb_node_set_timing, vb_node_irq_fatal ... */
    struct vb_store *doorbell_trap; /* if not NULL, doorbells go there and not to the engine */
    /* Statistics. */
    uint64_t reads[32];  /* bursts so far, by vb_read_client */
    uint64_t writes[32]; /* by vb_write_client */
    uint64_t doorbell_stores;
    uint64_t interrupts; /* rising edges of the event interrupt */
};

struct vb_host_options {
    uint32_t tick_cycles;
    uint8_t qp_log; /* log2 of the entries in each table and ring */
    uint8_t cq_log;
    uint8_t key_log;
    uint8_t command_log;
    uint8_t event_log;
    uint8_t extra_event_queues;
};

#define VB_HOST(...)                                                                               \
    (&(struct vb_host_options){.tick_cycles = 16,                                                  \
                               .qp_log = 12,                                                       \
                               .cq_log = 12,                                                       \
                               .key_log = 12,                                                      \
                               .command_log = 4,                                                   \
                               .event_log = 5,                                                     \
                               __VA_ARGS__})

/* Host 0 or 1. Its first use brings it up, with the defaults unless that use is vb_open_host. */
struct vb_host *vb_host(unsigned index);
struct vb_host *vb_open_host(unsigned index, const struct vb_host_options *options);

/* Resets the engine and brings it up again. Its ends, CQs and regions are gone. */
void vb_reset_host(struct vb_host *host);

uint64_t vb_read_register(struct vb_host *host, uint32_t address);
uint32_t vb_host_counter(struct vb_host *host, enum vb_counter counter);

/* Both return once the engine has the value. No frame that it concerns may be under way. */
void vb_set_host_pkey(struct vb_host *host, unsigned index, uint16_t pkey);
void vb_set_tick(struct vb_host *host, uint32_t cycles);

/* On some formats a receive counts as posted only once the engine has taken its doorbell. */
void vb_wait_for_doorbells(struct vb_host *host);

/* A doorbell page beside host->page, for queues of another owner or format. */
struct vb_doorbell_page *vb_make_page(struct vb_host *host, uint8_t owner, enum vb_format format);

/*
 * Events are consumed as their interrupt comes, and counted until a test takes them. `number` is
 * that of the QP, CQ or SRQ. The scoreboard judges every event, taken or not.
 */
void vb_expect_event(struct vb_host *host, enum vb_event_type type, uint32_t number);
unsigned vb_take_events(struct vb_host *host, enum vb_event_type type, uint32_t number);

/* The event queue that the engine wrote the last such event to. */
unsigned vb_queue_of_event(struct vb_host *host, enum vb_event_type type, uint32_t number);

/* While held, the interrupt is ignored, so the event queue can fill. Commands still drain it. */
void vb_hold_events(struct vb_host *host, bool held);

/* The engine learns of commands only after so many cycles, as if the processor were slow. */
void vb_hold_commands(struct vb_host *host, uint64_t cycles);

/* Waits for the fatal interrupt. Only vb_reset_host makes the host usable again. */
void vb_expect_fatal(struct vb_host *host);

#endif
