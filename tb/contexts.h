/* Where the engine keeps its contexts in host memory, and how to make it write one back. */
#ifndef VB_TB_CONTEXTS_H
#define VB_TB_CONTEXTS_H

#include "tb/host.h"

enum vb_context_table { VB_QP_CONTEXTS, VB_CQ_CONTEXTS, VB_KEY_CONTEXTS, VB_CONTEXT_TABLES };

/* The bytes in the table, which are out of date while the context is in its cache. */
uint8_t *vb_context_in_memory(struct vb_host *host, enum vb_context_table table, uint32_t number);
uint32_t vb_context_number_at(struct vb_host *host, enum vb_context_table table, uint64_t address);

/* False for a table so small that its cache holds all of it. */
bool vb_can_push_out(struct vb_host *host, enum vb_context_table table);

/* Fills the context's cache set with others. The write-back may still be under way on return. */
void vb_push_out(struct vb_host *host, enum vb_context_table table, uint32_t number);

#endif
