/* Coverage in the XML interchange format of Accellera's UCIS 1.0. A functional group is a
 * covergroup with one coverpoint, and a group of code coverage is an instance of its own. */
#include "regress/coverage/internal.h"
#include "regress/regress.h"

#include <inttypes.h>
#include <libxml/tree.h>
#include <stdarg.h>
#include <time.h>

#define UCIS_VERSION "1.0"

enum { FUNCTIONAL_FILE = 1, FIRST_SOURCE_FILE };

/* Takes names and values of attributes in turn, and NULL after them. */
__attribute__((sentinel)) static xmlNode *add(xmlNode *parent, const char *element, ...)
{
    xmlNode *node = vb_allocated(xmlNewChild(parent, NULL, BAD_CAST element, NULL));
    va_list arguments;

    va_start(arguments, element);
    for (const char *name; (name = va_arg(arguments, const char *)) != NULL;)
        xmlNewProp(node, BAD_CAST name, BAD_CAST va_arg(arguments, const char *));
    va_end(arguments);
    return node;
}

struct digits {
    char text[sizeof "18446744073709551615"];
};

static struct digits decimal(uint64_t number)
{
    struct digits digits;

    snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    return digits;
}

static void add_note(xmlNode *parent, const char *key, const char *text)
{
    xmlNodeAddContent(add(parent, "userAttr", "key", key, "type", "str", NULL), BAD_CAST text);
}

static void add_line(xmlNode *parent, const char *element, size_t file, unsigned line)
{
    add(parent, element, "file", decimal(file).text, "line", decimal(line).text, "inlineCount", "1",
        NULL);
}

/* The schema demands a place in a source file. */
static void add_place(xmlNode *parent, const char *element)
{
    add_line(parent, element, FUNCTIONAL_FILE, 1);
}

static void add_witness(xmlNode *contents, const struct vb_coverage *coverage, size_t point)
{
    if (coverage->points[point].hits > 0)
        xmlNodeAddContent(add(contents, "historyNodeId", NULL),
                          BAD_CAST decimal(coverage->points[point].witness).text);
}

static void add_run(xmlNode *root, const struct vb_cov_run *run, size_t number, const char *program,
                    const char *date)
{
    char *line = vb_cov_run_line(run, program);
    char *command = vb_printable(line);
    char *name = vb_text("%s.%zu", run->test, number);

    add(root, "historyNodes", "historyNodeId", decimal(number).text, "logicalName", name, "kind",
        "test", "testStatus", "true", "seed", decimal(run->seed).text, "cmd", command, "date", date,
        "toolCategory", "UCIS:simulator", "ucisVersion", UCIS_VERSION, "vendorId", "Verbatim",
        "vendorTool", "verbatim", "vendorToolVersion", VB_VERSION, NULL);
    free(name);
    free(command);
    free(line);
}

/* Returns its contents. A bin's value is its position in the coverpoint. */
static xmlNode *add_bin(xmlNode *coverpoint, size_t position, const char *name, const char *type,
                        uint64_t hits, const char *reason)
{
    struct digits value = decimal(position);
    xmlNode *bin =
        add(coverpoint, "coverpointBin", "name", name, "key", value.text, "type", type, NULL);
    xmlNode *range = add(bin, "range", "from", value.text, "to", value.text, NULL);

    if (reason != NULL)
        add_note(bin, "reason", reason);
    return add(range, "contents", "coverageCount", decimal(hits).text, NULL);
}

static void add_bins(xmlNode *coverpoint, const struct vb_coverage *coverage,
                     const struct vb_cov_waivers *waivers, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    size_t position = 0;

    for (size_t point = group->first; point < group->first + group->count; point++) {
        const char *reason = vb_cov_waiver_of(waivers, point);
        xmlNode *contents =
            add_bin(coverpoint, position++, coverage->points[point].name,
                    reason != NULL ? "ignore" : "bins", coverage->points[point].hits, reason);

        add_witness(contents, coverage, point);
    }
    for (size_t i = 0; i < coverage->exclusion_count; i++) {
        const struct vb_cov_exclusion *exclusion = &coverage->exclusions[i];
        if (exclusion->group == number)
            add_bin(coverpoint, position++, exclusion->name,
                    exclusion->illegal ? "illegal" : "ignore", 0, exclusion->reason);
    }
}

static void add_group(xmlNode *design, const struct vb_coverage *coverage,
                      const struct vb_cov_waivers *waivers, size_t number)
{
    const struct vb_cov_group *group = &coverage->groups[number];
    xmlNode *instance = add(add(design, "covergroupCoverage", NULL), "cgInstance", "name",
                            group->name, "key", decimal(number).text, NULL);

    add(instance, "options", "comment", group->description, NULL);
    xmlNode *id = add(instance, "cgId", "cgName", group->name, "moduleName", "verbatim", NULL);
    add_place(id, "cginstSourceId");
    add_place(id, "cgSourceId");

    xmlNode *coverpoint = add(instance, "coverpoint", "name", group->name, "key", "0", NULL);
    add(coverpoint, "options", NULL);
    add_bins(coverpoint, coverage, waivers, number);
}

