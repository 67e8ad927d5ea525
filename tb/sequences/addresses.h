/* Address handles. A UD end with a peer has one already; these are for other destinations. */
#ifndef VB_TB_SEQUENCES_ADDRESSES_H
#define VB_TB_SEQUENCES_ADDRESSES_H

#include "tb/sequences/ends.h"

/* A host, or anything else with a mac and an ipv4, comes first. */
#define VB_ADDRESS(to, ...)                                                                        \
    (&(struct vb_address_config){.number = VB_ANY_NUMBER,                                          \
                                 .pd = VB_HOST_PD,                                                 \
                                 .mac = (to)->mac,                                                 \
                                 .ipv4 = (to)->ipv4,                                               \
                                 .hop_limit = 64,                                                  \
                                 __VA_ARGS__})

struct vb_address *vb_make_address(struct vb_host *host, const struct vb_address_config *options);
void vb_remove_address(struct vb_host *host, struct vb_address *address);

/* A copy that outlasts the handle. Any vector of it lies in a new region of the host's PD. */
struct vb_address vb_keep_address(struct vb_host *host, const struct vb_address *address);

/* Whether the end's WQEs lack the address's MAC, so that the engine looks up a handle. */
bool vb_names_handle(const struct vb_end *end, const struct vb_address *address);

#endif
