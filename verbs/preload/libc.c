#include "verbs/preload/preload.h"

#include <string.h>

static struct vb_libc libc;

static void find_functions(void)
{
#define FIND(name) libc.next_##name = dlsym(RTLD_NEXT, #name);
    VB_INTERPOSED(FIND)
}

/* Another library's constructor may call before ours has run. */
const struct vb_libc *vb_libc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_functions);
    return &libc;
}

void vb_abandon_program(const char *line)
{
    enum { COULD_NOT_RUN = 2 };

    vb_libc()->next_write(STDERR_FILENO, line, strlen(line));
    _exit(COULD_NOT_RUN);
}
