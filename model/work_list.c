#include "model/work_list.h"

static uint64_t entry_address(const struct vb_settings *settings, enum list_number number,
                              uint32_t count)
{
    unsigned size_log = number == CQ_TIMER_LIST ? settings->cq_log : settings->qp_log;
    uint64_t slot = ((uint64_t)number << settings->qp_log) + low_bits(count, size_log);

    return settings->list_table + slot * VB_LIST_ENTRY_BYTES;
}

static void spill(struct work_list *list, enum list_number number, struct dma *dma,
                  const struct vb_settings *settings, struct clock *clock)
{
    uint64_t address = entry_address(settings, number, list->spilled++);
    struct vb_write_beat *beat =
        write_beat(dma, VB_WRITE_CLIENT_SEND_LIST + number, address, 0, 1, clock);

    vb_list_entry_pack(POP(&list->arrivals, clock), beat->data + beat_offset(address));
    beat->strobes = (uint32_t)low_bits(UINT32_MAX, VB_LIST_ENTRY_BYTES) << beat_offset(address);
}

void vb_work_list_step(struct work_list *list, enum list_number number, struct dma *dma,
                       const struct vb_settings *settings, struct clock *clock)
{
    unsigned reader = VB_READ_CLIENT_SEND_LIST + number;
    unsigned writer = VB_WRITE_CLIENT_SEND_LIST + number;
    bool has_room = CAN_PUSH(&list->entries, clock);

    if (CAN_POP(&list->arrivals, clock)) {
        if (has_room && list->spilled == list->returned)
            *PUSH(&list->entries, clock) = *POP(&list->arrivals, clock);
        else if (can_write(dma, writer, clock))
            spill(list, number, dma, settings, clock);
    }
    if (has_room && has_beat(dma, reader, clock)) {
        unsigned offset = beat_offset(entry_address(settings, number, list->returned++));

        *PUSH(&list->entries, clock) =
            vb_list_entry_unpack(take_beat(dma, reader, clock)->data + offset);
    }
    if (list->requested != list->stored && can_read(dma, reader, clock))
        start_read(dma, reader, entry_address(settings, number, list->requested++), 1, clock);
    if (has_response(dma, writer, clock)) {
        take_response(dma, writer, clock);
        list->stored++;
    }
}
