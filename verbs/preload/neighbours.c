/*
 * Some providers ask libibverbs for the MAC address of a GID, and it would consult the host's
 * routes and send a probe. On the simulated link the address follows from the GID.
 */
#include "verbs/protocol.h"

#include <string.h>

enum { MAC_BYTES = 6, IPV4_BYTES = 4, GID_BYTES = 16, NO_VLAN = 0xffff };

/* The attributes of an address handle start with the destination's GID. */
__attribute__((visibility("default"))) int
ibv_resolve_eth_l2_from_gid(void *context, const uint8_t *attributes, uint8_t *mac, uint16_t *vlan);

int ibv_resolve_eth_l2_from_gid(void *context, const uint8_t *attributes, uint8_t *mac,
                                uint16_t *vlan)
{
    (void)context;
    mac[0] = VB_MAC_PREFIX >> 8;
    mac[1] = VB_MAC_PREFIX & UINT8_MAX;
    memcpy(mac + MAC_BYTES - IPV4_BYTES, attributes + GID_BYTES - IPV4_BYTES, IPV4_BYTES);
    if (vlan)
        *vlan = NO_VLAN;
    return 0;
}