/* Adds what holds the point's bin, and returns the bin. */
static xmlNode *add_code_bin(xmlNode *metric, const struct vb_cov_group *group,
                             const struct vb_cov_point *point)
{
    size_t file = FIRST_SOURCE_FILE + group->source;
    xmlNode *holder;

    switch (group->kind) {
    case VB_COV_COVER:
        holder = add(metric, "assertion", "name", point->name, "assertionKind", "cover", NULL);
        return add(holder, "coverBin", NULL);
    case VB_COV_TOGGLE:
        holder = add(metric, "toggleObject", "name", point->name, "key", "0", NULL);
        add_line(holder, "id", file, point->line);
        holder = add(holder, "toggleBit", "name", point->name, "key", "0", NULL);
        return add(add(holder, "toggle", "from", "any", "to", "any", NULL), "bin", NULL);
    case VB_COV_BRANCH:
        holder = add(metric, "statement", "statementType", "if", NULL);
        add_line(holder, "id", file, point->line);
        holder = add(holder, "branch", NULL);
        add_line(holder, "id", file, point->line);
        return add(holder, "branchBin", NULL);
    default:
        holder = add(metric, "statement", NULL);
        add_line(holder, "id", file, point->line);
        return add(holder, "bin", NULL);
    }
}

static void add_code_group(xmlNode *root, const struct vb_coverage *coverage,
                           const struct vb_cov_waivers *waivers, size_t number)
{
    static const char *const metrics[VB_COV_KINDS] = {
        [VB_COV_COVER] = "assertionCoverage", [VB_COV_LINE] = "blockCoverage",
        [VB_COV_BRANCH] = "branchCoverage",   [VB_COV_MODEL] = "blockCoverage",
        [VB_COV_TOGGLE] = "toggleCoverage",
    };
    const struct vb_cov_group *group = &coverage->groups[number];
    struct digits id = decimal(number + 1);
    xmlNode *instance =
        add(root, "instanceCoverages", "name", group->name, "key", id.text, "instanceId", id.text,
            "moduleName", coverage->sources[group->source].path, "parentInstanceId", "0", NULL);

    add_line(instance, "id", FIRST_SOURCE_FILE + group->source, 1);
    xmlNode *metric = add(instance, metrics[group->kind], NULL);
    for (size_t point = group->first; point < group->first + group->count; point++) {
        const struct vb_cov_point *own = &coverage->points[point];
        const char *reason = vb_cov_waiver_of(waivers, point);
        xmlNode *bin = add_code_bin(metric, group, own);

        xmlNewProp(bin, BAD_CAST "alias", BAD_CAST own->name);
        if (reason != NULL) {
            xmlNewProp(bin, BAD_CAST "excluded", BAD_CAST "true");
            xmlNewProp(bin, BAD_CAST "excludedReason", BAD_CAST reason);
        }
        add_witness(add(bin, "contents", "coverageCount", decimal(own->hits).text, NULL), coverage,
                    point);
    }
}

static void fill(xmlDoc *document, const struct vb_coverage *coverage,
                 const struct vb_cov_waivers *waivers, const char *program)
{
    xmlNode *root = vb_allocated(xmlNewNode(NULL, BAD_CAST "UCIS"));
    time_t now = time(NULL);
    char date[32];

    strftime(date, sizeof date, "%FT%TZ", gmtime(&now));
    xmlDocSetRootElement(document, root);
    xmlSetNs(root, xmlNewNs(root, BAD_CAST "UCIS", NULL));
    xmlNewProp(root, BAD_CAST "ucisVersion", BAD_CAST UCIS_VERSION);
    xmlNewProp(root, BAD_CAST "writtenBy", BAD_CAST "verbatim " VB_VERSION);
    xmlNewProp(root, BAD_CAST "writtenTime", BAD_CAST date);

    add(root, "sourceFiles", "fileName", "scoreboard/coverage_model.c", "id",
        decimal(FUNCTIONAL_FILE).text, NULL);
    for (size_t i = 0; i < coverage->source_count; i++)
        add(root, "sourceFiles", "fileName", coverage->sources[i].path, "id",
            decimal(FIRST_SOURCE_FILE + i).text, NULL);
    for (size_t i = 0; i < coverage->run_count; i++)
        add_run(root, &coverage->runs[i], i, program, date);

    xmlNode *design = add(root, "instanceCoverages", "name", "verbatim", "key", "0", "instanceId",
                          "0", "moduleName", "verbatim", NULL);
    add_place(design, "id");
    for (size_t i = 0; i < coverage->group_count; i++) {
        if (coverage->groups[i].kind == VB_COV_FUNCTIONAL)
            add_group(design, coverage, waivers, i);
        else
            add_code_group(root, coverage, waivers, i);
    }
    add_note(design, "build", coverage->build);
    add_note(design, "model", coverage->model);
    for (size_t i = 0; i < VB_COV_NOTES; i++) {
        if (coverage->notes[i] != NULL)
            add_note(design, vb_cov_note_keys[i], coverage->notes[i]);
    }
}

bool vb_cov_write_ucis(const struct vb_coverage *coverage, const struct vb_cov_waivers *waivers,
                       const char *program, const char *path, struct vb_cov_error *error)
{
    xmlDoc *document = vb_allocated(xmlNewDoc(BAD_CAST "1.0"));
    xmlChar *text = NULL;
    int bytes = 0;

    fill(document, coverage, waivers, program);
    xmlDocDumpFormatMemoryEnc(document, &text, &bytes, "UTF-8", 1);
    xmlFreeDoc(document);

    FILE *file = fopen(path, "we");
    if (file != NULL)
        fwrite(vb_allocated(text), (size_t)bytes, 1, file);
    bool written = cov_close(file, path, error);
    xmlFree(text);
    return written;
}
