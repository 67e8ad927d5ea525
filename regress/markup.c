#include "regress/markup.h"

#include "regress/text.h"

#include <stdlib.h>

xmlNode *vb_add_element(xmlNode *parent, const char *name)
{
    return vb_allocated(xmlNewChild(parent, NULL, BAD_CAST name, NULL));
}

xmlNode *vb_add_text(xmlNode *parent, const char *name, char *text)
{
    char *printable = vb_printable(text);
    xmlNode *element = xmlNewTextChild(parent, NULL, BAD_CAST name, BAD_CAST printable);

    free(printable);
    free(text);
    return vb_allocated(element);
}

void vb_set_attribute(xmlNode *element, const char *name, char *text)
{
    char *printable = vb_printable(text);

    vb_allocated(xmlNewProp(element, BAD_CAST name, BAD_CAST printable));
    free(printable);
    free(text);
}

xmlNode *vb_add_root(xmlDoc *document, const char *name)
{
    xmlNode *root = vb_allocated(xmlNewDocNode(document, NULL, BAD_CAST name, NULL));

    xmlDocSetRootElement(document, root);
    return root;
}

char *vb_pass_rate(const struct vb_tally *tally)
{
    if (tally->runs == 0)
        return vb_text("not run");
    return vb_text("%zu/%zu (%zu%%)", tally->passed, tally->runs,
                   100 * tally->passed / tally->runs);
}

xmlNode *vb_add_classed(xmlNode *parent, const char *name, const char *class, char *text)
{
    xmlNode *element = vb_add_text(parent, name, text);

    vb_set_attribute(element, "class", vb_text("%s", class));
    return element;
}

xmlNode *vb_add_link(xmlNode *parent, char *target, char *text)
{
    xmlNode *link = vb_add_text(parent, "a", text);

    vb_set_attribute(link, "href", target);
    return link;
}

xmlNode *vb_add_box(xmlNode *parent, const char *name, const char *class)
{
    xmlNode *element = vb_add_element(parent, name);

    vb_set_attribute(element, "class", vb_text("%s", class));
    return element;
}

xmlNode *vb_add_table(xmlNode *parent, const char *class, const char *const *headings)
{
    xmlNode *table = vb_add_element(parent, "table");
    xmlNode *line = vb_add_element(table, "tr");

    vb_set_attribute(table, "class", vb_text("%s", class));
    for (const char *const *heading = headings; *heading != NULL; heading++) {
        if (**heading == '#')
            vb_add_classed(line, "th", "number", vb_text("%s", *heading + 1));
        else
            vb_add_text(line, "th", vb_text("%s", *heading));
    }
    return table;
}
