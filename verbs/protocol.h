/*
 * Between the preloaded library and `verbatim exec`. Each open of the device is one connection,
 * which carries that context's doorbells and commands in the order in which they were made.
 */
#ifndef VB_VERBS_PROTOCOL_H
#define VB_VERBS_PROTOCOL_H

#include <stdint.h>

#define VB_DEVICE_VARIABLE "VERBATIM_DEVICE" /* holds the name to connect to */
#define VB_DEVICE_NODE "uverbs0"

enum { VB_DEVICE_MAJOR = 231, VB_DEVICE_MINOR = 192, VB_HOST_PAGE_BYTES = 4096 };

/* A MAC address is this and the IPv4 address. */
enum { VB_MAC_PREFIX = 0x0200 };

/*
 * An mmap of the device gives the context's one doorbell page, whatever its offset, but for these.
 * The first is memory that the engine never sees. Stores to the second are passed on with its
 * offset added, and the provider's file says where in the doorbell page they belong.
 */
#define VB_MAP_IGNORED_PAGE (UINT64_C(1) << 40)
#define VB_MAP_SECOND_PAGE VB_HOST_PAGE_BYTES

enum vb_request_kind {
    VB_REQUEST_DOORBELL, /* a store of `length` bytes of `value`, at this offset in the page */
    VB_REQUEST_COMMAND   /* a write() to the device, of `length` bytes from the address `value` */
};

struct vb_request {
    uint32_t kind;
    uint32_t offset;
    uint64_t value;
    uint64_t length;
};

/* The files that come with a command. A reply of its own spares threads and forks a lock. */
enum { VB_FILE_REPLY, VB_FILE_PROCESS, VB_FILE_MEMORY, VB_COMMAND_FILES };

/* A file may come with it, whose new number is to be stored at file_address. */
struct vb_command_reply {
    int64_t error;
    uint64_t file_address;
};

#endif
