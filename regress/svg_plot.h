/* A small line plot, as inline SVG with its legend. */
#ifndef VB_REGRESS_SVG_PLOT_H
#define VB_REGRESS_SVG_PLOT_H

#include "regress/markup.h"

struct vb_plot {
    json_t *lines; /* {name: [{x, y, tip}]} */
    json_t *ticks; /* [{x, text}] from left to right; the first and last are the axis's ends */
    bool starts_at_zero;
    bool shows_last_values; /* in the legend */
};

/* Both free the text. */
void vb_add_point(json_t *lines, const char *name, double x, double y, char *tip);
void vb_add_tick(json_t *ticks, double x, char *text);

void vb_draw_plot(xmlNode *box, const struct vb_plot *plot);

#endif
