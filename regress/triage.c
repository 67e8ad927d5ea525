#include "regress/triage.h"

#include "regress/json.h"

#include <ctype.h>
#include <time.h>

enum { DATE_BYTES = sizeof "YYYY-MM-DD" };

static bool is_date(const char *text)
{
    struct tm day = {0};
    char again[DATE_BYTES];

    if (strptime(text, "%F", &day) == NULL)
        return false;
    timegm(&day); /* turns February 30 into another day */
    return strftime(again, sizeof again, "%F", &day) == DATE_BYTES - 1 && strcmp(again, text) == 0;
}

bool vb_has_expired(const char *expires)
{
    char today[DATE_BYTES];

    strftime(today, sizeof today, "%F", localtime(&(time_t){time(NULL)}));
    return strcmp(expires, today) < 0;
}

static struct vb_known_failure read_known(struct vb_yaml *yaml, const yaml_node_t *node,
                                          const struct vb_simulator *simulator)
{
    static const char *const keys[] = {"signature", "ticket", "expires", "tests", NULL};
    struct vb_known_failure known = {0};

    vb_yaml_check_keys(yaml, node, keys);
    known.signature = vb_yaml_text(yaml, vb_yaml_required(yaml, node, "signature"));
    known.ticket = vb_yaml_text(yaml, vb_yaml_required(yaml, node, "ticket"));
    const yaml_node_t *expires = vb_yaml_required(yaml, node, "expires");
    known.expires = vb_yaml_text(yaml, expires);
    if (!is_date(known.expires))
        vb_yaml_reject(yaml, expires, "expected a date as YYYY-MM-DD, not '%s'", known.expires);
    known.has_expired = vb_has_expired(known.expires);

    const yaml_node_t *tests = vb_yaml_optional(yaml, node, "tests");
    known.tests = vb_allocated(json_object());
    for (size_t i = 0; i < vb_yaml_length(yaml, tests); i++)
        vb_add_one(
            known.tests,
            simulator->tests[vb_read_test(yaml, vb_yaml_item(yaml, tests, i), simulator)].name);
    return known;
}

bool vb_start_triage(struct vb_triage *triage, const struct vb_regress_options *options)
{
    const char *known_failures = options->known_failures;
    struct vb_yaml *yaml = &triage->yaml;

    *triage = (struct vb_triage){.absent = vb_allocated(json_array())};
    const yaml_node_t *list = known_failures != NULL ? vb_yaml_load(yaml, known_failures) : NULL;
    triage->known_count = vb_yaml_length(yaml, list);
    triage->known = vb_allocated(calloc(triage->known_count + 1, sizeof *triage->known));
    for (size_t i = 0; i < triage->known_count; i++)
        triage->known[i] = read_known(yaml, vb_yaml_item(yaml, list, i), &options->simulator);
    return !yaml->failed;
}

/* Each word that starts with a digit becomes N. Names such as mlx5 stay. */
static void mask_numbers(char *text)
{
    char *to = text;

    for (const char *from = text; *from != '\0';) {
        bool in_name = to > text && (isalnum((unsigned char)to[-1]) || to[-1] == '_');
        if (in_name || !isdigit((unsigned char)*from)) {
            *to++ = *from++;
            continue;
        }
        while (isalnum((unsigned char)*from))
            from++;
        *to++ = 'N';
    }
    *to = '\0';
}

/* The engines are alike, so it does not matter whether a message starts with "A: " or "engine B: ".
 */
static const char *without_engine(const char *message)
{
    const char *name = message;

    if (strncmp(name, "engine ", strlen("engine ")) == 0)
        name += strlen("engine ");
    bool names_engine = isupper((unsigned char)name[0]) && strncmp(name + 1, ": ", 2) == 0;
    return names_engine ? name + strlen("A: ") : message;
}

