/* The segments that mlx5, mlx4, tavor and arbel have in common. */
#ifndef VB_DECODE_MELLANOX_H
#define VB_DECODE_MELLANOX_H

#include "decode/entry.h"

enum { VB_SEGMENT_BYTES = 16, VB_MAX_HEADERS = 7 };

/* The segments between a WQE's first and its gather list. NULL is an unused one. */
struct vb_headers {
    size_t count;
    const struct vb_layout *layouts[VB_MAX_HEADERS];
};

extern const struct vb_headers vb_no_headers;
/* Of a UD send that holds its address vector, but on mlx5. */
extern const struct vb_headers vb_vector_headers;

/* For the opcodes that all four have. NULL for another. */
const struct vb_headers *vb_headers_of(unsigned op, const struct vb_headers *of_sends);

/* Prints a send WQE from its second segment up to `end`: as bytes, if there are no headers. */
void vb_show_segments(struct vb_decode_entry *entry, const struct vb_headers *headers, size_t end);
/* Prints a receive from its second segment up to `end`. */
void vb_show_scatter_list(struct vb_decode_entry *entry, size_t end);

/* Of mlx5 and mlx4. */
vb_entry_printer vb_show_mellanox_rqe, vb_show_mellanox_srq_wqe;

#endif
