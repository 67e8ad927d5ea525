#include "verbs/local_socket.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

union file_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(VB_MAX_PASSED_FILES * sizeof(int))];
};

static struct sockaddr_un address_of(const char *name)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "verbatim/%u/%s", geteuid(), name);
    return address;
}

static int give_up(int connection, int error)
{
    close(connection);
    errno = error;
    return -1;
}

static int if_same_user(int connection)
{
    struct ucred other;
    socklen_t size = sizeof other;

    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &other, &size) || other.uid != geteuid())
        return give_up(connection, EACCES);
    return connection;
}

int vb_local_listen(const char *name)
{
    struct sockaddr_un address = address_of(name);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (listener < 0)
        return -1;
    if (bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, SOMAXCONN))
        return give_up(listener, errno);
    return listener;
}

int vb_local_accept(int listener)
{
    int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    return connection < 0 ? -1 : if_same_user(connection);
}

int vb_local_connect(const char *name)
{
    struct sockaddr_un address = address_of(name);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (connection < 0)
        return -1;
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&address, sizeof address)))
        return give_up(connection, errno);
    return if_same_user(connection);
}

ssize_t vb_local_send(int socket, const void *bytes, size_t length, const int *files,
                      unsigned file_count)
{
    union file_space space = {.bytes = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, length}, .msg_iovlen = 1};

    if (file_count > 0) {
        space.header.cmsg_level = SOL_SOCKET;
        space.header.cmsg_type = SCM_RIGHTS;
        space.header.cmsg_len = CMSG_LEN(file_count * sizeof(int));
        memcpy(CMSG_DATA(&space.header), files, file_count * sizeof(int));
        message.msg_control = &space;
        message.msg_controllen = CMSG_SPACE(file_count * sizeof(int));
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
}

ssize_t vb_local_receive(int socket, void *bytes, size_t size, int *files, unsigned file_count)
{
    union file_space space = {.bytes = {0}};
    struct msghdr message = {
        .msg_iov = &(struct iovec){bytes, size},
        .msg_iovlen = 1,
        .msg_control = &space,
        .msg_controllen = CMSG_LEN(file_count * sizeof(int)),
    };
    ssize_t length = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));

    for (unsigned i = 0; i < file_count; i++)
        files[i] = -1;
    if (length > 0 && space.header.cmsg_type == SCM_RIGHTS)
        memcpy(files, CMSG_DATA(&space.header), space.header.cmsg_len - CMSG_LEN(0));
    return length;
}
