/*
 * The simulated adapter: one engine with its driver, its IOMMU and its place on the link. Its clock
 * runs only while there is work, and its protocol timers only while it and its peers have none.
 */
#ifndef VB_VERBS_ADAPTER_H
#define VB_VERBS_ADAPTER_H

#include "driver/driver.h"
#include "verbs/exec.h"
#include "verbs/iommu.h"
#include "verbs/network.h"

enum { VB_ADAPTER_QP_LOG = 16, VB_ADAPTER_CQ_LOG = 17, VB_ADAPTER_KEY_LOG = 18 };

struct vb_adapter_owner {
    void *context;
    void (*on_event)(void *context, const struct vb_event_entry *event);
    /* Adds the files that must be heard even while a command waits. */
    void (*watch)(void *context, struct vb_watch_list *list);
};

struct vb_adapter {
    struct vb_sim *sim;
    struct vb_device device;
    struct vb_iommu iommu;
    struct vb_network network;
    bool is_closing; /* a peer that takes no frames is no longer waited for */
    /* Private. */
    struct vb_adapter_owner owner;
    struct vb_node *node;
    struct vb_watch_list command_watches;
    uint64_t last_transfer_cycle;
    bool has_new_doorbells; /* since it last settled */
    bool is_ticking;
    uint64_t ticks_left;   /* until the ticks are stopped again */
    uint64_t idle_ticks;   /* since the last traffic */
    uint64_t longest_wait; /* in ticks, that any timer may take */
    int64_t tick_time;     /* the wall time that the timers have reached */
};

/* For a zeroed adapter. After a failed check it still returns true. */
bool vb_open_adapter(struct vb_adapter *adapter, const struct vb_exec_options *options,
                     const struct vb_adapter_owner *owner, struct vb_sim_error *error);
bool vb_close_adapter(struct vb_adapter *adapter, struct vb_sim_error *error);

/* A turn is a call of the first, any further vb_watch, and a call of the second. */
void vb_begin_turn(struct vb_adapter *adapter, struct vb_watch_list *list);
/* Handles the files, sleeping if there is nothing else to do, and then runs a few cycles. */
void vb_finish_turn(struct vb_adapter *adapter, struct vb_watch_list *list);

/* Hardware finishes a few requests in less time than a system call takes, and programs rely on it.
 */
void vb_let_adapter_settle(struct vb_adapter *adapter);
/* Runs until the last frames have left. */
void vb_drain_adapter(struct vb_adapter *adapter);

bool vb_adapter_takes_doorbells(const struct vb_adapter *adapter);
void vb_store_to_adapter(struct vb_adapter *adapter, uint32_t address, uint64_t value,
                         unsigned length);

/* A QP has been given this ACK timeout. */
void vb_note_timeout(struct vb_adapter *adapter, unsigned timeout);

#endif
