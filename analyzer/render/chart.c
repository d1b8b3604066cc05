#include "analyzer/render/chart.h"

#include <math.h>

#include "analyzer/render/layout.h"
#include "common/base/cleanup.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define EIGHTHS 8
#define SHADES 4
#define GUTTER 2
#define LEAST_CAPTION_WIDTH 2
#define MAX_PLOT_WIDTH 120

struct glyphs {
	const char *upright[EIGHTHS + 1], *level[EIGHTHS + 1], *shade[SHADES + 1], *track;
};

static const struct glyphs *glyphs_for(const struct terminal *terminal)
{
	static const struct glyphs utf8 = {
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
		{ " ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" },
		{ " ", "░", "▒", "▓", "█" },
		"·",
	};
	static const struct glyphs ascii = {
		{ " ", "_", ".", "-", "=", "=", "*", "*", "#" },
		{ " ", "|", "|", "|", "#", "#", "#", "#", "#" },
		{ " ", ".", "-", "=", "#" },
		".",
	};

	return terminal->utf8 ? &utf8 : &ascii;
}

static double clamp_share(double share)
{
	return fmin(fmax(share, 0), 1);
}

/* How many of `steps` a share fills. Any share above 0 fills at least one. */
static size_t steps_of(double share, size_t steps)
{
	size_t filled = (size_t)lround(clamp_share(share) * (double)steps);

	return share > 0 ? MAX(filled, 1) : 0;
}

/* The mean of the known values under one column, or NaN if most are unknown. */
static double column_mean(const double *values, size_t count, size_t column, size_t width)
{
	/* In these units a value is `width` long and a column is `count` long. */
	size_t from = column * count, to = from + count, known = 0;
	double sum = 0;

	for (size_t i = from / width; i * width < to; i++) {
		size_t overlap = MIN(to, (i + 1) * width) - MAX(from, i * width);

		if (isnan(values[i]))
			continue;
		sum += values[i] * (double)overlap;
		known += overlap;
	}
	return known && known * 2 >= count ? sum / (double)known : NAN;
}

void chart_add_blocks(struct buffer *out, const struct terminal *terminal,
		      const struct series *series, double max, size_t row, size_t width)
{
	size_t rows = MAX(series->rows, 1), below = (rows - 1 - row) * EIGHTHS;

	for (size_t i = 0; i < width; i++) {
		double value = column_mean(series->values, series->count, i, width);
		size_t height = max > 0 ? steps_of(value / max, rows * EIGHTHS) : 0;
		size_t here = height > below ? MIN(height - below, EIGHTHS) : 0;

		buffer_add_text(out,
				isnan(value) && !below ? "?" : glyphs_for(terminal)->upright[here]);
	}
}

void chart_add_strip(struct buffer *out, const struct terminal *terminal, const double *shares,
		     size_t count, size_t width)
{
	for (size_t i = 0; i < width; i++) {
		double share = column_mean(shares, count, i, width);

		buffer_add_text(
			out,
			isnan(share) ? "?" : glyphs_for(terminal)->shade[steps_of(share, SHADES)]);
	}
}

void chart_add_bar(struct buffer *out, const struct terminal *terminal, double share, size_t width)
{
	size_t left = steps_of(share, width * EIGHTHS);

	for (size_t i = 0; i < width; i++) {
		size_t here = MIN(left, EIGHTHS);

		buffer_add_text(out, isnan(share) && !i ? "?" : glyphs_for(terminal)->level[here]);
		left -= here;
	}
}

void chart_add_span(struct buffer *out, const struct terminal *terminal, double from, double to,
		    size_t width)
{
	const struct glyphs *glyphs = glyphs_for(terminal);
	double start = clamp_share(from) * (double)width, end = clamp_share(to) * (double)width;
	size_t first = MIN((size_t)lround(start), width - 1), last = (size_t)lround(end);
	/* A life shorter than half a column is a thin mark where it began. */
	bool brief = end - start < 0.5;

	if (brief)
		first = MIN((size_t)start, width - 1);
	for (size_t i = 0; i < width; i++) {
		bool alive = i == first || (!brief && i > first && i < last);

		buffer_add_text(out, alive ? glyphs->level[brief ? 2 : EIGHTHS] : glyphs->track);
	}
}

