/*
 * A suite, run against a sample of mutants. Workers share out the runs, and each writes what it
 * finds in a journal of its own, which the others read as they go.
 * Functions that return false have said why.
 */
#ifndef VB_REGRESS_MUTATION_CAMPAIGN_H
#define VB_REGRESS_MUTATION_CAMPAIGN_H

#include "regress/regress.h"

#include <jansson.h>

/* The key of a mutant that tells how a run ended its trial, with lockstep on and off. */
enum vb_mode { VB_WITH_LOCKSTEP, VB_WITHOUT_LOCKSTEP, VB_MODES };
extern const char *const vb_mode_keys[VB_MODES];

struct vb_mutation_options {
    const struct vb_simulator *simulator; /* it holds the mutants */
    const char *sample;                   /* the folder of mutants.ys and the journals */
    const char *sources;
    const char *runs; /* the folder of a regression that passed */
    const char *equivalents;
    const char *prover; /* prints those of `PROVER SAMPLE NUMBER...` that are equivalent */
    const char *report_path;
    unsigned first; /* so many of the mutants; 0 for all */
    unsigned time_limit;
    unsigned workers;
    bool slurm;
    char *const *command; /* our own, to which a worker's adds --worker */
    FILE *table;
};

struct vb_campaign {
    const struct vb_mutation_options *options;
    json_t *regression; /* its results.json */
    json_t *runs;       /* of the regression, in the order of trial; one that is over has `done` */
    json_t *mutants;    /* see sample.h; the journals add the modes' keys and `proved` */
    char *journals;     /* a folder, named for the program, the runs and the mutants */
    json_t *offsets;    /* how far each journal has been read */
    double seconds;     /* that the runs in the journals took */
    uint64_t trials;    /* and their number */
};

/* Either way it must be closed. */
bool vb_open_campaign(struct vb_campaign *campaign, const struct vb_mutation_options *options);
void vb_close_campaign(struct vb_campaign *campaign);

/* Takes in what the journals have gained. */
bool vb_catch_up(struct vb_campaign *campaign);

/*
 * Adds to a journal, and drops the reference. An entry is {run: INDEX} for a run that is over, or
 * {mutant: NUMBER, found: {keys to give it}}. Either may have `seconds` and `trials`.
 */
bool vb_add_to_journal(struct vb_campaign *campaign, const char *journal, json_t *entry);

/* Does every Nth run that is not over, from the worker's number on, which counts from 0. */
bool vb_work_on_campaign(struct vb_campaign *campaign, unsigned worker);

/* Runs the workers and the prover, and writes the report. */
enum vb_verdict vb_measure_mutants(struct vb_campaign *campaign);

#endif
