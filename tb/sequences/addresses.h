/* Address handles. A UD end with a peer has one already; these are for other destinations. */
#ifndef VB_TB_SEQUENCES_ADDRESSES_H
#define VB_TB_SEQUENCES_ADDRESSES_H

#include "tb/sequences/regions.h"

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

#endif
