#include "verbs/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *vb_resize(void *array, size_t count, size_t size)
{
    enum { COULD_NOT_RUN = 2 };
    void *resized = reallocarray(array, count, size);

    if (!resized) {
        fputs("verbatim: out of memory\n", stderr);
        exit(COULD_NOT_RUN);
    }
    return resized;
}

void vb_watch(struct vb_watch_list *list, int file, short events, vb_file_handler *handler,
              void *context)
{
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 8;
        list->files = vb_resize(list->files, list->capacity, sizeof *list->files);
        list->watchers = vb_resize(list->watchers, list->capacity, sizeof *list->watchers);
    }
    list->files[list->count] = (struct pollfd){.fd = file, .events = events};
    list->watchers[list->count++] = (struct vb_watcher){handler, context};
}

bool vb_await_files(struct vb_watch_list *list, int milliseconds)
{
    int ready = poll(list->files, list->count, milliseconds);

    for (size_t i = 0; ready > 0 && i < list->count; i++)
        if (list->files[i].revents)
            list->watchers[i].handler(list->watchers[i].context, list->files[i].revents);
    list->count = 0;
    return ready != 0;
}

void vb_free_watch_list(struct vb_watch_list *list)
{
    free(list->files);
    free(list->watchers);
}

int64_t vb_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}
