/*
 * The engine's driver: freestanding C, with no heap, behind driver/port.h.
 *
 * Calls marked "Waits" send a command and wait in the port for its answer; other coroutines may use
 * the device meanwhile, but not modify or destroy the same object. No other call ever waits.
 *
 * A result is 0 for success, a positive vb_command_status if the engine refused, or a negative
 * vb_error.
 */
#ifndef VB_DRIVER_H
#define VB_DRIVER_H

#include "driver/objects.h"
#include "driver/work.h"

enum vb_error {
    VB_ERROR_FATAL = -1,   /* the engine has stopped, and needs a reset */
    VB_ERROR_TIMEOUT = -2, /* the port gave up */
    VB_ERROR_VERSION = -3,
    VB_ERROR_NO_MEMORY = -4,
    VB_ERROR_NUMBER = -5, /* taken, reserved or outside its table, or none is free */
    VB_ERROR_BUSY = -6,
    VB_ERROR_FORMAT = -7,
    VB_ERROR_DEPTH = -8,
    VB_ERROR_SGES = -9,
    VB_ERROR_INLINE = -10,
    VB_ERROR_PAGES = -11,
    VB_ERROR_RANGE = -12,
    VB_ERROR_OPCODE = -13,
    VB_ERROR_STATE = -14,
    VB_ERROR_QUEUE_FULL = -15,
    VB_ERROR_FOREIGN_RING = -16,
    VB_ERROR_CQE_QP = -17, /* these three mean that the engine wrote a wrong CQE */
    VB_ERROR_CQE_INDEX = -18,
    VB_ERROR_CQE_OPCODE = -19,
    VB_ERROR_STRAY_ANSWER = -20,
};

/* Any result, in words. */
const char *vb_result_text(int result);

/* In place of a QP, CQ, key or page number, lets the driver choose. It never chooses 0 or 1. */
#define VB_ANY_NUMBER UINT32_MAX

/* The device */

struct vb_device_config {
    uint64_t mac;
    uint32_t ipv4;
    uint32_t tick_cycles; /* 0 stops the protocol timers */
    /* log2 of the entries in each table and ring. */
    uint8_t qp_log;
    uint8_t cq_log;
    uint8_t key_log;
    uint8_t command_log;
    uint8_t event_log;
};

/* Brings up an engine that has just been reset. Waits. */
int vb_open_device(struct vb_device *device, const struct vb_port *port,
                   const struct vb_device_config *config);

/* Releases the tables and control rings, without a bus access. Reset or stop the engine first. */
void vb_close_device(struct vb_device *device);

/*
 * Empties the event queue: answers waiting commands, notes failed QPs, and calls the port's
 * on_event. Call it when the event interrupt is raised. Returns the number of events.
 */
unsigned vb_process_events(struct vb_device *device);

/*
 * Sends any VB_COMMAND_BYTES as a command, and returns the engine's status. answer may be NULL.
 * The driver's objects learn nothing of what it did. Waits.
 */
int vb_run_command(struct vb_device *device, const uint8_t *command, struct vb_event_entry *answer);

/* Doorbell pages and protection domains */

/* Queues made on a page take its owner and format. It must outlive them. */
int vb_open_doorbell_page(struct vb_device *device, struct vb_doorbell_page *page, uint32_t number,
                          uint8_t owner, enum vb_format format);
void vb_close_doorbell_page(struct vb_doorbell_page *page);

/* A PD is only a number that QPs and keys must share; a caller may also pick its own below 2^24. */
int vb_allocate_pd(struct vb_device *device, uint32_t *pd);
void vb_free_pd(struct vb_device *device, uint32_t pd);

/* Memory keys */

struct vb_key_config {
    uint32_t index; /* or VB_ANY_NUMBER. The key VB_MLX5_END_KEY is reserved */
    uint8_t key_byte;
    uint32_t pd;
    uint8_t rights; /* vb_right bits */
    uint64_t start;
    uint64_t length;
    uint8_t page_log;
    const uint64_t *pages; /* bus addresses, from the page that holds start; they are copied */
    uint32_t page_count;   /* at least those that the range touches */
};

