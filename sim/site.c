#include "sim/site.h"

#include <stdio.h>
#include <stdlib.h>

void vb_site_fail(struct vb_site *site, const char *checker, const char *format, ...)
{
    char prefix[32];
    snprintf(prefix, sizeof prefix, "engine %u: ", site->index);

    va_list arguments;
    va_start(arguments, format);
    vb_run_fail(site->run, checker, prefix, format, arguments);
    va_end(arguments);
}

void *vb_site_allocate(struct vb_site *site, size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        vb_site_fail(site, "harness", "the simulator is out of memory");
    return memory;
}
