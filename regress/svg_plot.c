#include "regress/svg_plot.h"

#include "regress/json.h"

#include <math.h>

enum { WIDTH = 380, HEIGHT = 150, LEFT = 44, RIGHT = 370, TOP = 10, BOTTOM = 126, COLOURS = 6 };

struct canvas {
    xmlNode *svg;
    double first_x;
    double last_x;
    double low;
    double step; /* between the three lines of the grid */
};

void vb_add_point(json_t *lines, const char *name, double x, double y, char *tip)
{
    if (json_object_get(lines, name) == NULL)
        json_object_set_new(lines, name, json_array());
    json_array_append_new(json_object_get(lines, name),
                          json_pack("{s:f, s:f, s:o}", "x", x, "y", y, "tip", vb_json_text(tip)));
}

void vb_add_tick(json_t *ticks, double x, char *text)
{
    json_array_append_new(ticks, json_pack("{s:f, s:o}", "x", x, "text", vb_json_text(text)));
}

static double number_at(json_t *list, size_t index, const char *key)
{
    return json_number_value(json_object_get(json_array_get(list, index), key));
}

/* The grid has round numbers, and its top is the first of them that no value exceeds. */
static void choose_scale(struct canvas *canvas, const struct vb_plot *plot)
{
    static const double growth[] = {2, 2.5, 2}; /* 1, 2, 5, 10 */
    double low = plot->starts_at_zero ? 0 : INFINITY;
    double high = -INFINITY;
    const char *name;
    json_t *points;

    json_object_foreach(plot->lines, name, points)
    {
        for (size_t i = 0; i < json_array_size(points); i++) {
            low = fmin(low, number_at(points, i, "y"));
            high = fmax(high, number_at(points, i, "y"));
        }
    }
    canvas->step = high > 0 ? pow(10, floor(log10(high)) - 2) : 50;
    for (unsigned turn = 0;; turn++) {
        canvas->low = fmax(0, (ceil(high / canvas->step) - 2) * canvas->step);
        if (canvas->low <= fmax(0, low))
            return;
        canvas->step *= growth[turn % 3];
    }
}

static double x_of(const struct canvas *canvas, double x)
{
    double span = canvas->last_x - canvas->first_x;

    return span == 0 ? RIGHT : LEFT + (RIGHT - LEFT) * (x - canvas->first_x) / span;
}

static double y_of(const struct canvas *canvas, double y)
{
    return BOTTOM - (BOTTOM - TOP) * (y - canvas->low) / (2 * canvas->step);
}

/* Frees the text. */
static void add_label(xmlNode *svg, double x, double y, const char *anchor, char *text)
{
    xmlNode *label = vb_add_text(svg, "text", text);

    vb_set_attribute(label, "x", vb_text("%.1f", x));
    vb_set_attribute(label, "y", vb_text("%.1f", y));
    vb_set_attribute(label, "text-anchor", vb_text("%s", anchor));
}

static void add_axes(const struct canvas *canvas, json_t *ticks)
{
    size_t count = json_array_size(ticks);

    for (int line = 0; line <= 2; line++) {
        double value = canvas->low + line * canvas->step;
        vb_set_attribute(vb_add_box(canvas->svg, "path", "grid"), "d",
                         vb_text("M%d %.1fH%d", LEFT, y_of(canvas, value), RIGHT));
        add_label(canvas->svg, LEFT - 8, y_of(canvas, value) + 4, "end", vb_text("%g", value));
    }
    /* One or two ticks have room for long texts, which must not stick out. */
    for (size_t i = 0; i < count; i++) {
        const char *anchor = count > 2 ? "middle" : i + 1 == count ? "end" : "start";
        add_label(canvas->svg, x_of(canvas, number_at(ticks, i, "x")), HEIGHT - 4, anchor,
                  vb_text("%s", vb_word_at(json_array_get(ticks, i), "text")));
    }
}

static void add_line(const struct canvas *canvas, const char *colour, json_t *points)
{
    xmlNode *group = vb_add_box(canvas->svg, "g", colour);
    char *corners = NULL;
    size_t length;
    FILE *list = vb_allocated(open_memstream(&corners, &length));

    for (size_t i = 0; i < json_array_size(points); i++) {
        double x = x_of(canvas, number_at(points, i, "x"));
        double y = y_of(canvas, number_at(points, i, "y"));
        xmlNode *dot = vb_add_element(group, "circle");
        fprintf(list, "%.1f,%.1f ", x, y);
        vb_set_attribute(dot, "cx", vb_text("%.1f", x));
        vb_set_attribute(dot, "cy", vb_text("%.1f", y));
        vb_set_attribute(dot, "r", vb_text("2.5"));
        vb_add_text(dot, "title", vb_text("%s", vb_word_at(json_array_get(points, i), "tip")));
    }
    fclose(list);
    vb_set_attribute(vb_add_element(group, "polyline"), "points", vb_allocated(corners));
}

void vb_draw_plot(xmlNode *box, const struct vb_plot *plot)
{
    struct canvas canvas = {.svg = vb_add_element(box, "svg"),
                            .first_x = number_at(plot->ticks, 0, "x"),
                            .last_x =
                                number_at(plot->ticks, json_array_size(plot->ticks) - 1, "x")};
    unsigned count = 0;
    const char *name;
    json_t *points;

    vb_set_attribute(canvas.svg, "viewBox", vb_text("0 0 %d %d", WIDTH, HEIGHT));
    choose_scale(&canvas, plot);
    add_axes(&canvas, plot->ticks);
    json_object_foreach(plot->lines, name, points)
    {
        char *colour = vb_text("series colour%u", count++ % COLOURS);
        double last = number_at(points, json_array_size(points) - 1, "y");
        add_line(&canvas, colour, points);
        vb_add_classed(box, "span", colour,
                       plot->shows_last_values ? vb_text("%s %.4g", name, last)
                                               : vb_text("%s", name));
        free(colour);
    }
}
