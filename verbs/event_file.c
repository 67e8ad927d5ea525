#include "verbs/event_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int vb_open_event_file(struct vb_event_file *file, size_t event_bytes)
{
    struct stat status = {0};
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    fstat(ends[1], &status);
    *file = (struct vb_event_file){
        .inode = status.st_ino, .has_reader = true, .pipe = ends[1], .event_bytes = event_bytes};
    return ends[0];
}

void vb_close_event_file(struct vb_event_file *file)
{
    if (file->event_bytes != 0)
        close(file->pipe);
    free(file->backlog);
}

/* A write of up to PIPE_BUF bytes is never split, so neither is an event. */
static void send_backlog(struct vb_event_file *file)
{
    while (file->sent < file->used && file->has_reader) {
        size_t left = file->used - file->sent;
        ssize_t written =
            write(file->pipe, file->backlog + file->sent, left < PIPE_BUF ? left : PIPE_BUF);

        if (written <= 0)
            return;
        file->sent += written;
    }
    file->sent = file->used = 0;
}

static void on_pipe(void *context, short events)
{
    struct vb_event_file *file = context;

    if (events & POLLERR)
        file->has_reader = false;
    send_backlog(file);
}

void vb_watch_event_file(struct vb_event_file *file, struct vb_watch_list *list)
{
    if (file->has_reader)
        vb_watch(list, file->pipe, file->used > 0 ? POLLOUT : 0, on_pipe, file);
}

static void append(struct vb_event_file *file, const void *event)
{
    if (file->used == file->capacity) {
        file->capacity = 2 * file->capacity + file->event_bytes;
        file->backlog = vb_resize(file->backlog, file->capacity, 1);
    }
    memcpy(file->backlog + file->used, event, file->event_bytes);
    file->used += file->event_bytes;
}

void vb_post_event(struct vb_event_file *file, const void *event)
{
    append(file, event);
    send_backlog(file);
}

static uint32_t append_all_but(struct vb_event_file *file, const uint8_t *events, size_t length,
                               uint64_t user_handle)
{
    uint32_t left_out = 0;

    for (size_t at = 0; at < length; at += file->event_bytes) {
        if (memcmp(events + at, &user_handle, sizeof user_handle) == 0)
            left_out++;
        else
            append(file, events + at);
    }
    return left_out;
}

/* Empties the pipe through a reading end of our own, and fills it again with the others' events. */
uint32_t vb_withdraw_events(struct vb_event_file *file, uint64_t user_handle)
{
    struct vb_event_file old = *file;
    uint8_t events[PIPE_BUF];
    uint32_t withdrawn = 0;
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", file->pipe);

    int reader = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (reader < 0)
        return 0;
    file->backlog = NULL;
    file->sent = file->used = file->capacity = 0;
    for (ssize_t length; (length = read(reader, events, sizeof events)) > 0;)
        withdrawn += append_all_but(file, events, length, user_handle);
    close(reader);
    if (old.backlog)
        withdrawn += append_all_but(file, old.backlog + old.sent, old.used - old.sent, user_handle);
    free(old.backlog);
    send_backlog(file);
    return withdrawn;
}