/* Both wait. */
int vb_create_key(struct vb_device *device, struct vb_key *key, const struct vb_key_config *config);
int vb_destroy_key(struct vb_key *key);

/* Completion queues */

/* The ring's slots for a CQ that must hold this many completions. */
int vb_size_cq(enum vb_format format, uint32_t entries, uint32_t *slots);

/* Waits. */
int vb_create_cq(struct vb_doorbell_page *page, struct vb_cq *cq, uint32_t number,
                 uint32_t entries);

/* On a ring that the caller built and polls. rings->number may be VB_ANY_NUMBER. Waits. */
int vb_create_cq_on_ring(struct vb_device *device, struct vb_cq *cq,
                         const struct vb_create_cq_command *rings);

/* Refused while a QP uses it. Waits. */
int vb_destroy_cq(struct vb_cq *cq);

/*
 * Returns the number of completions, up to limit. A wrong CQE gives an error, after the good ones
 * before it have been returned, and stays in the ring.
 */
int vb_poll_cq(struct vb_cq *cq, struct vb_wc *completions, unsigned limit);

/* Asks for one COMPLETION event. */
int vb_arm_cq(struct vb_cq *cq, bool solicited_only);

/* Queue pairs */

struct vb_qp_config {
    uint32_t number; /* or VB_ANY_NUMBER */
    uint32_t pd;
    struct vb_cq *send_cq;
    struct vb_cq *receive_cq;
    struct vb_qp_caps caps; /* asked for; qp->shape.granted has the answer */
    bool signal_all;
    uint64_t user_tag; /* any value, which polling checks in each CQE; mlx5 keeps 24 bits */
};

/* A format's sizing rule alone: what vb_create_qp would grant, or why it would refuse. */
int vb_size_qp(enum vb_format format, const struct vb_qp_caps *asked, struct vb_qp_shape *shape);

/* Waits. */
int vb_create_qp(struct vb_doorbell_page *page, struct vb_qp *qp,
                 const struct vb_qp_config *config);

/* On rings that the caller built and posts to. rings->number may be VB_ANY_NUMBER. Waits. */
int vb_create_qp_on_rings(struct vb_device *device, struct vb_qp *qp,
                          const struct vb_create_qp_command *rings);

/*
 * The driver fills in opcode and number. A move to RESET, like vb_destroy_qp, forgets outstanding
 * requests and removes the QP's unpolled CQEs. All of these wait.
 */
int vb_modify_qp(struct vb_qp *qp, const struct vb_modify_qp_command *change);
int vb_move_qp(struct vb_qp *qp, enum vb_qp_state state); /* with no other attribute */
int vb_query_qp(struct vb_qp *qp, struct vb_qp_report *report);
int vb_destroy_qp(struct vb_qp *qp);

/*
 * Posts a chain, as far as the first request that is refused; *refused, unless NULL, then names it.
 * Sends need RTS or ERR, and receives any state but RESET. In ERR they are flushed.
 */
int vb_post_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                 const struct vb_send_wr **refused);
int vb_post_receive(struct vb_qp *qp, const struct vb_receive_wr *chain,
                    const struct vb_receive_wr **refused);

/*
 * vb_post_send in two steps, for tests that delay the doorbell or damage a WQE. Staging also works
 * in INIT and RTR. A busy engine may find a staged irdma WQE without a doorbell, so do the damage
 * before time passes.
 */
int vb_stage_send(struct vb_qp *qp, const struct vb_send_wr *chain,
                  const struct vb_send_wr **refused);
void vb_ring_send(struct vb_qp *qp);

/* The first slot of the WQE staged last, and a way to put any raw opcode into it. */
uint8_t *vb_last_wqe(const struct vb_qp *qp);
void vb_replace_last_opcode(struct vb_qp *qp, uint8_t opcode);

#endif
