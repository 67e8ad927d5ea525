/* Host memory and packets, on random shapes. */
#include "tb/packet.h"
#include "tb/state.h"

#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

enum { ROUNDS = 300 };

static int free_everything(void **state)
{
    (void)state;
    vb_free_all();
    return 0;
}

static void every_page_is_found_and_has_holes_beside_it(void **state)
{
    (void)state;
    struct vb_random random = {1};
    struct vb_address_space space;
    vb_space_init(&space, vb_random_child(random, 0));
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t pages = 1 + vb_random_below(&random, 40);
        unsigned page_log = 12 + vb_random_below(&random, 3);
        uint32_t page_bytes = 1U << page_log;
        struct vb_area *area = vb_map_pages(&space, pages << page_log, page_log);
        for (uint64_t start = 0; start < area->length; start += page_bytes) {
            uint64_t offset = start + vb_random_below(&random, page_bytes);
            struct vb_place place = vb_locate(&space, vb_area_address(area, offset), 1);
            assert_ptr_equal(place.area, area);
            assert_int_equal(place.offset, offset);

            uint64_t page = vb_area_address(area, start);
            assert_int_equal(page % VB_AXI_PAGE_BYTES, 0);
            assert_null(vb_locate(&space, page - 1, 1).area);
            assert_null(vb_locate(&space, page + page_bytes, 1).area);
        }
    }
}

static void a_block_ends_where_it_should_and_stays_gone(void **state)
{
    (void)state;
    struct vb_random random = {2};
    struct vb_address_space space;
    vb_space_init(&space, vb_random_child(random, 0));
    uint64_t gone = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint32_t length = VB_BEAT_BYTES * (1 + vb_random_below(&random, 500));
        uint32_t alignment = VB_BEAT_BYTES << vb_random_below(&random, 8);
        struct vb_area *area = vb_map_block(&space, length, alignment);
        uint64_t base = vb_area_address(area, 0);
        assert_int_equal(base % alignment, 0);
        assert_int_equal((uintptr_t)area->bytes % alignment, 0);
        assert_ptr_equal(vb_locate(&space, base + length - 1, 1).area, area);
        assert_null(vb_locate(&space, base + length - 1, 2).area);
        assert_null(vb_locate(&space, base - 1, 2).area);
        assert_null(vb_locate(&space, gone, 1).area);
        vb_unmap(&space, area);
        gone = base;
    }
}

static bool is_resident(uint8_t *page)
{
    unsigned char flags;
    assert_int_equal(mincore(page, 1, &flags), 0);
    return flags & 1;
}

static void a_large_block_starts_as_zeros_and_costs_only_what_is_written(void **state)
{
    (void)state;
    struct vb_random random = {4};
    struct vb_address_space space;
    size_t page_bytes = sysconf(_SC_PAGESIZE);
    vb_space_init(&space, vb_random_child(random, 0));
    for (unsigned round = 0; round < ROUNDS; round++) {
        size_t length = 2 * page_bytes + vb_random_below(&random, 100000);
        struct vb_area *area = vb_map_block(&space, length, VB_BEAT_BYTES);
        area->bytes[0] |= 1;
        assert_true(is_resident(area->bytes));
        assert_false(is_resident(area->bytes + page_bytes));
        assert_null(memchr(area->bytes, 0xff, length));
        memset(area->bytes, 0xff, length);
        if (vb_random_percent(&random, 70))
            vb_unmap(&space, area);
    }
}

static void a_built_frame_parses_to_its_packet(void **state)
{
    (void)state;
    struct vb_random random = {3};
    for (unsigned round = 0; round < ROUNDS; round++) {
        uint8_t payload[VB_MAX_PAYLOAD_BYTES];
        vb_random_fill(&random, payload, sizeof payload);
        struct vb_packet built = {.header.opcode = round % (VB_BTH_OPCODE_ACKNOWLEDGE + 1),
                                  .reth.key = round + 1,
                                  .aeth.msn = round + 2,
                                  .immediate = round + 3,
                                  .payload = payload,
                                  .length = vb_random_below(&random, sizeof payload)};
        uint8_t frame[VB_MAX_FRAME_BYTES];
        size_t length = vb_build_frame(&built, frame);

        struct vb_packet parsed;
        unsigned parts = vb_packet_parts(built.header.opcode);
        assert_true(vb_parse_packet(frame, length, &parsed));
        assert_int_equal(parsed.reth.key, parts & VB_PART_RETH ? built.reth.key : 0);
        assert_int_equal(parsed.aeth.msn, parts & VB_PART_AETH ? built.aeth.msn : 0);
        assert_int_equal(parsed.immediate, parts & VB_PART_IMMEDIATE ? built.immediate : 0);
        assert_int_equal(parsed.length, built.length);
        assert_memory_equal(parsed.payload, payload, built.length);
        assert_false(vb_parse_packet(frame, length - built.length - 1, &parsed));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_page_is_found_and_has_holes_beside_it),
        cmocka_unit_test(a_block_ends_where_it_should_and_stays_gone),
        cmocka_unit_test(a_large_block_starts_as_zeros_and_costs_only_what_is_written),
        cmocka_unit_test(a_built_frame_parses_to_its_packet),
    };
    return cmocka_run_group_tests(tests, NULL, free_everything);
}
