/* Zeroed memory whose pages cost nothing until they are written. Most of a ring never is. */
#ifndef VB_TB_PAGES_H
#define VB_TB_PAGES_H

#include <stddef.h>

/* Aligned to 4 KiB. It lasts until it is freed or the run ends. Never NULL: it stops the run. */
void *vb_allocate_pages(size_t bytes);
void vb_free_pages(void *pages, size_t bytes);
void vb_free_all_pages(void);

#endif
