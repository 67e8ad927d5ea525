/*
 * The driver's objects. The caller supplies their storage, and keeps it in place from create to
 * destroy. It may read the fields above each "Private" line.
 */
#ifndef VB_DRIVER_OBJECTS_H
#define VB_DRIVER_OBJECTS_H

#include "driver/port.h"

struct vb_ring_format;
struct vb_command_waiter;

/* Which object has each number. */
struct vb_directory {
    struct vb_block block;
    uint32_t size;
    uint32_t count; /* of the numbers in use */
    uint32_t next;  /* where the search for a free number resumes */
};

struct vb_event_queue {
    struct vb_block ring; /* empty if the queue is not in use */
    uint32_t consumed;
};

enum { VB_DEVICE_TABLES = 5 };

struct vb_device {
    struct vb_capabilities_reg capabilities;
    int failure; /* 0, or the vb_error that has put an end to all commands */
    uint16_t pkeys[VB_PKEYS];
    uint32_t ipv4;
    /* Private. */
    struct vb_port port;
    struct vb_block tables[VB_DEVICE_TABLES];
    struct vb_block commands;
    struct vb_event_queue event_queues[VB_EVENT_QUEUES];
    uint32_t command_slots;
    uint32_t event_slots;
    uint32_t commands_written;
    uint32_t commands_answered;
    struct vb_command_waiter *waiters;
    struct vb_qp *flushes_owed; /* QPs whose FLUSH_QP found the command ring full */
    struct vb_directory pages;
    struct vb_directory pds;
    struct vb_directory cqs;
    struct vb_directory qps;  /* and SRQs */
    struct vb_directory keys; /* and address handles */
};

struct vb_doorbell_page {
    uint32_t number;
    uint32_t address; /* in the register window */
    uint8_t owner;
    enum vb_format format;
    /* Private. */
    struct vb_device *device;
    uint32_t pushes; /* doorbells of QPs that push; BlueFlame takes two registers in turn */
};

struct vb_key {
    uint32_t value; /* the lkey and the rkey, as created: index << 8 | key byte */
    struct vb_block page_table;
    /* Private. */
    struct vb_device *device;
};

struct vb_page_list {
    struct vb_block block;
    uint32_t count;
    /* Private. */
    struct vb_device *device;
    bool big_endian;
};

struct vb_address {
    uint32_t number; /* an index of the key table; irdma's ah_id */
    uint32_t pd;
    bool by_lid;
    bool without_gid;
    bool by_gid;
    uint64_t mac;
    uint32_t ipv4;
    uint8_t traffic_class;
    uint8_t hop_limit;
    uint8_t service_level;
    uint32_t flow_label;
    struct vb_block vector; /* empty unless it was made in_memory */
    uint32_t vector_key;    /* what WQEs say of the vector; a test may change these two */
    uint64_t vector_address;
    /* Private. */
    struct vb_device *device;
    struct vb_key key; /* of the vector */
};

/* A CQ's ring, and how far it has been polled. */
struct vb_cq_ring {
    struct vb_block memory;
    uint32_t slots;
    uint32_t slot_bytes;
    /* Private. */
    struct vb_block page_list;
    uint32_t next_slot;
    uint32_t lap;
};

struct vb_old_cq_ring;

struct vb_cq {
    uint32_t number;
    uint32_t capacity; /* completions that always fit */
    struct vb_cq_ring ring;
    struct vb_block record;
    /* Private. */
    struct vb_device *device;
    struct vb_doorbell_page *page; /* NULL if the caller built the ring */
    const struct vb_ring_format *format;
    struct vb_old_cq_ring *old_rings; /* left by resizes with CQEs in them, oldest first */
    uint32_t users;
    uint32_t unpublished; /* slots polled that the engine has not been told of */
    uint32_t resizes;     /* those that have succeeded */
    uint8_t arm_sequence;
    bool armed;
    bool armed_solicited;
    bool resizing;
};

struct vb_qp_caps {
    uint32_t send_wrs;
    uint32_t receive_wrs;
    uint32_t send_sges;
    uint32_t receive_sges;
    uint32_t inline_bytes;
};

struct vb_ring_shape {
    uint32_t slots; /* 0 for no ring */
    uint32_t stride_log;
    uint32_t origin; /* where WQEs are named by address, that of the first slot */
};

struct vb_qp_shape {
    struct vb_qp_caps granted;
    struct vb_ring_shape sq;
    struct vb_ring_shape rq;
    struct vb_ring_shape extension; /* a ring of SGEs that follows the SQ, in the same block */
};

/* What a doorbell may have to say of the first WQE that it announces. */
struct vb_first_unrung {
    uint16_t slot;
    uint8_t op;
    uint8_t size;
    bool fence;
};

/* An SQ, an RQ or the ring of an SRQ. Its counters run from the last reset, and wrap. */
struct vb_work_queue {
    struct vb_block ring;
    uint32_t posted;    /* requests */
    uint32_t completed; /* requests polled, and unsignalled ones before those */
    /* Private. */
    struct vb_ring_shape shape;
    struct vb_block page_list;
    struct vb_block requests;
    uint32_t request_mask; /* their count, a power of two, less 1 */
    uint32_t head;         /* slots written */
    uint32_t tail;         /* slots free again */
    uint32_t unrung;       /* WQEs written since the last doorbell */
    struct vb_first_unrung first_unrung;
    bool flush_owed;
};

struct vb_srq_shape {
    uint32_t granted_wrs;
    uint32_t granted_sges;
    struct vb_ring_shape ring;
};

struct vb_srq {
    enum vb_qp_type type; /* SRQ. It comes first, to tell an SRQ from a QP in their directory */
    uint32_t number;
    struct vb_srq_shape shape;
    struct vb_work_queue queue;
    struct vb_block record;
    /* Private. */
    struct vb_device *device;
    struct vb_doorbell_page *page; /* NULL if the caller built the ring */
    const struct vb_ring_format *format;
    struct vb_create_qp_command created; /* each of its QPs repeats a part of this */
    uint32_t users;
    uint32_t first_free; /* slots; the last free one is never used, so that it can be linked on */
    uint32_t last_free;
    uint32_t last_posted;
};

struct vb_qp {
    enum vb_qp_type type;
    uint32_t number;
    enum vb_qp_state state; /* as far as commands, events and CQEs have shown */
    struct vb_qp_shape shape;
    struct vb_work_queue sq;
    struct vb_work_queue rq;
    struct vb_block record;
    /* Private. */
    struct vb_device *device;
    struct vb_doorbell_page *page; /* NULL if the caller built the rings */
    const struct vb_ring_format *format;
    struct vb_cq *send_cq;
    struct vb_cq *receive_cq;
    struct vb_srq *srq;
    uint64_t user_tag;
    bool push;
    bool worth_pushing; /* the last WQE is one that the provider would push */
    uint8_t service_level;
    bool follows_key_work;   /* the last WQE changed a key */
    uint8_t flush_resumes;   /* since the last completion */
    uint32_t extension_head; /* entries written */
    uint8_t *last_wqe;
    struct vb_qp *next_flush;
};

#endif
