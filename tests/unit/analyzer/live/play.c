#include "tests/unit/analyzer/live/play.h"

void play(struct tally *tally, const char *lines)
{
	AUTO(story_source) struct story_source story = story_open(lines);
	const struct event *event;
	struct error err;
	int rc;

	while ((rc = source_next(story.source, &event, &err)) > 0)
		tally_take(tally, event);
	ASSERT_TEXT(rc < 0 ? err.text : "", "");
}

struct frame play_build(struct tally *tally)
{
	play(tally, build_story);
	tally_close_second(tally, 1100);
	return frame_of(tally, 1100);
}

struct frame play_next(struct tally *tally, int64_t from_ts, const char *lines, int64_t to_ts)
{
	tally_next_second(tally, from_ts);
	if (lines)
		play(tally, lines);
	tally_close_second(tally, to_ts);
	return frame_of(tally, to_ts);
}
