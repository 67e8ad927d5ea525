/* The page of one source file: its holes, then its text, where a line opens to show its points. */
#include "regress/html_coverage.h"
#include "regress/markup.h"
#include "regress/text.h"

#include <libxml/HTMLtree.h>
#include <stdlib.h>
#include <string.h>

static const char style[] =
    "body { font: 15px/1.4 sans-serif; margin: 2em; color: #222 } p { margin: .4em 0 }"
    "table { border-collapse: collapse } h2 { border-bottom: 2px solid #ccc }"
    "th, td { padding: .2em .8em; border-bottom: 1px solid #ddd; text-align: left;"
    " vertical-align: baseline } th { background: #f4f4f4 } .number { text-align: right }"
    "code, .line { font: 13px/1.45 monospace } .holes code { display: block }"
    ".line { white-space: pre; display: block } summary.line { cursor: pointer }"
    ".line i, .line b { display: inline-block; text-align: right; font: inherit; color: #555 }"
    ".line i { width: 3em } .line b { width: 7em; margin-right: 1em }"
    ".hole { background: #fbd9d6 } .partly { background: #fdeec8 } .waived { background: #e4e4f4 }"
    ".covered { background: #e2f3e4 } :target { outline: 2px solid #333 }"
    "details table { margin: .4em 0 .8em 11em; font-size: 13px } .key span { padding: .1em .6em }";

static const char *const state_classes[VB_POINT_STATES] = {"hole", "waived", "covered"};

struct page {
    const struct vb_collected *collected;
    const struct vb_coverage *coverage;
    size_t source;
    size_t *points; /* of all its groups, by line */
    size_t point_count;
};

static int by_line(const void *first, const void *second, void *coverage)
{
    const struct vb_cov_point *points = ((const struct vb_coverage *)coverage)->points;
    size_t a = *(const size_t *)first;
    size_t b = *(const size_t *)second;

    if (points[a].line != points[b].line)
        return points[a].line < points[b].line ? -1 : 1;
    return a < b ? -1 : 1;
}

/* Returns the last of its groups. */
static size_t list_points(struct page *page)
{
    size_t last = 0;

    page->points = vb_allocated(calloc(page->coverage->point_count, sizeof *page->points));
    for (size_t i = 0; i < page->coverage->group_count; i++) {
        const struct vb_cov_group *group = &page->coverage->groups[i];

        if (!vb_cov_is_of_source(group, page->source))
            continue;
        last = i;
        for (size_t point = group->first; point < group->first + group->count; point++)
            page->points[page->point_count++] = point;
    }
    qsort_r(page->points, page->point_count, sizeof *page->points, by_line, (void *)page->coverage);
    return last;
}

static const struct vb_cov_point *point_at(const struct page *page, size_t at)
{
    return &page->coverage->points[page->points[at]];
}

static enum vb_point_state state_at(const struct page *page, size_t at)
{
    return vb_point_state(page->collected, page->points[at]);
}

static size_t end_of_line(const struct page *page, size_t first, size_t line)
{
    while (first < page->point_count && point_at(page, first)->line == line)
        first++;
    return first;
}

static size_t count_in_state(const struct page *page, size_t first, size_t end,
                             enum vb_point_state state)
{
    size_t count = 0;

    for (size_t at = first; at < end; at++)
        count += state_at(page, at) == state;
    return count;
}

/* A signal's bits of which there is the same to say are shown as one range. */
static size_t end_of_range(const struct page *page, size_t first, size_t end)
{
    const struct vb_cov_waivers *waivers = &page->collected->waivers;
    const struct vb_cov_point *point = point_at(page, first);
    const char *bit = strrchr(point->name, '.') + 1;
    size_t at = first + 1;

    while (at < end && bit[strspn(bit, "0123456789")] == '\0' &&
           strncmp(point_at(page, at)->name, point->name, (size_t)(bit - point->name)) == 0 &&
           point_at(page, at)->witness == point->witness &&
           vb_cov_waiver_of(waivers, page->points[at]) ==
               vb_cov_waiver_of(waivers, page->points[first]))
        at++;
    return at;
}

