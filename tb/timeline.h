/* --timeline: the life of each request, in the Trace Event format that Perfetto opens. */
#ifndef VB_TB_TIMELINE_H
#define VB_TB_TIMELINE_H

#include "tb/state.h"

struct vb_request;

/* Call these only while there is a timeline. */
void vb_begin_timeline(void);
void vb_end_timeline(const struct vb_failure *failure); /* NULL after a pass */

/* `queue` is "QP" or "SRQ". A request is forgotten if its queue is reset or destroyed. */
void vb_timeline_posted(const struct vb_host *host, const char *queue, uint32_t number,
                        const struct vb_request *request, bool is_send);
void vb_timeline_ended(const struct vb_host *host, const struct vb_request *request, bool is_send,
                       bool is_forgotten);

void vb_timeline_frame(const struct vb_link_frame *frame, bool is_sent);
void vb_timeline_event(const struct vb_host *host, const struct vb_event_entry *event);

#endif
