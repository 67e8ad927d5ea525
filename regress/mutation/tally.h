/* What a campaign came to, as mutation.json holds it. docs/mutation.md has the keys. */
#ifndef VB_REGRESS_MUTATION_TALLY_H
#define VB_REGRESS_MUTATION_TALLY_H

#include "regress/mutation/campaign.h"

json_t *vb_tally_mutants(struct vb_campaign *campaign);

/* "N of N (N%)" of a tally's mutants that are not equivalent. The caller frees it. */
char *vb_share_text(json_t *tally, const char *key);

/* Neither caught nor shown to be equivalent. */
bool vb_is_survivor(json_t *mutant);

void vb_print_mutation(json_t *report, FILE *file);

#endif
