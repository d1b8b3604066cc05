#include "tests/unit/analyzer/live/play.h"

void play(struct monitor *monitor, const char *lines)
{
	AUTO(story_source) struct story_source story = story_open(lines);
	const struct event *event;
	struct error err;
	int rc;

	while ((rc = source_next(story.source, &event, &err)) > 0)
		monitor_take(monitor, event);
	ASSERT_TEXT(rc < 0 ? err.text : "", "");
}

struct frame play_build(struct monitor *monitor)
{
	play(monitor, build_story);
	monitor_close_second(monitor, 1100);
	return frame_of(monitor, 1100);
}

struct frame play_next(struct monitor *monitor, int64_t from_ts, const char *lines, int64_t to_ts)
{
	monitor_next_second(monitor, from_ts);
	if (lines)
		play(monitor, lines);
	monitor_close_second(monitor, to_ts);
	return frame_of(monitor, to_ts);
}
