/*
 * Unix packet sockets among the processes of one user. Their names are abstract, so they vanish
 * with their owner. Such a name has no permissions, so each end checks who the other is.
 * A failure gives -1 and errno.
 */
#ifndef VB_VERBS_LOCAL_SOCKET_H
#define VB_VERBS_LOCAL_SOCKET_H

#include <stddef.h>
#include <sys/types.h>

enum { VB_MAX_PASSED_FILES = 3 };

int vb_local_listen(const char *name);
int vb_local_accept(int listener);
int vb_local_connect(const char *name);

/* These wait, and carry on after a signal. Files that did not come are -1. */
ssize_t vb_local_send(int socket, const void *bytes, size_t length, const int *files,
                      unsigned file_count);
ssize_t vb_local_receive(int socket, void *bytes, size_t size, int *files, unsigned file_count);

#endif
