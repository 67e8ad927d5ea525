/*
 * The kernel's part: contexts, their objects, and the commands on them. A function that returns int
 * gives 0, or the errno that the program is to see.
 */
#ifndef VB_VERBS_KERNEL_H
#define VB_VERBS_KERNEL_H

#include "verbs/abi.h"
#include "verbs/adapter.h"
#include "verbs/event_file.h"

#include <errno.h>

struct vb_kernel {
    struct vb_adapter adapter;
    const struct vb_provider *provider;
    int listener;
    LIST_HEAD(, vb_context) contexts;
    LIST_HEAD(, vb_qp_object) watched_qps;
    int receive_timer;
    uint8_t next_key_byte;
    uint32_t contexts_created; /* these four are for vb_takes_other_way */
    uint32_t cqs_created;
    uint32_t qps_created;
    uint32_t srqs_created;
    /* By their numbers, for the engine's events. */
    struct vb_object *qps[1 << VB_ADAPTER_QP_LOG]; /* and SRQs */
    struct vb_object *cqs[1 << VB_ADAPTER_CQ_LOG];
};

/*
 * Where the kernel has a choice, such as BlueFlame or a page list, every second object of a kind
 * takes the other way, so that programs try out both.
 */
static inline bool vb_takes_other_way(uint32_t *created)
{
    return (*created)++ % 2 != 0;
}

struct vb_channel {
    LIST_ENTRY(vb_channel) next;
    struct vb_event_file file;
    uint32_t users;
};

/* One open of the device. */
struct vb_context {
    LIST_ENTRY(vb_context) next;
    struct vb_kernel *kernel;
    int connection;
    struct vb_client *clients;
    bool is_set_up; /* by GET_CONTEXT */
    bool takes_other_way;
    struct vb_doorbell_page page;
    struct vb_event_file async_events;
    LIST_HEAD(, vb_channel) channels;
    struct vb_object **objects; /* by their handles */
    uint32_t handle_count;
    uint32_t lowest_free_handle;
};

/* ---- Objects ---- */

struct vb_object_type {
    size_t bytes; /* of a structure that starts with a vb_object */
    /* Takes it out of the engine, and gives the driver's result. May be NULL. */
    int (*retire)(struct vb_object *object);
};

enum { VB_MAX_PARENTS = 4, VB_MAX_WINDOWS = 4 };

struct vb_object {
    const struct vb_object_type *type;
    struct vb_context *context;
    uint32_t handle;
    uint32_t users; /* objects that have it as a parent */
    struct vb_object *parents[VB_MAX_PARENTS];
    uint64_t windows[VB_MAX_WINDOWS];
    struct vb_page_list page_lists[2];
    uint64_t user_handle;
    uint32_t async_events; /* posted so far */
};

struct vb_pd_object {
    struct vb_object object;
    uint32_t number;
};

struct vb_mr_object {
    struct vb_object object;
    struct vb_key key;
    /* Of a region, for a provider that registers its rings: */
    uint64_t address;
    uint64_t bytes;
};

struct vb_cq_object {
    struct vb_object object;
    struct vb_cq cq;
    struct vb_channel *channel; /* or NULL */
    uint32_t completion_events;
    uint64_t ring_window;
    uint64_t record; /* its address in the program, if the provider's file needs that */
    bool is_paged;
};

struct vb_srq_object {
    struct vb_object object;
    struct vb_srq srq;
    uint32_t requests;
    uint32_t sges;
};

struct vb_qp_object {
    struct vb_object object;
    struct vb_qp qp;
    const struct vb_client *client;
    bool pushes; /* a WQE may be copied to the doorbell page, by push or BlueFlame */
    bool was_reset;
    /* For late_receives.c. The provider sets the first, if it posts without telling the kernel. */
    uint64_t receive_record; /* the address of 4 bytes that change with each post */
    uint64_t record_when_flushed;
    bool is_watched;
    LIST_ENTRY(vb_qp_object) next_watched;
    struct ib_uverbs_query_qp_resp given; /* the attributes that the engine does not report */
};

extern const struct vb_object_type vb_pd_type, vb_mr_type, vb_ring_memory_type, vb_cq_type,
    vb_qp_type, vb_srq_type;

/* Returns a zeroed object with a handle. */
void *vb_new_object(struct vb_context *context, const struct vb_object_type *type);
/* NULL unless the handle names an object of this type. */
void *vb_object_of(const struct vb_context *context, const struct vb_object_type *type,
                   uint32_t handle);
/*
 * The same for the handle that lies `back` before this object's, round the table. Handles are given
 * out from the lowest free one, so what was made just before it is soon found.
 */
