/* A completion channel or a context's asynchronous events: a pipe, with a backlog behind it. */
#ifndef VB_VERBS_EVENT_FILE_H
#define VB_VERBS_EVENT_FILE_H

#include "verbs/watch.h"

#include <sys/types.h>

struct vb_event_file {
    ino_t inode;
    bool has_reader;
    /* Private. */
    int pipe;
    size_t event_bytes;
    uint8_t *backlog;
    size_t sent; /* these three count bytes of the backlog */
    size_t used;
    size_t capacity;
};

/* Returns the end for the program, or -1 and errno. */
int vb_open_event_file(struct vb_event_file *file, size_t event_bytes);
void vb_close_event_file(struct vb_event_file *file);
void vb_watch_event_file(struct vb_event_file *file, struct vb_watch_list *list);

void vb_post_event(struct vb_event_file *file, const void *event);

/* Takes back the unread events that start with this handle, and returns their number. */
uint32_t vb_withdraw_events(struct vb_event_file *file, uint64_t user_handle);

#endif