static char *name_of_range(const struct page *page, size_t first, size_t end)
{
    const char *name = point_at(page, first)->name;

    if (end == first + 1)
        return vb_text("%s", name);
    return vb_text("%s to %s", name, strrchr(point_at(page, end - 1)->name, '.') + 1);
}

static void add_holes_of_line(xmlNode *table, const struct page *page, size_t first, size_t end)
{
    enum { MOST_NAMES = 8 };
    unsigned number = point_at(page, first)->line;
    const char *text = vb_cov_source_line(&page->coverage->sources[page->source], number);
    xmlNode *row = vb_add_element(table, "tr");
    xmlNode *link = vb_add_text(vb_add_classed(row, "td", "number", vb_text("%s", "")), "a",
                                vb_text("%u", number));

    vb_set_attribute(link, "href", vb_text("#L%u", number));
    vb_add_classed(row, "td", "number",
                   vb_text("%zu", count_in_state(page, first, end, VB_POINT_HOLE)));
    vb_add_text(vb_add_element(row, "td"), "code", vb_text("%s", text));

    xmlNode *names = vb_add_element(row, "td");
    for (size_t at = first, shown = 0, next; at < end && shown <= MOST_NAMES; at = next) {
        next = end_of_range(page, at, end);
        if (state_at(page, at) == VB_POINT_HOLE)
            vb_add_text(names, "code",
                        shown++ < MOST_NAMES ? name_of_range(page, at, next)
                                             : vb_text("and more: open the line"));
    }
}

static void add_holes(xmlNode *body, const struct page *page)
{
    static const char *const headings[] = {"#Line", "#Holes", "Source", "Points", NULL};
    size_t count = count_in_state(page, 0, page->point_count, VB_POINT_HOLE);

    vb_add_text(body, "h2", vb_text("Holes: %zu of %zu points", count, page->point_count));
    xmlNode *table = count > 0 ? vb_add_table(body, "holes", headings) : NULL;
    for (size_t first = 0, end; first < page->point_count; first = end) {
        end = end_of_line(page, first, point_at(page, first)->line);
        if (count_in_state(page, first, end, VB_POINT_HOLE) > 0)
            add_holes_of_line(table, page, first, end);
    }
}

static void add_range(xmlNode *table, const struct page *page, size_t first, size_t end)
{
    const struct vb_cov_run *witness = vb_cov_witness(page->coverage, page->points[first]);
    const char *reason = vb_cov_waiver_of(&page->collected->waivers, page->points[first]);
    xmlNode *row = vb_add_element(table, "tr");

    vb_set_attribute(row, "class", vb_text("%s", state_classes[state_at(page, first)]));
    vb_add_text(vb_add_element(row, "td"), "code", name_of_range(page, first, end));
    if (witness != NULL)
        vb_add_text(vb_add_element(row, "td"), "code",
                    vb_cov_run_line(witness, page->collected->program));
    else
        vb_add_text(row, "td", reason != NULL ? vb_text("Waived: %s", reason) : vb_text("Hole"));
}

static void add_points(xmlNode *details, const struct page *page, size_t first, size_t end)
{
    static const char *const headings[] = {"Point", "Shortest run that hit it", NULL};
    xmlNode *table = vb_add_table(details, "points", headings);

    for (enum vb_point_state state = VB_POINT_HOLE; state < VB_POINT_STATES; state++) {
        for (size_t at = first, next; at < end; at = next) {
            next = end_of_range(page, at, end);
            if (state_at(page, at) == state)
                add_range(table, page, at, next);
        }
    }
}

/* A line with no point of its own takes after the blocks that run it. */
static const char *class_of_line(const struct page *page, size_t first, size_t end,
                                 const struct vb_cov_line *blocks)
{
    size_t points = first < end ? end - first : blocks->points;
    size_t covered =
        first < end ? count_in_state(page, first, end, VB_POINT_COVERED) : blocks->covered;

    if (points == 0)
        return "";
    if (covered == points)
        return "covered";
    if (first < end && count_in_state(page, first, end, VB_POINT_HOLE) == 0)
        return "waived";
    return covered > 0 ? "partly" : "hole";
}