void *vb_object_before(const struct vb_object *object, const struct vb_object_type *type,
                       uint32_t back);
void vb_add_parent(struct vb_object *object, struct vb_object *parent);
/* For one that the engine does not know, or no longer. */
void vb_free_object(struct vb_object *object);
/* Refuses one that is NULL or in use. Else takes it out of the engine, and its unread events back.
 */
int vb_retire_object(struct vb_object *object);
int vb_destroy_object(struct vb_object *object);
/* Gives the number of asynchronous events that the program has read. */
int vb_destroy_with_events(struct vb_object *object, uint32_t *events);
/* Frees one whose creation has failed, and returns the error. */
int vb_abandon_object(struct vb_object *object, int error);
void vb_destroy_all_objects(struct vb_context *context);

void vb_post_async_event(struct vb_object *object, enum vb_ibv_event event);

/* ---- Commands ---- */

enum { VB_MAX_COMMAND_PART = 1024 };

/* A part of a command or of its response. What the program's part is too short for is zero. */
union vb_part {
    uint8_t bytes[VB_MAX_COMMAND_PART];
    uint64_t alignment;
};

struct vb_call {
    struct vb_context *context;
    struct vb_client *client;
    bool is_extended;
    void *request; /* as in the kernel's header */
    void *response;
    void *provider_request;
    void *provider_response;
    size_t provider_response_bytes;
    uint32_t response_bytes;
    /* A new file for the program, whose number goes to the start of the response, or -1. */
    int file;
};

/* Gives the engine a range of the caller's memory, for as long as the object lasts. */
int vb_map_for_object(struct vb_call *call, struct vb_object *object, struct vb_window window,
                      uint64_t *bus);

void vb_unmap_for_object(struct vb_object *object, uint64_t bus);

/* For a result of the driver's. */
int vb_errno_of(int result);

/* Runs the command that a client has written. */
int vb_run_written_command(struct vb_call *call, uint64_t address, uint64_t length,
                           uint64_t *response_address);

typedef int vb_command_handler(struct vb_call *call);

/* device.c */
vb_command_handler vb_on_get_context, vb_on_query_device, vb_on_query_port;
uint64_t vb_guid_of(uint32_t ipv4);

/* memory.c */
vb_command_handler vb_on_alloc_pd, vb_on_dealloc_pd, vb_on_reg_mr, vb_on_dereg_mr;
vb_command_handler vb_on_alloc_mw, vb_on_dealloc_mw;

/* address.c */
vb_command_handler vb_on_create_ah, vb_on_destroy_ah;
int vb_resolve_path(const struct vb_kernel *kernel, const struct ib_uverbs_qp_dest *path,
                    uint32_t *ipv4);
uint8_t vb_hop_limit_of(const struct ib_uverbs_qp_dest *path);
/* Tells the engine of every LID, if the provider has them. Before any key is made. */
int vb_offer_lids(struct vb_kernel *kernel);
/* Brings a path up to date, which a migration may have changed. */
void vb_report_path(const struct vb_kernel *kernel, struct ib_uverbs_qp_dest *path,
                    const struct vb_path_report *report);

/* srq.c */
vb_command_handler vb_on_create_srq, vb_on_modify_srq, vb_on_query_srq, vb_on_destroy_srq;

/* ring_pages.c: these change a command for contiguous rings into one for page lists. */
int vb_page_work_queues(struct vb_object *object, struct vb_create_qp_command *rings);
int vb_page_cq_ring(struct vb_object *object, struct vb_page_list *list,
                    struct vb_create_cq_command *ring);

/* cq.c */
vb_command_handler vb_on_create_channel, vb_on_create_cq, vb_on_resize_cq, vb_on_modify_cq,
    vb_on_destroy_cq;
void vb_post_completion_event(struct vb_object *object);

/* qp.c and qp_attributes.c */
vb_command_handler vb_on_create_qp, vb_on_destroy_qp, vb_on_modify_qp, vb_on_query_qp;

/* late_receives.c */
/* After its state may have changed. */
void vb_follow_qp_state(struct vb_qp_object *qp);
void vb_stop_watching_receives(struct vb_qp_object *qp);
void vb_watch_late_receives(struct vb_kernel *kernel, struct vb_watch_list *list);

/* ---- Serving ---- */

void vb_watch_contexts(struct vb_kernel *kernel, struct vb_watch_list *list);
void vb_deliver_event(struct vb_kernel *kernel, const struct vb_event_entry *event);
/* Kills the processes that still have the device open. */
void vb_close_contexts(struct vb_kernel *kernel);

#endif
