/* The IOMMU's bounds, and event files with more events than a pipe holds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "sim/random.h"
#include "vb_spec.h"
#include "verbs/event_file.h"
#include "verbs/iommu.h"

enum { ARENA_BYTES = 256, BEAT = VB_BEAT_BYTES };

static void start(struct vb_iommu *iommu)
{
    struct vb_node_config node = {.memory = vb_iommu_as_memory(iommu)};
    struct vb_sim_config config = {.dut = VB_DUT_MODEL, .node_count = 1, .nodes = &node};
    struct vb_sim_error error;
    *iommu = (struct vb_iommu){.sim = vb_sim_create(&config, &error)};
    assert_non_null(iommu->sim);
}

static void stop(struct vb_iommu *iommu, bool was_allowed)
{
    const struct vb_failure *failure = vb_sim_failure(iommu->sim);
    assert_string_equal(failure ? failure->checker : "none", was_allowed ? "none" : "dma");
    vb_sim_destroy(iommu->sim);
    vb_free_iommu(iommu);
}

static struct vb_window draw_window(struct vb_random *random, const struct vb_client *client,
                                    const uint8_t *arena)
{
    uint32_t offset = BEAT + vb_random_below(random, 2 * BEAT);
    return (struct vb_window){.kind = vb_random_below(random, VB_WINDOW_CQ_RING + 1),
                              .client = client,
                              .address = (uintptr_t)arena + offset,
                              .length = 1 + vb_random_below(random, 3 * BEAT),
                              .phase = offset,
                              .slot_bytes = 16,
                              .ownership_offset = vb_random_below(random, 16)};
}

static bool holds(const struct vb_window *window, uint32_t at)
{
    return at >= window->phase && at < window->phase + window->length;
}

static bool try_write(struct vb_iommu *iommu, const struct vb_window *window, uint64_t base,
                      const uint8_t *arena, struct vb_random *random)
{
    uint32_t first = vb_random_below(random, 4 * BEAT), length = 1 + vb_random_below(random, BEAT);
    bool allowed = holds(window, first) && holds(window, first + length - 1) &&
                   (window->kind == VB_WINDOW_WRITABLE || window->kind == VB_WINDOW_CQ_RING);
    uint8_t bytes[BEAT];
    for (unsigned at = 0; at < BEAT; at++)
        bytes[at] = at;
    assert_int_equal(vb_iommu_as_memory(iommu).write(iommu, base + first, bytes, length), allowed);
    for (uint32_t at = 0; at < ARENA_BYTES; at++)
        assert_int_equal(arena[at], allowed && at - first < length ? at - first : 0xff);
    return allowed;
}

static bool try_read(struct vb_iommu *iommu, const struct vb_window *window, uint64_t base,
                     struct vb_random *random)
{
    uint32_t first = BEAT * vb_random_below(random, ARENA_BYTES / BEAT);
    bool allowed = first + BEAT > window->phase && first < window->phase + window->length;
    uint8_t bytes[BEAT];
    assert_int_equal(vb_iommu_as_memory(iommu).read(iommu, base + first, bytes, BEAT), allowed);
    for (uint32_t at = 0; allowed && at < BEAT; at++)
        assert_int_equal(bytes[at], holds(window, first + at) ? 0xff : 0);
    return allowed;
}

static void dma_reaches_exactly_the_window(void **state)
{
    (void)state;
    struct vb_client self = {.memory = open("/proc/self/mem", O_RDWR)};
    struct vb_random random = {1};
    uint8_t arena[ARENA_BYTES];
    struct vb_iommu iommu;

    for (unsigned round = 0; round < 1000; round++) {
        struct vb_window window = draw_window(&random, &self, arena);
        memset(arena, 0xff, sizeof arena);
        start(&iommu);
        uint64_t base = vb_map_window(&iommu, &window) - window.phase;
        stop(&iommu, round % 2 ? try_write(&iommu, &window, base, arena, &random)
                               : try_read(&iommu, &window, base, &random));
    }
    start(&iommu);
    uint64_t bus =
        vb_map_window(&iommu, &(struct vb_window){.address = (uintptr_t)arena, .length = BEAT});
    vb_unmap_window(&iommu, bus);
    assert_false(vb_iommu_as_memory(&iommu).read(&iommu, bus, arena, BEAT));
    stop(&iommu, false);
    close(self.memory);
}

static void events_keep_their_order_through_backlog_and_withdrawal(void **state)
{
    (void)state;
    enum { EVENTS = 30000 };
    struct vb_event_file file;
    struct vb_watch_list list = {0};
    uint64_t event[2];
    int reader = vb_open_event_file(&file, sizeof event);

    for (uint64_t serial = 0; serial < EVENTS; serial++)
        vb_post_event(&file, (uint64_t[]){serial % 3, serial});
    assert_int_equal(read(reader, event, sizeof event), sizeof event);
    assert_int_equal(vb_withdraw_events(&file, 0), EVENTS / 3 - 1);
    for (uint64_t serial = 0; serial < EVENTS; serial++) {
        if (serial % 3 == 0)
            continue;
        vb_watch_event_file(&file, &list);
        vb_await_files(&list, 0);
        assert_int_equal(read(reader, event, sizeof event), sizeof event);
        assert_int_equal(event[1], serial);
    }
    close(reader);
    vb_watch_event_file(&file, &list);
    vb_await_files(&list, 0);
    assert_false(file.has_reader);
    vb_close_event_file(&file);
    vb_free_watch_list(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dma_reaches_exactly_the_window),
        cmocka_unit_test(events_keep_their_order_through_backlog_and_withdrawal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
