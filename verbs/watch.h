/* One round of waiting for files: each part adds those that it wants to hear from just now. */
#ifndef VB_VERBS_WATCH_H
#define VB_VERBS_WATCH_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { VB_WAIT_FOR_EVER = -1 };

typedef void vb_file_handler(void *context, short events);

struct vb_watcher {
    vb_file_handler *handler;
    void *context;
};

struct vb_watch_list {
    struct pollfd *files;
    struct vb_watcher *watchers;
    size_t count;
    size_t capacity;
};

void vb_watch(struct vb_watch_list *list, int file, short events, vb_file_handler *handler,
              void *context);

/* Calls the handlers of the ready files in the order of the list, and empties it. True if any. */
bool vb_await_files(struct vb_watch_list *list, int milliseconds);
void vb_free_watch_list(struct vb_watch_list *list);

int64_t vb_nanoseconds(void);

/* As reallocarray, but running out of memory ends the command. */
void *vb_resize(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