/* 1, 2 or 5 times a power of ten, and at least `least`. */
static double round_step(double least)
{
	double power = pow(10, floor(log10(fmax(least, 1))));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

/* It has enough decimals to differ from a time `precision_ns` away, and no trailing zeros. */
static struct units_text time_label(double ns, double precision_ns, double largest_ns)
{
	double unit = largest_ns >= NS_PER_S	? NS_PER_S
		      : largest_ns >= NS_PER_MS ? NS_PER_MS
						: NS_PER_US;
	int decimals = (int)fmax(0, ceil(log10(unit / fmax(precision_ns, 1)) - 1e-9));
	struct units_text out;
	int size = snprintf(out.text, sizeof(out.text), "%.*f", decimals, ns / unit);

	while (decimals && out.text[size - 1] == '0')
		size--;
	size -= out.text[size - 1] == '.';
	snprintf(out.text + size, sizeof(out.text) - size, "%s",
		 unit == NS_PER_S    ? "s"
		 : unit == NS_PER_MS ? "ms"
				     : "us");
	return out;
}

/* Writes a label only where it has a space on each side. */
static void place_label(char *axis, size_t width, size_t at, const char *label)
{
	size_t size = strlen(label);

	if (at > width || size > width - at)
		return;
	for (size_t i = at ? at - 1 : 0; i < MIN(at + size + 1, width); i++)
		if (axis[i] != ' ')
			return;
	for (size_t i = 0; i < size; i++)
		axis[at + i] = label[i];
}

void chart_add_axis(struct buffer *out, int64_t from_ns, int64_t to_ns, size_t width)
{
	double from = (double)from_ns, to = (double)to_ns, span = to - from;
	double largest = fmax(fabs(from), fabs(to));
	struct units_text end = time_label(to, span / 100, largest);

	layout_add_spaces(out, width);
	char *axis = out->data + out->size - width;

	place_label(axis, width, 0, time_label(from, span / 100, largest).text);
	if (span <= 0 || !width)
		return;
	place_label(axis, width, width - strlen(end.text), end.text);
	double step = round_step(span * (double)(strlen(end.text) + 4) / (double)width);

	for (size_t i = 1; i < width; i++) {
		double tick = (floor(from / step) + (double)i) * step;

		if (tick >= to)
			break;
		place_label(axis, width,
			    (size_t)(clamp_share((tick - from) / span) * (double)width),
			    time_label(tick, step, largest).text);
	}
}

void chart_add_times(struct buffer *out, int64_t from_ns, int64_t to_ns)
{
	double from = (double)from_ns, to = (double)to_ns, precision = (to - from) / 20;

	buffer_printf(out, "%s-%s", time_label(from, precision, to).text,
		      time_label(to, precision, to).text);
}

static void add_captions(struct buffer *out, const struct terminal *terminal,
			 const struct series *series, size_t width)
{
	size_t used = 0;

	for (size_t i = 0; i < series->count; i++) {
		const struct caption *caption = &series->captions[i];
		size_t end = i + 1 < series->count
				     ? (size_t)lround(clamp_share(caption[1].from) * (double)width)
				     : width;
		AUTO(buffer) struct buffer text = { 0 };

		if (end <= used)
			continue;
		buffer_add_text(out, glyphs_for(terminal)->level[1]);
		used++;
		if (caption->number)
			buffer_printf(&text, "%d ", caption->number);
		/* With no room for a word, the number alone still leads to the finding. */
		if (end - used >= text.size + LEAST_CAPTION_WIDTH)
			text_add_printable(&text, slice_of(caption->text));
		else if (text.size)
			buffer_truncate(&text, text.size - 1);
		if (end > used)
			used += layout_add_cut(out, terminal, buffer_slice(&text), end - used);
		layout_add_spaces(out, end - used);
		used = end;
	}
}

struct plot_layout {
	size_t label_width, plot_width;
	double max;
	struct units_text scale;
};

static struct plot_layout plot_layout_of(const struct terminal *terminal, const struct chart *chart)
{
	struct plot_layout layout = { .max = chart->max };
	size_t width = terminal_drawing_width(terminal);

	for (size_t i = 0; i < chart->series_count; i++) {
		const struct series *series = &chart->series[i];
		AUTO(buffer) struct buffer label = { 0 };

		text_add_printable(&label, slice_of(series->label));
		layout.label_width = MAX(layout.label_width, layout_width(buffer_slice(&label)));
		for (size_t j = 0; chart->max <= 0 && series->rows && j < series->count; j++)
			layout.max = fmax(layout.max, ceil(series->values[j]));
	}
	snprintf(layout.scale.text, sizeof(layout.scale.text), "%.6g", layout.max);
	layout.label_width = MIN(layout.label_width, width / 3);
	size_t margins = layout.label_width + GUTTER + 1 + strlen(layout.scale.text);

	layout.plot_width = MIN(MAX(width, margins + 1) - margins, MAX_PLOT_WIDTH);
	return layout;
}

static void print_trimmed(FILE *stream, struct buffer *line)
{
	while (line->size && line->data[line->size - 1] == ' ')
		buffer_truncate(line, line->size - 1);
	fprintf(stream, "%s\n", buffer_text(line));
}

static void print_series_row(const struct terminal *terminal, const struct plot_layout *layout,
			     const struct series *series, size_t row)
{
	AUTO(buffer) struct buffer label = { 0 };
	AUTO(buffer) struct buffer line = { 0 };

	text_add_printable(&label, slice_of(row ? "" : series->label));
	size_t used = layout_add_cut(&line, terminal, buffer_slice(&label), layout->label_width);

	layout_add_spaces(&line, layout->label_width - used + GUTTER);
	buffer_add_text(&line, terminal_style(terminal, series->style));
	if (series->captions)
		add_captions(&line, terminal, series, layout->plot_width);
	else if (series->rows)
		chart_add_blocks(&line, terminal, series, layout->max, row, layout->plot_width);
	else
		chart_add_strip(&line, terminal, series->values, series->count, layout->plot_width);
	buffer_add_text(&line, terminal_style(terminal, STYLE_PLAIN));
	if (series->rows && !row)
		buffer_printf(&line, " %s", layout->scale.text);
	print_trimmed(terminal->stream, &line);
}

void chart_print(const struct terminal *terminal, const struct chart *chart)
{
	AUTO(buffer) struct buffer axis = { 0 };
	struct plot_layout layout = plot_layout_of(terminal, chart);

	layout_add_spaces(&axis, layout.label_width + GUTTER);
	chart_add_axis(&axis, chart->from_ns, chart->to_ns, layout.plot_width);
	print_trimmed(terminal->stream, &axis);
	for (size_t i = 0; i < chart->series_count; i++)
		for (size_t row = 0; row < MAX(chart->series[i].rows, 1); row++)
			print_series_row(terminal, &layout, &chart->series[i], row);
}
