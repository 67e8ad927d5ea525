/* What junit.xml and index.html share. Both are built as trees, so libxml2 does all the escaping.
 */
#ifndef VB_REGRESS_MARKUP_H
#define VB_REGRESS_MARKUP_H

#include "regress/report.h"

#include <libxml/tree.h>

xmlNode *vb_add_root(xmlDoc *document, const char *name);
xmlNode *vb_add_element(xmlNode *parent, const char *name);

/* These free the text. */
xmlNode *vb_add_text(xmlNode *parent, const char *name, char *text);
xmlNode *vb_add_classed(xmlNode *parent, const char *name, const char *class, char *text);
void vb_set_attribute(xmlNode *element, const char *name, char *text);
xmlNode *vb_add_link(xmlNode *parent, char *target, char *text);

xmlNode *vb_add_box(xmlNode *parent, const char *name, const char *class);

/* An HTML table with a row of headings, which end with NULL. One that starts with '#' is over
 * numbers. */
xmlNode *vb_add_table(xmlNode *parent, const char *class, const char *const *headings);

/* Rounded down, so that only a clean sheet is 100%. The caller frees it. */
char *vb_pass_rate(const struct vb_tally *tally);

/* Parts of index.html. */
void vb_add_failure_groups(xmlNode *body, const struct vb_report *report);
void vb_add_lost_runs(xmlNode *body, const struct vb_plan *plan);
void vb_add_mutation(xmlNode *body, json_t *mutation, const char *commit);
void vb_add_plots(xmlNode *body, json_t *trends);
void vb_add_sweeps(xmlNode *body, json_t *measured);

/* The parts of index.html that show coverage: the totals, and one configuration down to its bins.
 */
void vb_add_coverage_totals(xmlNode *body, const struct vb_plan *plan);
void vb_add_coverage(xmlNode *body, const struct vb_plan *plan,
                     const struct vb_collected *collected);

#endif
