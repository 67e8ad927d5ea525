/* What the Mellanox formats have in common: mlx5, mlx4, tavor and arbel. */
#ifndef VB_MODEL_FORMAT_MELLANOX_H
#define VB_MODEL_FORMAT_MELLANOX_H

#include "model/format_steps.h"

enum { MELLANOX_INLINE_HEADER_BYTES = 4, MELLANOX_DESTINATION_UNIT = 3, WHOLE_STORE = 0xff };

/* Of a WQE that sends something. */
uint8_t vb_mellanox_header_units(enum vb_operation operation, const struct vb_ring *ring);

/* A unit of a WQE's header, from the second on. The address of a UD send is not mlx5's. */
void vb_mellanox_read_header(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes);

void vb_mellanox_read_data(struct wqe *wqe, const struct vb_ring *ring, const uint8_t *bytes,
                           struct vb_segment *segment);

/* For `struct receives`. The first two read a mellanox_counter. */
uint16_t vb_mellanox_read_count(const uint8_t *record);
bool vb_mellanox_is_posted(const struct vb_ring *rq, cursor_t cursor, const uint8_t *record);
uint32_t vb_mellanox_read_link(const struct vb_ring *ring, const uint8_t *word);
cursor_t vb_mellanox_next_receive(const struct vb_ring *ring, cursor_t cursor, uint32_t link);

/* The CQ doorbell of mlx4 and arbel. */
void vb_mellanox_decode_arm(struct vb_doorbell *doorbell);
void vb_mellanox_read_consumer(struct vb_cq_record *record, uint64_t address, unsigned beat_index,
                               const uint8_t *beat);
uint8_t vb_mellanox_syndrome(enum vb_status status);

#endif
