#include "verbs/client.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

bool vb_read_client(const struct vb_client *client, uint64_t address, void *bytes, size_t length)
{
    return length == 0 || pread(client->memory, bytes, length, (off_t)address) == (ssize_t)length;
}

bool vb_write_client(const struct vb_client *client, uint64_t address, const void *bytes,
                     size_t length)
{
    return length == 0 || pwrite(client->memory, bytes, length, (off_t)address) == (ssize_t)length;
}

bool vb_client_has_memory(const struct vb_client *client, uint64_t address, uint64_t length,
                          bool writable)
{
    FILE *maps = fdopen(openat(client->folder, "maps", O_RDONLY | O_CLOEXEC), "r");
    uint64_t end = address + length;
    uint64_t from;
    uint64_t to;
    char rights[5];

    if (!maps)
        return false;
    /* The mappings are listed in order, and `address` moves over those that will do. */
    while (address < end &&
           fscanf(maps, "%" SCNx64 "-%" SCNx64 " %4s%*[^\n]", &from, &to, rights) == 3 &&
           from <= address) {
        if (to > address && (writable ? rights[1] == 'w' : rights[0] == 'r'))
            address = to;
    }
    fclose(maps);
    return address >= end && end >= length;
}

ino_t vb_client_file(const struct vb_client *client, int number)
{
    struct stat status;
    char path[32];

    snprintf(path, sizeof path, "fd/%d", number);
    return fstatat(client->folder, path, &status, 0) == 0 ? status.st_ino : 0;
}

void vb_kill_client(const struct vb_client *client)
{
    syscall(SYS_pidfd_send_signal, client->folder, SIGKILL, NULL, 0);
}
