/*
 * The library that `verbatim exec` preloads. It knows nothing of verbs: it passes writes to the
 * device and stores to its doorbell pages on to the command, and starts no thread.
 */
#ifndef VB_PRELOAD_H
#define VB_PRELOAD_H

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Declares vb_NAME, which stands in for the C library's NAME. A name of our own frees its
 * parameters from what the library's header says of them.
 */
#define VB_INTERPOSE(name)                                                                         \
    __attribute__((visibility("default"))) __typeof__(name) vb_##name __asm__(#name)
#define VB_ALSO_AS(name, target)                                                                   \
    __attribute__((visibility("default"), alias(#target))) __typeof__(target) vb_##name __asm__(   \
        #name)

/* clang-format off */
#define VB_INTERPOSED(X)                                                                           \
    X(open) X(stat) X(fstat) X(socket) X(write) X(ioctl) X(mmap) X(munmap) X(pthread_spin_lock)    \
    X(sigaction) X(signal) X(sysv_signal) X(sigprocmask) X(pthread_sigmask)                        \
    X(pthread_attr_setsigmask_np)
/* clang-format on */

#define VB_POINTER_TO(name) __typeof__(name) *next_##name;
struct vb_libc {
    VB_INTERPOSED(VB_POINTER_TO)
};

/* The functions that would have been called without us. */
const struct vb_libc *vb_libc(void);

bool vb_is_device(int file);

/* If the fault is a store to a doorbell page, passes it on, steps over it and returns true. */
bool vb_take_doorbell(const siginfo_t *fault, ucontext_t *registers);

/* This code has mapped a doorbell page, so its library is the provider. */
void vb_note_provider(void *code);
void vb_note_doorbell(void);

/* Safe in a signal handler. */
__attribute__((noreturn)) void vb_abandon_program(const char *line);

#endif
