/*
 * All that a test includes. A test is a function that runs as a coroutine:
 *
 *     VB_TEST(hello, "One send arrives")
 *     {
 *         struct vb_pair pair = vb_make_pair(VB_QP(.mtu = 256));
 *         vb_transfer(pair.a, VB_WORK(.length = 1000));
 *     }
 *
 * Steps wait where they must, tell the scoreboard what they do, and end the run if something is
 * wrong, so a test checks no return codes and frees nothing. When the body returns, the run joins
 * its tasks, waits for every request sent, and has the scoreboard look for leftovers.
 *
 * Macros such as VB_QP take any fields of their structure by name, and give the rest defaults.
 */
#ifndef VB_TB_TEST_H
#define VB_TB_TEST_H

#include "tb/faults.h"
#include "tb/host.h"
#include "tb/run.h"
#include "tb/sequences/addresses.h"
#include "tb/sequences/counters.h"
#include "tb/sequences/cqs.h"
#include "tb/sequences/doorbells.h"
#include "tb/sequences/ends.h"
#include "tb/sequences/evictions.h"
#include "tb/sequences/failures.h"
#include "tb/sequences/lists.h"
#include "tb/sequences/puppet.h"
#include "tb/sequences/regions.h"
#include "tb/sequences/script.h"
#include "tb/sequences/srqs.h"
#include "tb/sequences/traffic.h"
#include "tb/sequences/views.h"
#include "tb/sequences/work.h"
#include "tb/steps.h"
#include "tb/task.h"

/* The option macros list their defaults first, and the caller's fields override them. */
#pragma GCC diagnostic ignored "-Woverride-init"

/* After the name come the description and any other fields of struct vb_test. */
#define VB_TEST(test_name, ...)                                                                    \
    static void run_##test_name(void);                                                             \
    __attribute__((constructor)) static void register_##test_name(void)                            \
    {                                                                                              \
        static struct vb_test test = {                                                             \
            .name = #test_name, .body = run_##test_name, .description = __VA_ARGS__};              \
        vb_register_test(&test);                                                                   \
    }                                                                                              \
    static void run_##test_name(void)

#define VB_ONLY(format) (1U << VB_FORMAT_##format) /* for .formats; it holds for both engines */
#define VB_ATOMICS (1U << VB_WR_COMPARE_SWAP | 1U << VB_WR_FETCH_ADD) /* for .opcodes */
#define VB_WINDOWS (1U << VB_WR_BIND | 1U << VB_WR_LOCAL_INVALIDATE)

#define VB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

void vb_register_test(struct vb_test *test);

/* The value of one of the test's knobs, or of a common one. */
uint64_t vb_knob(const char *name);

/* A test's own checks. A test in which neither these nor the scoreboard checked anything fails. */
#define VB_CHECK(condition) vb_check_at(__FILE__, __LINE__, #condition, (condition))
#define VB_CHECK_EQUAL(actual, expected)                                                           \
    vb_check_equal_at(__FILE__, __LINE__, #actual, (int64_t)(actual), (int64_t)(expected))

void vb_check_at(const char *file, int line, const char *text, bool holds);
void vb_check_equal_at(const char *file, int line, const char *text, int64_t actual,
                       int64_t expected);

/* Adds a line to --trace. */
void vb_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/*
 * Waits until every request sent has completed and nothing moves, polls all CQs, and has the
 * scoreboard look for leftovers. Completions stay there for vb_expect_send and its like.
 */
void vb_settle(void);

#endif
