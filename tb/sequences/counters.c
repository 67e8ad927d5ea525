#include "tb/sequences/counters.h"

#include "tb/test.h"

#include <endian.h>

struct vb_rule *vb_count_frames(const struct vb_end *from, uint32_t opcode)
{
    return vb_on_frames(VB_FRAMES(.from = from, .opcode = opcode));
}

static bool is_nak(const struct vb_packet *packet, void *code)
{
    return packet->aeth.kind == VB_AETH_KIND_NAK && packet->aeth.code == (uintptr_t)code;
}

static bool is_rnr_nak(const struct vb_packet *packet, void *unused)
{
    (void)unused;
    return packet->aeth.kind == VB_AETH_KIND_RNR;
}

struct vb_rule *vb_count_naks(const struct vb_end *from, enum vb_nak_code code)
{
    return vb_on_frames(VB_FRAMES(.from = from, .opcode = VB_BTH_OPCODE_ACKNOWLEDGE,
                                  .filter = is_nak, .context = (void *)(uintptr_t)code));
}

struct vb_rule *vb_count_rnr_naks(const struct vb_end *from)
{
    return vb_on_frames(
        VB_FRAMES(.from = from, .opcode = VB_BTH_OPCODE_ACKNOWLEDGE, .filter = is_rnr_nak));
}

struct vb_rule *vb_count_cqe_writes(struct vb_host *host)
{
    return vb_on_bursts(host, VB_BURSTS(.is_write = true, .client = VB_WRITE_CLIENT_CQE));
}

bool vb_has_timers(struct vb_host *host)
{
    uint64_t status = htole64(vb_read_register(host, VB_REG_STATUS));
    return vb_status_reg_unpack((const uint8_t *)&status).timers;
}

unsigned vb_count_notifications(struct vb_end *end)
{
    vb_settle();
    return vb_take_events(end->host, VB_EVENT_TYPE_COMPLETION, end->receive_cq->number);
}
