#include "model/work_list.h"

void vb_work_lists_reset(struct work_list *lists)
{
    for (struct work_list *list = lists; list < lists + VB_LISTS; list++)
        list->spilled = list->stored = list->requested = list->returned = VB_COUNT_AT_RESET;
}

static uint64_t entry_address(const struct vb_settings *settings, unsigned number, uint32_t count)
{
    unsigned size_log = number == CQ_TIMER_LIST ? settings->cq_log : settings->qp_log;
    uint64_t slot = ((uint64_t)number << settings->qp_log) + low_bits(count, size_log);

    return page_start(settings->list_table) + slot * VB_LIST_ENTRY_BYTES;
}

static void spill_one(struct work_list *lists, uint32_t waiting, struct spill *spill,
                      struct dma *dma, const struct vb_settings *settings, struct clock *clock)
{
    if (!CAN_PUSH(&spill->stores, clock) || !can_write(dma, VB_WRITE_CLIENT_LIST, clock))
        return;

    unsigned number = next_in_turn(waiting, spill->next_spiller);
    uint64_t address = entry_address(settings, number, lists[number].spilled++);
    struct vb_write_beat *beat = write_beat(dma, VB_WRITE_CLIENT_LIST, address, 0, 1, clock);

    vb_list_entry_pack(POP(&lists[number].arrivals, clock), beat->data + beat_offset(address));
    beat->strobes = (uint32_t)low_bits(UINT32_MAX, VB_LIST_ENTRY_BYTES) << beat_offset(address);
    *PUSH(&spill->stores, clock) = (uint8_t)number;
    spill->next_spiller = number + 1;
}

static void request_one(struct work_list *lists, uint32_t waiting, struct spill *spill,
                        struct dma *dma, const struct vb_settings *settings, struct clock *clock)
{
    if (!CAN_PUSH(&spill->loads, clock) || !can_read(dma, VB_READ_CLIENT_LIST, clock))
        return;

    unsigned number = next_in_turn(waiting, spill->next_requester);
    uint64_t address = entry_address(settings, number, lists[number].requested++);

    start_read(dma, VB_READ_CLIENT_LIST, address, 1, clock);
    *PUSH(&spill->loads, clock) = (uint8_t)number;
    spill->next_requester = number + 1;
}

static void take_answers(struct work_list *lists, struct spill *spill, struct dma *dma,
                         const struct vb_settings *settings, struct clock *clock)
{
    if (has_beat(dma, VB_READ_CLIENT_LIST, clock)) {
        unsigned number = *POP(&spill->loads, clock);
        unsigned lane = beat_offset(entry_address(settings, number, lists[number].returned++));

        *PUSH(&lists[number].entries, clock) =
            vb_list_entry_unpack(take_beat(dma, VB_READ_CLIENT_LIST, clock)->data + lane);
    }
    if (has_response(dma, VB_WRITE_CLIENT_LIST, clock)) {
        take_response(dma, VB_WRITE_CLIENT_LIST, clock);
        lists[*POP(&spill->stores, clock)].stored++;
    }
}

/* A list asks for an entry only once it has room for it, so no list can hold up another. */
void vb_work_lists_step(struct work_list *lists, struct spill *spill, struct dma *dma,
                        const struct vb_settings *settings, struct clock *clock)
{
    uint32_t to_spill = 0, to_request = 0;
    bool any_is_away = false;

#pragma GCC unroll 8
    for (unsigned number = 0; number < VB_LISTS; number++) {
        struct work_list *list = &lists[number];
        bool is_away = list->spilled != list->returned;
        bool has_arrival = CAN_POP(&list->arrivals, clock);

        if (!is_away && !has_arrival)
            continue;
        bool has_room = CAN_PROMISE(&list->entries, list->requested - list->returned, clock);
        if (has_room && !is_away)
            *PUSH(&list->entries, clock) = *POP(&list->arrivals, clock);
        else
            to_spill |= (uint32_t)has_arrival << number;
        to_request |= (uint32_t)(has_room && list->requested != list->stored) << number;
        any_is_away |= is_away;
    }
    if (to_spill)
        spill_one(lists, to_spill, spill, dma, settings, clock);
    if (to_request)
        request_one(lists, to_request, spill, dma, settings, clock);
    if (any_is_away)
        take_answers(lists, spill, dma, settings, clock);
}
