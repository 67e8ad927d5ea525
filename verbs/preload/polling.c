/*
 * A program polls its CQ without a pause, but here the adapter needs a processor too. A provider
 * takes a spin lock for each poll, so a thread that does that often and rings no doorbell naps.
 * What it polls and finds is untouched.
 */
#include "verbs/preload/preload.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/syscall.h>

enum { LOCKS_PER_NAP = 256, NAP_NANOSECONDS = 50000 };

static _Atomic uintptr_t provider_start;
static _Atomic uintptr_t provider_end;
static _Thread_local unsigned locks_taken __attribute__((tls_model("initial-exec")));

void vb_note_provider(void *code)
{
    struct dl_find_object library;

    if (_dl_find_object(code, &library) != 0)
        return;
    provider_start = (uintptr_t)library.dlfo_map_start;
    provider_end = (uintptr_t)library.dlfo_map_end;
}

void vb_note_doorbell(void)
{
    locks_taken = 0;
}

static void nap(void)
{
    int program_errno = errno;

    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    errno = program_errno;
}

VB_INTERPOSE(pthread_spin_lock);
int vb_pthread_spin_lock(pthread_spinlock_t *lock)
{
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);

    if (caller >= provider_start && caller < provider_end && ++locks_taken % LOCKS_PER_NAP == 0)
        nap();
    return vb_libc()->next_pthread_spin_lock(lock);
}
