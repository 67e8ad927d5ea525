/* A process that has given the device a command, reached through files that it opened itself. */
#ifndef VB_VERBS_CLIENT_H
#define VB_VERBS_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct vb_client {
    int folder; /* its /proc/self */
    int memory; /* good for this program only: after an exec or an exit it reaches nothing */
    ino_t identity;
    bool is_kept; /* beyond its command, for DMA or for vb_kill_client */
    struct vb_client *next;
};

bool vb_read_client(const struct vb_client *client, uint64_t address, void *bytes, size_t length);
bool vb_write_client(const struct vb_client *client, uint64_t address, const void *bytes,
                     size_t length);

/* Whether the kernel could pin this range. */
bool vb_client_has_memory(const struct vb_client *client, uint64_t address, uint64_t length,
                          bool writable);

/* The inode of one of its open files, or 0. */
ino_t vb_client_file(const struct vb_client *client, int number);

void vb_kill_client(const struct vb_client *client);

#endif
