#include "tests/unit/analyzer/robbed.h"

#include "common/base/units.h"

struct store *robbed_load(const char *script, const struct extra_line *extras,
			  const struct focus_request *request)
{
	AUTO(mem) char *story = simulated_story(script);
	AUTO(buffer) struct buffer lines = { 0 };
	long long start_ts = -1;

	for (char *rest = story, *line; (line = strsep(&rest, "\n"));) {
		const char *field = strstr(line, "\"ts\":");
		long long ts = field ? strtoll(field + strlen("\"ts\":"), NULL, 10) : 0;
		/* The last reading of the counters comes just before the stop. */
		bool is_stop = strstr(line, "\"type\":\"stop\"");

		for (; start_ts >= 0 && extras->fields &&
		       start_ts + extras->ms * NS_PER_MS < ts + is_stop;
		     extras++)
			buffer_printf(&lines, "{'ts':%lld,%s}\n", start_ts + extras->ms * NS_PER_MS,
				      extras->fields);
		if (strstr(line, "\"type\":\"start\""))
			start_ts = ts;
		buffer_printf(&lines, "%s\n", line);
	}
	CU_ASSERT_PTR_NULL(extras->fields);
	return story_load(lines.data, request);
}
