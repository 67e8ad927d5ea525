/* A small set of runs with the coverage of all. The smallest is NP-hard to find, so this is a
 * greedy choice, pruned, with a bound on how much smaller any other set could be. */
#include "regress/coverage/internal.h"

static size_t count_new_points(const struct vb_coverage *coverage, size_t run, const uint64_t *have)
{
    size_t count = 0;

    for (size_t word = 0; word < cov_words(coverage); word++)
        count += (size_t)__builtin_popcountll(coverage->runs[run].hit[word] & ~have[word]);
    return count;
}

static bool is_better(const struct vb_coverage *coverage, struct vb_cov_rank a,
                      struct vb_cov_rank b)
{
    if (a.new_points != b.new_points)
        return a.new_points > b.new_points;
    return coverage->runs[a.run].cycles < coverage->runs[b.run].cycles;
}

/* Behind the first `given` runs, moves up the one that adds most, again and again. Returns how many
 * are in front when no other adds anything. */
static size_t order_greedily(const struct vb_coverage *coverage, struct vb_cov_rank *ranks,
                             size_t given, size_t count)
{
    uint64_t *have = cov_new_bits(coverage);
    size_t chosen = 0;

    for (; chosen < given; chosen++)
        cov_add_bits(coverage, have, coverage->runs[ranks[chosen].run].hit);
    for (size_t i = chosen; i < count; i++)
        ranks[i].new_points = SIZE_MAX;
    for (; chosen < count; chosen++) {
        size_t best = chosen;
        for (size_t i = chosen; i < count; i++) {
            /* What a run adds only ever falls, so most need not be counted again. */
            if (ranks[i].new_points < ranks[best].new_points || ranks[i].new_points == 0)
                continue;
            ranks[i].new_points = count_new_points(coverage, ranks[i].run, have);
            if (is_better(coverage, ranks[i], ranks[best]))
                best = i;
        }
        struct vb_cov_rank winner = ranks[best];
        if (winner.new_points == 0)
            break;
        ranks[best] = ranks[chosen];
        ranks[chosen] = winner;
        cov_add_bits(coverage, have, coverage->runs[winner.run].hit);
    }
    free(have);
    return chosen;
}

/* For each point, how many of these runs hit it. */
static size_t *count_hitters(const struct vb_coverage *coverage, const struct vb_cov_rank *ranks,
                             size_t count)
{
    size_t *hitters = cov_array(coverage->point_count, sizeof *hitters);

    for (size_t i = 0; i < count; i++) {
        COV_FOR_EACH_HIT (point, coverage, &coverage->runs[ranks[i].run])
            hitters[point]++;
    }
    return hitters;
}

static bool hits_a_point_alone(const struct vb_coverage *coverage, size_t run,
                               const size_t *hitters)
{
    COV_FOR_EACH_HIT (point, coverage, &coverage->runs[run]) {
        if (hitters[point] == 1)
            return true;
    }
    return false;
}

/* Every set has these, so they are chosen first. Returns how many there are. */
static size_t move_up_essentials(const struct vb_coverage *coverage, struct vb_cov_rank *ranks,
                                 const size_t *hitters)
{
    size_t essentials = 0;

    for (size_t i = 0; i < coverage->run_count; i++) {
        struct vb_cov_rank rank = ranks[i];
        if (hits_a_point_alone(coverage, rank.run, hitters)) {
            ranks[i] = ranks[essentials];
            ranks[essentials++] = rank;
        }
    }
    return essentials;
}

/* Drops each run whose points the others have come to hit. Returns how many are left. */
static size_t prune(const struct vb_coverage *coverage, struct vb_cov_rank *ranks, size_t count)
{
    size_t *hitters = count_hitters(coverage, ranks, count);
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        const struct vb_cov_run *run = &coverage->runs[ranks[i].run];
        bool needed = hits_a_point_alone(coverage, ranks[i].run, hitters);

        if (needed)
            ranks[kept++] = ranks[i];
        for (size_t point = 0; !needed && point < coverage->point_count; point++)
            hitters[point] -= vb_cov_run_hit(run, point);
    }
    free(hitters);
    return kept;
}

/* Counts points of which no run hits two, since each needs a run of its own. Rare ones go first. */
static size_t find_lower_bound(const struct vb_coverage *coverage, const size_t *hitters)
{
    struct vb_cov_run shared = {.hit = cov_new_bits(coverage)};
    size_t bound = 0;

    for (;; bound++) {
        size_t rarest = SIZE_MAX;
        for (size_t point = 0; point < coverage->point_count; point++) {
            if (hitters[point] > 0 && !vb_cov_run_hit(&shared, point) &&
                (rarest == SIZE_MAX || hitters[point] < hitters[rarest]))
                rarest = point;
        }
        if (rarest == SIZE_MAX)
            break;
        for (size_t i = 0; i < coverage->run_count; i++) {
            if (vb_cov_run_hit(&coverage->runs[i], rarest))
                cov_add_bits(coverage, shared.hit, coverage->runs[i].hit);
        }
    }
    free(shared.hit);
    return bound;
}

struct vb_cov_ranking vb_cov_rank(const struct vb_coverage *coverage)
{
    struct vb_cov_rank *ranks = cov_array(coverage->run_count, sizeof *ranks);

    for (size_t i = 0; i < coverage->run_count; i++)
        ranks[i].run = i;
    size_t *hitters = count_hitters(coverage, ranks, coverage->run_count);
    size_t lower_bound = find_lower_bound(coverage, hitters);
    size_t count = move_up_essentials(coverage, ranks, hitters);
    free(hitters);

    count = order_greedily(coverage, ranks, count, coverage->run_count);
    count = prune(coverage, ranks, count);
    return (struct vb_cov_ranking){ranks, order_greedily(coverage, ranks, 0, count), lower_bound};
}
