#include "analyzer/live/series.h"

#include "common/base/cleanup.h"
#include "common/base/text.h"
#include "common/base/units.h"

#define MAX_LABEL_BYTES 256
#define MAX_IDLE_NS (600 * NS_PER_S)
#define OTHER "(other)"

void series_set_cleanup(struct series_set *set)
{
	ARRAY_EACH(series, set->all)
		free(series->labels);
	free(set->all.items);
}

static void add_label(struct buffer *out, const char *name, const char *value)
{
	AUTO(buffer) struct buffer printable = { 0 };

	if (!value)
		return;
	text_add_printable(&printable, (struct slice){ value, strnlen(value, MAX_LABEL_BYTES) });
	buffer_printf(out, "%s%s=\"", out->size ? "," : "", name);
	for (const char *at = buffer_text(&printable); *at; at++) {
		if (*at == '"' || *at == '\\')
			buffer_add_char(out, '\\');
		buffer_add_char(out, *at);
	}
	buffer_add_char(out, '"');
}

/* NULL if there is none and no room for it. */
static struct series *find(struct series_set *set, const char *program, const char *cgroup,
			   bool is_bounded)
{
	AUTO(buffer) struct buffer labels = { 0 };

	add_label(&labels, "program", program);
	add_label(&labels, "cgroup", cgroup);
	ARRAY_EACH(series, set->all)
		if (strcmp(series->labels, buffer_text(&labels)) == 0)
			return series;
	if (is_bounded && set->all.count >= SERIES_MAX)
		return NULL;

	struct series *series = ARRAY_PUSH(set->all);

	series->labels = buffer_take(&labels);
	return series;
}

int64_t *series_values(struct series_set *set, const char *program, const char *cgroup, int64_t ts)
{
	struct series *series =
		find(set, program, cgroup, true)
			?: find(set, program ? OTHER : NULL, cgroup ? OTHER : NULL, false);

	series->used_ts = ts;
	return series->values;
}

void series_expire(struct series_set *set, int64_t ts)
{
	size_t kept = 0;

	ARRAY_EACH(series, set->all) {
		if (ts - series->used_ts > MAX_IDLE_NS)
			free(series->labels);
		else
			set->all.items[kept++] = *series;
	}
	set->all.count = kept;
}

void series_add_heading(struct buffer *out, const char *name, const char *type, const char *help)
{
	buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void series_add_counter(struct buffer *out, const struct series_set *set, size_t value,
			const char *name, const char *help)
{
	bool is_time = strstr(name, "_seconds_total");

	series_add_heading(out, name, "counter", help);
	ARRAY_EACH(series, set->all)
		buffer_printf(out, "%s{%s} %.*f\n", name, series->labels, is_time ? 9 : 0,
			      (double)series->values[value] / (is_time ? NS_PER_S : 1));
}
