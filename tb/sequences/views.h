/*
 * Views: keys that are free until a request makes them show a part of a region. They are windows of
 * both types, and keys for fast registration.
 */
#ifndef VB_TB_SEQUENCES_VIEWS_H
#define VB_TB_SEQUENCES_VIEWS_H

#include "tb/sequences/work.h"

struct vb_view_options {
    enum vb_key_kind kind; /* FAST, WINDOW_1 or WINDOW_2 */
    uint32_t pd;
    uint32_t index; /* of the key */
};

#define VB_VIEW(key_kind, ...)                                                                     \
    (&(struct vb_view_options){                                                                    \
        .kind = (key_kind), .pd = VB_HOST_PD, .index = VB_ANY_NUMBER, __VA_ARGS__})

struct vb_view {
    struct vb_host *host;
    enum vb_key_kind kind;
    /* As the last request posted for it would leave them, whatever became of that. */
    uint32_t key;
    uint64_t start;
};

struct vb_view *vb_make_view(struct vb_host *host, const struct vb_view_options *options);
void vb_destroy_view(struct vb_view *view);
/* Returns the engine's vb_command_status; unless that is OK, the view stays. */
int vb_try_destroy_view(struct vb_view *view);

/* A kind that the end can show and invalidate: FAST if its format has that, else WINDOW_2. */
enum vb_key_kind vb_revocable_kind(const struct vb_end *end);

/* Like vb_slice, from the first byte that the view shows. */
struct vb_sge vb_view_slice(const struct vb_view *view, uint64_t offset, uint32_t length);

/* The bind or the fast registration that makes a view show a slice. Other fields may follow. */
#define VB_SHOW(the_view, slice, ...)                                                              \
    VB_WORK(.opcode = (the_view)->kind == VB_KEY_KIND_FAST ? VB_WR_FAST_REGISTER : VB_WR_BIND,     \
            .view = (the_view), .shown = (slice), __VA_ARGS__)

#define VB_INVALIDATE(key, ...)                                                                    \
    VB_WORK(.opcode = VB_WR_LOCAL_INVALIDATE, .invalidate_key = (key), __VA_ARGS__)

#endif