char *vb_signature(const struct vb_planned_run *run)
{
    const char *message = without_engine(run->message);
    int first_line = (int)strcspn(message, "\n");
    /* A process that did not speak for itself says too little to be grouped across tests. */
    char *signature = run->outcome == VB_OUTCOME_FAIL
                          ? vb_text("%s: %.*s", run->checker, first_line, message)
                          : vb_text("%s in %s: %.*s", vb_outcome_name(run->outcome),
                                    run->invocation.test, first_line, message);

    mask_numbers(signature);
    return signature;
}

/* The index maps each signature to the position of its group. */
static void add_failure(struct vb_triage *triage, json_t *index, const struct vb_planned_run *run)
{
    char *signature = vb_signature(run);

    if (json_object_get(index, signature) == NULL) {
        json_object_set_new(index, signature, json_integer((json_int_t)triage->group_count));
        triage->groups[triage->group_count++] =
            (struct vb_failure_group){.signature = vb_text("%s", signature),
                                      .shortest = run,
                                      .findings = vb_allocated(json_object())};
    }
    struct vb_failure_group *group = &triage->groups[vb_number_at(index, signature)];
    group->count++;
    vb_add_one(vb_object_at(group->findings, "tests"), run->invocation.test);
    if (run->cycles < group->shortest->cycles)
        group->shortest = run;
    free(signature);
}

bool vb_is_known(const struct vb_failure_group *group)
{
    return group->known != NULL && !group->known->has_expired;
}

static int compare_groups(const void *left, const void *right)
{
    const struct vb_failure_group *a = left;
    const struct vb_failure_group *b = right;

    if (vb_is_known(a) != vb_is_known(b))
        return vb_is_known(a) ? 1 : -1;
    if (a->count != b->count)
        return a->count < b->count ? 1 : -1;
    return strcmp(a->signature, b->signature);
}

/* A signature that has spread to other tests than the ticket's may be a second bug. */
static void apply_ticket(struct vb_failure_group *group, const struct vb_known_failure *known)
{
    const char *test;
    json_t *count;

    json_object_foreach(json_object_get(group->findings, "tests"), test, count)
    {
        if (json_object_size(known->tests) > 0 && json_object_get(known->tests, test) == NULL)
            return;
    }
    if (!vb_is_known(group))
        group->known = known;
}

void vb_group_failures(struct vb_triage *triage, const struct vb_plan *plan)
{
    json_t *index = vb_allocated(json_object());

    triage->groups = vb_allocated(calloc(plan->run_count, sizeof *triage->groups));
    for (size_t i = 0; i < plan->run_count; i++) {
        if (vb_has_failed(&plan->runs[i]))
            add_failure(triage, index, &plan->runs[i]);
    }
    for (size_t i = 0; i < triage->known_count; i++) {
        json_t *position = json_object_get(index, triage->known[i].signature);
        triage->known[i].was_seen = position != NULL;
        if (position != NULL)
            apply_ticket(&triage->groups[json_integer_value(position)], &triage->known[i]);
    }
    qsort(triage->groups, triage->group_count, sizeof *triage->groups, compare_groups);
    json_decref(index);
}

char *vb_group_heading(const struct vb_failure_group *group)
{
    const char *runs = group->count == 1 ? "run" : "runs";

    if (group->known == NULL)
        return vb_text("New, %zu %s: %s", group->count, runs, group->signature);
    return vb_text("%s (%s, %s %s), %zu %s: %s", vb_is_known(group) ? "Known" : "New",
                   group->known->ticket, vb_is_known(group) ? "until" : "expired",
                   group->known->expires, group->count, runs, group->signature);
}

void vb_free_triage(struct vb_triage *triage)
{
    for (size_t i = 0; i < triage->group_count; i++) {
        free(triage->groups[i].signature);
        json_decref(triage->groups[i].findings);
    }
    json_decref(triage->absent);
    free(triage->groups);
    for (size_t i = 0; i < triage->known_count; i++)
        json_decref(triage->known[i].tests);
    free(triage->known);
    vb_yaml_free(&triage->yaml);
}
