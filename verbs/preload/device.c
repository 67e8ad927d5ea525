/* The device node. An open one is a connection to `verbatim exec`, so close() needs no help. */
#include "verbs/local_socket.h"
#include "verbs/preload/preload.h"
#include "verbs/protocol.h"

#include <errno.h>
#include <linux/netlink.h>
#include <rdma/ib_user_ioctl_cmds.h>
#include <rdma/rdma_user_ioctl_cmds.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

#define DEVICE_FOLDER "/dev/infiniband/"

enum { MAX_FILES = 1 << 20 };

/* For each file number, the inode of the connection that last had it. */
static _Atomic ino_t connections[MAX_FILES];
static atomic_int files_ever_used;

bool vb_is_device(int file)
{
    struct stat status;

    if (file < 0 || file >= MAX_FILES || connections[file] == 0)
        return false;
    return vb_libc()->next_fstat(file, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_ino == connections[file];
}

static int fail_with(int error)
{
    errno = error;
    return -1;
}

/* The host's own devices are hidden. */
static bool is_in_device_folder(const char *volatile path)
{
    return path && strncmp(path, DEVICE_FOLDER, strlen(DEVICE_FOLDER)) == 0;
}

static bool is_our_node(const char *path)
{
    return strcmp(path, DEVICE_FOLDER VB_DEVICE_NODE) == 0 && getenv(VB_DEVICE_VARIABLE);
}

static int describe_node(struct stat *status)
{
    *status = (struct stat){
        .st_mode = S_IFCHR | S_IRUSR | S_IWUSR,
        .st_nlink = 1,
        .st_uid = geteuid(),
        .st_rdev = makedev(VB_DEVICE_MAJOR, VB_DEVICE_MINOR),
    };
    return 0;
}

static int open_device(void)
{
    struct stat status;
    int file = vb_local_connect(getenv(VB_DEVICE_VARIABLE));

    if (file < 0)
        return -1;
    if (file >= MAX_FILES || vb_libc()->next_fstat(file, &status) != 0) {
        close(file);
        return fail_with(EMFILE);
    }
    connections[file] = status.st_ino;
    for (int used = files_ever_used; used <= file;)
        atomic_compare_exchange_weak(&files_ever_used, &used, file + 1);
    return file;
}

VB_INTERPOSE(open);
VB_ALSO_AS(open64, open);
int vb_open(const char *path, int flags, ...)
{
    va_list arguments;
    mode_t mode = 0;

    if (is_in_device_folder(path))
        return is_our_node(path) ? open_device() : fail_with(ENOENT);
    va_start(arguments, flags);
    if ((flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE)
        mode = va_arg(arguments, mode_t);
    va_end(arguments);
    return vb_libc()->next_open(path, flags, mode);
}

VB_INTERPOSE(stat);
VB_ALSO_AS(stat64, stat);
int vb_stat(const char *path, struct stat *status)
{
    if (is_in_device_folder(path))
        return is_our_node(path) ? describe_node(status) : fail_with(ENOENT);
    return vb_libc()->next_stat(path, status);
}

VB_INTERPOSE(fstat);
VB_ALSO_AS(fstat64, fstat);
int vb_fstat(int file, struct stat *status)
{
    int result = vb_libc()->next_fstat(file, status);

    if (result != 0 || !S_ISSOCK(status->st_mode) || file >= MAX_FILES)
        return result;
    /* It may be a duplicate, which libibverbs looks at before it uses it. */
    for (int known = 0; known < files_ever_used; known++) {
        if (connections[known] == status->st_ino) {
            connections[file] = status->st_ino;
            return describe_node(status);
        }
    }
    return 0;
}

/*
 * ENOTTY, when libibverbs opens a context, makes it use write() wherever it can. The methods that
 * have no such form get what a kernel says of one that it lacks.
 */
static int refuse_method(const struct ib_uverbs_ioctl_hdr *method)
{
    bool opens =
        method->object_id == UVERBS_OBJECT_DEVICE && method->method_id == UVERBS_METHOD_GET_CONTEXT;

    return fail_with(opens ? ENOTTY : EPROTONOSUPPORT);
}

VB_INTERPOSE(ioctl);
int vb_ioctl(int file, unsigned long request, ...)
{
    va_list arguments;

    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);

    va_end(arguments);
    if (request == RDMA_VERBS_IOCTL && vb_is_device(file))
        return refuse_method(argument);
    return vb_libc()->next_ioctl(file, request, argument);
}

/* libibverbs looks in sysfs only if the kernel cannot list the devices. */
VB_INTERPOSE(socket);
int vb_socket(int domain, int type, int protocol)
{
    if (domain == AF_NETLINK && protocol == NETLINK_RDMA)
        return fail_with(EPROTONOSUPPORT);
    return vb_libc()->next_socket(domain, type, protocol);
}

/* The program opens its own memory, so that `verbatim exec` needs no right to trace it. */
static int send_command(int device, const struct vb_request *request, int reply_end)
{
    int files[VB_COMMAND_FILES] = {
        [VB_FILE_REPLY] = reply_end,
        [VB_FILE_PROCESS] = vb_open("/proc/self", O_RDONLY | O_DIRECTORY | O_CLOEXEC),
        [VB_FILE_MEMORY] = vb_open("/proc/self/mem", O_RDWR | O_CLOEXEC),
    };
    int error = 0;

    if (files[VB_FILE_PROCESS] < 0 || files[VB_FILE_MEMORY] < 0)
        error = errno;
    else if (vb_local_send(device, request, sizeof *request, files, VB_COMMAND_FILES) < 0)
        error = EIO;
    for (unsigned i = 0; i < VB_COMMAND_FILES; i++)
        if (files[i] >= 0)
            close(files[i]);
    return error;
}

static int await_reply(int own_end)
{
    struct vb_command_reply reply;
    int file;

    if (vb_local_receive(own_end, &reply, sizeof reply, &file, 1) != sizeof reply)
        return EIO;
    if (reply.file_address == 0)
        return (int)reply.error;
    *(int *)(uintptr_t)reply.file_address = file;
    return file < 0 ? EMFILE : 0;
}

static int run_command(int device, const void *bytes, size_t length)
{
    struct vb_request request = {VB_REQUEST_COMMAND, .value = (uintptr_t)bytes, .length = length};
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int error = send_command(device, &request, ends[1]);

    if (error == 0)
        error = await_reply(ends[0]);
    close(ends[0]);
    return error;
}

VB_INTERPOSE(write);
ssize_t vb_write(int file, const void *bytes, size_t length)
{
    int cancel_state;

    if (!vb_is_device(file))
        return vb_libc()->next_write(file, bytes, length);
    /* The response is written to this thread's stack, which must therefore stay. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int error = run_command(file, bytes, length);

    pthread_setcancelstate(cancel_state, NULL);
    return error ? fail_with(error) : (ssize_t)length;
}