static void add_line(xmlNode *body, const struct page *page, size_t number, size_t first,
                     size_t end, const struct vb_cov_line *blocks)
{
    xmlNode *details = first < end ? vb_add_element(body, "details") : NULL;
    xmlNode *line =
        details != NULL ? vb_add_element(details, "summary") : vb_add_element(body, "div");
    size_t covered = count_in_state(page, first, end, VB_POINT_COVERED);

    vb_set_attribute(line, "class", vb_text("line %s", class_of_line(page, first, end, blocks)));
    vb_set_attribute(line, "id", vb_text("L%zu", number));
    vb_add_text(line, "i", vb_text("%zu", number));
    vb_add_text(line, "b", first < end ? vb_text("%zu/%zu", covered, end - first) : vb_text(" "));
    vb_add_text(line, "span",
                vb_text("%s", vb_cov_source_line(&page->coverage->sources[page->source], number)));
    if (details != NULL)
        add_points(details, page, first, end);
}

static void add_text(xmlNode *body, const struct page *page)
{
    static const char *const classes[] = {"covered", "partly", "hole", "waived"};
    struct vb_cov_line *blocks = vb_cov_tally_lines(page->coverage, page->source);

    vb_add_text(body, "h2", vb_text("Source"));
    xmlNode *key = vb_add_classed(
        body, "p", "key", vb_text("A line with points opens to show them and their runs. "));
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        vb_add_classed(key, "span", classes[i], vb_text("%s", classes[i]));
    for (size_t number = 1, first = 0; number <= page->coverage->sources[page->source].line_count;
         number++) {
        size_t end = end_of_line(page, first, number);
        add_line(body, page, number, first, end, &blocks[number]);
        first = end;
    }
    free(blocks);
}

static void add_heading(xmlNode *body, const struct page *page, char *testpoints)
{
    const char *path = page->coverage->sources[page->source].path;
    char *index = vb_text("../index.html");

    for (const char *slash = strchr(path, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        char *higher = vb_text("../%s", index);
        free(index);
        index = higher;
    }
    vb_set_attribute(vb_add_text(body, "a", vb_text("The regression")), "href", index);
    vb_add_text(body, "h1", vb_text("%s", path));
    vb_add_text(body, "p",
                vb_text("The %s configuration at commit %s. Testpoint: %s.",
                        page->collected->configuration, vb_build.commit, testpoints));
    free(testpoints);
}

bool vb_write_source_page(const struct vb_plan *plan, const struct vb_collected *collected,
                          size_t source, FILE *file)
{
    struct page page = {collected, &collected->merged, .source = source};
    xmlDoc *document = vb_allocated(htmlNewDocNoDtD(NULL, NULL));
    xmlCreateIntSubset(document, BAD_CAST "html", NULL, NULL);
    xmlNode *html = vb_add_root(document, "html");
    xmlNode *head = vb_add_element(html, "head");
    xmlNode *body = vb_add_element(html, "body");

    vb_set_attribute(html, "lang", vb_text("en"));
    vb_add_text(head, "title", vb_text("%s", collected->merged.sources[source].path));
    vb_add_text(head, "style", vb_text("%s", style));
    htmlSetMetaEncoding(document, BAD_CAST "UTF-8");
    add_heading(body, &page, vb_testpoints_of(plan, collected, list_points(&page)));
    add_holes(body, &page);
    add_text(body, &page);

    /* Line breaks of libxml2's own would show in the source. */
    xmlOutputBuffer *out = vb_allocated(xmlOutputBufferCreateFile(file, NULL));
    htmlDocContentDumpFormatOutput(out, document, "UTF-8", 0);
    bool written = xmlOutputBufferClose(out) >= 0;
    xmlFreeDoc(document);
    free(page.points);
    return written;
}
