#include "cli/accepted_figures.h"

#include "cli/cli.h"
#include "regress/build.h"
#include "regress/embed.h"
#include "regress/files.h"
#include "regress/json.h"
#include "tb/report.h"

#define BUILT_IN_PATH "tb/bench/accepted.json"

enum { FORMAT_VERSION = 1, DIGITS = 4, LINES_SHOWN = 12 };

VB_EMBED(vb_built_in_figures, BUILT_IN_PATH);

json_t *vb_load_accepted(const char *path)
{
    const char *name = path != NULL ? path : BUILT_IN_PATH;
    json_error_t error;
    json_t *file = path != NULL ? json_load_file(path, JSON_REJECT_DUPLICATES, &error)
                                : json_loads(vb_built_in_figures, JSON_REJECT_DUPLICATES, &error);
    const char *configuration;
    json_t *figures;
    const char *key;
    json_t *value;

    if (file == NULL)
        VB_REFUSE("cannot read the accepted figures in '%s': %s", name, error.text);
    if (vb_number_at(file, "format_version") != FORMAT_VERSION)
        VB_REFUSE("'%s' does not hold accepted figures of format_version %d", name, FORMAT_VERSION);
    if (json_unpack(file, "{s:s, s:O}", "configuration", &configuration, "figures", &figures) !=
            0 ||
        !json_is_object(figures))
        VB_REFUSE("'%s' lacks its configuration or its figures", name);
    if (strcmp(configuration, vb_build.configuration) != 0)
        VB_REFUSE("the figures in '%s' are of the %s configuration, and this is the %s one", name,
                  configuration, vb_build.configuration);
    json_object_foreach(figures, key, value)
    {
        if (!json_is_number(value))
            VB_REFUSE("the figure %s in '%s' is not a number", key, name);
    }
    json_decref(file);
    return figures;
}

/* As the file holds it, so that a figure equals its own accepted value. */
static double rounded(double value)
{
    char text[32];

    snprintf(text, sizeof text, "%.*g", DIGITS, value);
    return strtod(text, NULL);
}

/* Which formats make the headlines depends on the build, so the file does not say. */
static const char *key_in_file(const struct vb_figure *figure)
{
    size_t prefix = strlen(VB_OTHER_FORMATS);

    return figure->key + (strncmp(figure->key, VB_OTHER_FORMATS, prefix) == 0 ? prefix : 0);
}

static void add_shortfall(json_t *shortfalls, const char *key, json_t *accepted,
                          const struct vb_figure *figure)
{
    json_t *measured = figure != NULL ? json_real(rounded(figure->value)) : NULL;

    json_array_append_new(shortfalls, json_pack("{s:s, s:O*, s:o*}", "figure", key, "accepted",
                                                accepted, "measured", measured));
}

static json_t *find_shortfalls(json_t *accepted, const struct vb_bench_options *options,
                               const struct vb_bench_result *result)
{
    json_t *shortfalls = vb_allocated(json_array());
    json_t *unmatched = vb_allocated(json_copy(accepted));
    const char *key;
    json_t *value;

    for (size_t i = 0; i < result->figure_count; i++) {
        const struct vb_figure *figure = &result->figures[i];
        if (figure->guard == VB_UNGUARDED)
            continue;
        key = key_in_file(figure);
        value = json_object_get(accepted, key);
        json_object_del(unmatched, key);
        double rise = rounded(figure->value) - rounded(json_number_value(value));
        bool is_worse = figure->guard == VB_MUST_NOT_RISE ? rise > 0 : rise < 0;
        if (value != NULL ? is_worse : !figure->is_of_stand_in)
            add_shortfall(shortfalls, key, value, figure);
    }
    json_object_foreach(unmatched, key, value)
    {
        if (vb_would_measure(options, key))
            add_shortfall(shortfalls, key, value, NULL);
    }
    json_decref(unmatched);
    return shortfalls;
}

static char *describe(json_t *shortfall)
{
    const char *key = vb_word_at(shortfall, "figure");
    json_t *accepted = json_object_get(shortfall, "accepted");
    json_t *measured = json_object_get(shortfall, "measured");

    if (accepted == NULL)
        return vb_text("%s is new: measured %g, and no value is accepted", key,
                       json_number_value(measured));
    if (measured == NULL)
        return vb_text("%s is missing: accepted %g, and not measured", key,
                       json_number_value(accepted));
    return vb_text("%s got worse: accepted %g, measured %g", key, json_number_value(accepted),
                   json_number_value(measured));
}

json_t *vb_check_accepted(json_t *accepted, const char *path,
                          const struct vb_bench_options *options, struct vb_bench_result *result)
{
    json_t *shortfalls = find_shortfalls(accepted, options, result);
    size_t count = json_array_size(shortfalls);
    struct vb_failure *failure = &result->failure;

    if (count == 0)
        return shortfalls;
    result->passed = false;
    *failure = (struct vb_failure){.checker = VB_PERFORMANCE_CHECKER};
    for (size_t i = 0; i < count && i < LINES_SHOWN; i++) {
        char *line = describe(json_array_get(shortfalls, i));
        if (i == 0)
            snprintf(failure->message, sizeof failure->message, "%s", line);
        else
            vb_add_line(failure, "%s", line);
        free(line);
    }
    if (count > LINES_SHOWN)
        vb_add_line(failure, "and %zu more, which the JSON lists as shortfalls",
                    count - LINES_SHOWN);
    char *command = vb_shell_line((char *[]){"verbatim", "bench", "--accept",
                                             path != NULL ? (char *)path : BUILT_IN_PATH, NULL});
    vb_add_line(failure, "If that is intended: %s", command);
    free(command);
    return shortfalls;
}

void vb_save_accepted(json_t *accepted, const char *path, const struct vb_bench_options *options,
                      const struct vb_bench_result *result)
{
    json_t *file = vb_allocated(json_pack("{s:i, s:s}", "format_version", FORMAT_VERSION,
                                          "configuration", vb_build.configuration));
    json_t *figures = vb_object_at(file, "figures");
    struct vb_draft draft;
    const char *key;
    json_t *value;

    json_object_foreach(accepted, key, value)
    {
        if (!vb_would_measure(options, key))
            json_object_set(figures, key, value);
    }
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct vb_figure *figure = &result->figures[i];
        if (figure->guard != VB_UNGUARDED)
            json_object_set_new(figures, key_in_file(figure), json_real(rounded(figure->value)));
    }
    /* More digits than are kept, so that no figure is written with an exponent. */
    const size_t flags = JSON_INDENT(2) | JSON_SORT_KEYS | JSON_REAL_PRECISION(2 * DIGITS);
    if (!vb_begin_draft(&draft, vb_text("%s", path), 0666) ||
        !vb_end_draft(&draft,
                      json_dumpf(file, draft.file, flags) == 0 && fputc('\n', draft.file) != EOF))
        exit(VB_COULD_NOT_RUN);
    json_decref(file);
}
