/* The plots in index.html: one for each topic of the history's figures, as inline SVG. */
#include "regress/json.h"
#include "regress/markup.h"

#include <ctype.h>
#include <math.h>

enum { WIDTH = 380, HEIGHT = 150, LEFT = 44, RIGHT = 370, TOP = 10, BOTTOM = 126, COLOURS = 6 };

struct plot {
    xmlNode *svg;
    json_t *nights;
    double low;
    double step; /* between the three lines of the grid */
};

/* {topic: {name: [[night, value]]}} */
static json_t *by_topic(json_t *nights)
{
    json_t *topics = vb_allocated(json_object());

    for (size_t night = 0; night < json_array_size(nights); night++) {
        json_t *figures = json_object_get(json_array_get(nights, night), "figures");
        for (size_t i = 0; i < json_array_size(figures); i++) {
            json_t *figure = json_array_get(figures, i);
            json_t *lines = vb_object_at(topics, vb_word_at(figure, "topic"));
            const char *name = vb_word_at(figure, "name");
            if (json_object_get(lines, name) == NULL)
                json_object_set_new(lines, name, json_array());
            json_array_append_new(json_object_get(lines, name),
                                  json_pack("[iO]", (int)night, json_object_get(figure, "value")));
        }
    }
    return topics;
}

static size_t night_at(json_t *points, size_t index)
{
    return (size_t)json_integer_value(json_array_get(json_array_get(points, index), 0));
}

static double value_at(json_t *points, size_t index)
{
    return json_number_value(json_array_get(json_array_get(points, index), 1));
}

/* The grid has round numbers, and its top is the first of them that no value exceeds. */
static void choose_scale(struct plot *plot, json_t *lines)
{
    static const double growth[] = {2, 2.5, 2}; /* 1, 2, 5, 10 */
    double low = INFINITY;
    double high = -INFINITY;
    const char *name;
    json_t *points;

    json_object_foreach(lines, name, points)
    {
        for (size_t i = 0; i < json_array_size(points); i++) {
            low = fmin(low, value_at(points, i));
            high = fmax(high, value_at(points, i));
        }
    }
    plot->step = high > 0 ? pow(10, floor(log10(high)) - 2) : 50;
    for (unsigned turn = 0;; turn++) {
        plot->low = fmax(0, (ceil(high / plot->step) - 2) * plot->step);
        if (plot->low <= fmax(0, low))
            return;
        plot->step *= growth[turn % 3];
    }
}

static double x_of(const struct plot *plot, size_t night)
{
    size_t last = json_array_size(plot->nights) - 1;

    return last == 0 ? RIGHT : LEFT + (RIGHT - LEFT) * (double)night / (double)last;
}

static double y_of(const struct plot *plot, double value)
{
    return BOTTOM - (BOTTOM - TOP) * (value - plot->low) / (2 * plot->step);
}

/* Frees the text. */
static void add_label(xmlNode *svg, double x, double y, const char *anchor, char *text)
{
    xmlNode *label = vb_add_text(svg, "text", text);

    vb_set_attribute(label, "x", vb_text("%.1f", x));
    vb_set_attribute(label, "y", vb_text("%.1f", y));
    vb_set_attribute(label, "text-anchor", vb_text("%s", anchor));
}

static char *date_of(const struct plot *plot, size_t night)
{
    return vb_text("%.10s", vb_word_at(json_array_get(plot->nights, night), "finished"));
}

static void add_axes(const struct plot *plot)
{
    size_t last = json_array_size(plot->nights) - 1;

    for (int line = 0; line <= 2; line++) {
        double value = plot->low + line * plot->step;
        vb_set_attribute(vb_add_box(plot->svg, "path", "grid"), "d",
                         vb_text("M%d %.1fH%d", LEFT, y_of(plot, value), RIGHT));
        add_label(plot->svg, LEFT - 8, y_of(plot, value) + 4, "end", vb_text("%g", value));
    }
    if (last > 0)
        add_label(plot->svg, LEFT, HEIGHT - 4, "start", date_of(plot, 0));
    add_label(plot->svg, RIGHT, HEIGHT - 4, "end", date_of(plot, last));
}

static void add_line(const struct plot *plot, const char *colour, json_t *points)
{
    xmlNode *group = vb_add_box(plot->svg, "g", colour);
    char *corners = NULL;
    size_t length;
    FILE *list = vb_allocated(open_memstream(&corners, &length));

    for (size_t i = 0; i < json_array_size(points); i++) {
        double x = x_of(plot, night_at(points, i));
        double y = y_of(plot, value_at(points, i));
        char *night = vb_night_text(json_array_get(plot->nights, night_at(points, i)));
        xmlNode *dot = vb_add_element(group, "circle");
        fprintf(list, "%.1f,%.1f ", x, y);
        vb_set_attribute(dot, "cx", vb_text("%.1f", x));
        vb_set_attribute(dot, "cy", vb_text("%.1f", y));
        vb_set_attribute(dot, "r", vb_text("2.5"));
        vb_add_text(dot, "title", vb_text("%.4g at %s", value_at(points, i), night));
        free(night);
    }
    fclose(list);
    vb_set_attribute(vb_add_element(group, "polyline"), "points", vb_allocated(corners));
}

static char *title_of(const char *topic)
{
    char *title = vb_text("%s", topic);

    for (char *gap; (gap = strchr(title, '_')) != NULL;)
        *gap = ' ';
    title[0] = (char)toupper((unsigned char)title[0]);
    return title;
}

static void add_plot(xmlNode *box, json_t *nights, const char *topic, json_t *lines)
{
    vb_add_text(box, "b", title_of(topic));
    struct plot plot = {.svg = vb_add_element(box, "svg"), .nights = nights};
    unsigned count = 0;
    const char *name;
    json_t *points;

    vb_set_attribute(plot.svg, "viewBox", vb_text("0 0 %d %d", WIDTH, HEIGHT));
    choose_scale(&plot, lines);
    add_axes(&plot);
    json_object_foreach(lines, name, points)
    {
        char *colour = vb_text("series colour%u", count++ % COLOURS);
        add_line(&plot, colour, points);
        vb_add_classed(box, "span", colour,
                       vb_text("%s %.4g", name, value_at(points, json_array_size(points) - 1)));
        free(colour);
    }
}

void vb_add_plots(xmlNode *body, json_t *trends)
{
    xmlNode *plots = vb_add_box(body, "div", "plots");
    json_t *topics = by_topic(trends);
    const char *topic;
    json_t *lines;

    json_object_foreach(topics, topic, lines)
    {
        add_plot(vb_add_element(plots, "div"), trends, topic, lines);
    }
    json_decref(topics);
}
