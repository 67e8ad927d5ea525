#include "tb/state.h"

#include "tb/pages.h"
#include "tb/scheduler.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

struct vb_testbench vb_tb;

/* A failure abandons the tasks where they stand, so the run keeps track of what they hold. */
struct allocation {
    LIST_ENTRY(allocation) link;
    max_align_t bytes[];
};

static LIST_HEAD(, allocation) allocations;

void *vb_allocate(size_t bytes)
{
    struct allocation *allocation = calloc(1, sizeof *allocation + bytes);
    if (!allocation)
        vb_stop("harness", "there is no memory for %zu more bytes", bytes);
    LIST_INSERT_HEAD(&allocations, allocation, link);
    return allocation->bytes;
}

void vb_free(void *memory)
{
    if (!memory)
        return;
    struct allocation *allocation = (struct allocation *)memory - 1;
    LIST_REMOVE(allocation, link);
    free(allocation);
}

void vb_free_all(void)
{
    vb_free_all_pages();
    struct allocation *allocation = LIST_FIRST(&allocations);
    LIST_INIT(&allocations);
    while (allocation) {
        struct allocation *next = LIST_NEXT(allocation, link);
        free(allocation);
        allocation = next;
    }
}

void vb_hear_scoreboard(void)
{
    const char *failure = vb_sb_failure(vb_tb.board);
    if (failure)
        vb_sim_fail(vb_tb.sim, "scoreboard", "%s", failure);
}

void vb_trace_line(const struct vb_host *host, const char *kind, const char *format, ...)
{
    fprintf(vb_tb.trace, "%9" PRIu64 " %s %-9s ", vb_now(), host ? host->name : "-", kind);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(vb_tb.trace, format, arguments);
    va_end(arguments);
    fputc('\n', vb_tb.trace);
}
