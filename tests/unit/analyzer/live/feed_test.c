#include <inttypes.h>
#include <poll.h>

#include "analyzer/live/feed.h"
#include "analyzer/live/seconds.h"
#include "common/base/mem.h"
#include "common/base/units.h"
#include "common/tracefile/note.h"
#include "tests/support/turns.h"
#include "tests/unit/suite.h"

/*
 * Two CPUs, with two turns on each page. Turn N of CPU C has a wake-up at 10 N + 8 us and a switch
 * at 10 N + 10 us, each C nanoseconds late. Times here are from the first page's start.
 */
#define START_TS 1000000000

static const struct turns turns = { .big_endian = HOST_IS_BIG_ENDIAN,
				    .word = sizeof(long),
				    .page_size = 256,
				    .cpus = 2,
				    .threads = 2,
				    .switches = 100 };

static struct feed *feed_with_formats(void)
{
	struct feed *feed = feed_new();

	feed_set_layout(feed, &(struct tracefile_header){ .page_size = turns.page_size,
							  .cpu_count = 2,
							  .header_page = slice_of("") });
	for (size_t i = 0; i < TURN_FORMATS; i++) {
		AUTO(buffer) struct buffer bytes = { 0 };

		buffer_printf(&bytes, "sched%c%s", 0, turn_formats[i]);
		feed_put(feed,
			 &(struct piece){ .kind = PIECE_FORMAT, .bytes = buffer_slice(&bytes) });
	}
	return feed;
}

static void put_page(struct feed *feed, uint32_t cpu, int64_t page)
{
	AUTO(tracefile_packer) struct tracefile_packer *packer = tracefile_packer_new();
	AUTO(encoder) struct encoder out = { .big_endian = turns.big_endian };
	struct piece piece = { .kind = PIECE_PAGES, .cpu = cpu };
	struct error err;

	turns_add_page(&turns, &out, cpu, page);
	ASSERT_INT(tracefile_pack(packer, buffer_slice(&out.bytes), &piece.bytes, &err), 0);
	feed_put(feed, &piece);
}

static void put_checkpoint(struct feed *feed, int64_t time_ns)
{
	feed_put(feed, &(struct piece){ .kind = PIECE_CHECKPOINT, .ts = START_TS + time_ns });
}

/* Reads up to the checkpoint. An event is its time and a letter: waking, switch, lost or note. */
static void assert_next_events(struct feed *feed, const char *expected)
{
	AUTO(buffer) struct buffer text = { 0 };
	const struct event *event;
	struct error err;
	int64_t until_ts;
	int rc = feed_refill(feed, &until_ts, &err);

	while (rc >= 0 && (rc = feed_next(feed, until_ts, &event, &err)) > 0)
		buffer_printf(&text, "%s%" PRId64 "%c", text.size ? " " : "", event->ts - START_TS,
			      event->type == EVENT_WAKING   ? 'w'
			      : event->type == EVENT_SWITCH ? 's'
			      : event->type == EVENT_LOST   ? 'l'
							    : 'n');
	ASSERT_INT(rc, 0);
	ASSERT_TEXT(buffer_text(&text), expected);
}

static bool is_readable(const struct feed *feed)
{
	return poll(&(struct pollfd){ .fd = feed_descriptor(feed), .events = POLLIN }, 1, 0) == 1;
}

static void cpus_are_merged_by_time_and_held_back_at_the_checkpoint(void)
{
	AUTO(feed) struct feed *feed = feed_with_formats();

	put_page(feed, 1, 0);
	put_page(feed, 0, 0);
	put_page(feed, 0, 1);
	put_checkpoint(feed, 15000);
	assert_next_events(feed, "8000w 8001w 10000s 10001s");
	put_page(feed, 1, 1);
	put_checkpoint(feed, 29000);
	assert_next_events(feed, "18000w 18001w 20000s 20001s 28000w 28001w");
}

static void a_cpu_that_ran_out_of_pages_joins_again(void)
{
	AUTO(feed) struct feed *feed = feed_with_formats();

	put_page(feed, 0, 0);
	put_checkpoint(feed, 25000);
	assert_next_events(feed, "8000w 10000s 18000w 20000s");
	put_page(feed, 0, 1);
	put_checkpoint(feed, 45000);
	assert_next_events(feed, "28000w 30000s 38000w 40000s");
}

static void notes_take_their_place_among_the_events(void)
{
	AUTO(feed) struct feed *feed = feed_with_formats();
	AUTO(buffer) struct buffer notes = { 0 };

	note_encode(&(struct note){ .kind = NOTE_START, .ts = START_TS + 9000 }, &notes);
	put_page(feed, 0, 0);
	feed_put(feed, &(struct piece){ .kind = PIECE_NOTES, .bytes = buffer_slice(&notes) });
	feed_put(feed, &(struct piece){ .kind = PIECE_CMDLINES, .bytes = slice_of("1 init\n") });
	put_checkpoint(feed, 15000);
	assert_next_events(feed, "8000w 9000n 10000s");
}

static void only_a_checkpoint_wakes_the_reader(void)
{
	AUTO(feed) struct feed *feed = feed_with_formats();

	put_page(feed, 0, 0);
	CU_ASSERT(!is_readable(feed));
	put_checkpoint(feed, 9000);
	CU_ASSERT(is_readable(feed));
	assert_next_events(feed, "8000w");
	CU_ASSERT(!is_readable(feed));
}

/* The backlog is made of zeros in the instance of calls. As that is no chunk, it is a loss too. */
static void pages_beyond_the_backlog_are_dropped_and_read_as_a_loss(void)
{
	const size_t size = (64 << 20) + 1;
	AUTO(mem) char *zeros = mem_new(size, 1);
	AUTO(feed) struct feed *feed = feed_with_formats();
	const struct event *event;
	int64_t until_ts, switches = 0, losses = 0;
	struct error err;

	put_page(feed, 0, 0);
	feed_put(feed, &(struct piece){ .kind = PIECE_PAGES,
					.instance = TRACEFILE_CALLS,
					.bytes = { zeros, size } });
	put_page(feed, 0, 1);
	ASSERT_INT(feed_refill(feed, &until_ts, &err), 0);
	put_page(feed, 0, 2);
	put_checkpoint(feed, 100000);
	ASSERT_INT(feed_refill(feed, &until_ts, &err), 0);
	while (feed_next(feed, until_ts, &event, &err) > 0) {
		switches += event->type == EVENT_SWITCH;
		losses += event->type == EVENT_LOST;
	}
	ASSERT_INT(switches, 4);
	ASSERT_INT(losses, 1);
}

static void write_down_second(void *ends, int64_t ts)
{
	struct buffer *text = ends;

	buffer_printf(text, "%s%" PRId64, text->size ? " " : "",
		      (int64_t)((ts - START_TS) / NS_PER_MS));
}

/* The recorder has a checkpoint at 3.1 s and stops at 3.3 s. `expected` has the seconds' ends. */
static void assert_seconds(int64_t duration_ms, const char *expected)
{
	AUTO(feed) struct feed *feed = feed_with_formats();
	AUTO(monitor) struct monitor *monitor = monitor_new();
	AUTO(buffer) struct buffer notes = { 0 }, ends = { 0 };
	const struct seconds_sink sink = { .second = write_down_second, .context = &ends };
	struct error err;

	monitor->duration_ns = duration_ms * NS_PER_MS;
	note_encode(&(struct note){ .kind = NOTE_START, .ts = START_TS }, &notes);
	note_encode(&(struct note){ .kind = NOTE_STOP, .ts = START_TS + 3300 * NS_PER_MS }, &notes);
	feed_put(feed, &(struct piece){ .kind = PIECE_NOTES, .bytes = buffer_slice(&notes) });
	put_checkpoint(feed, 3100 * NS_PER_MS);
	ASSERT_INT(seconds_catch_up(feed, monitor, &sink, false, &err), 0);
	ASSERT_INT(seconds_catch_up(feed, monitor, &sink, true, &err), 0);
	ASSERT_TEXT(buffer_text(&ends), expected);
}

static void the_seconds_end_at_the_duration_though_the_recorder_stops_late(void)
{
	assert_seconds(0, "1000 2000 3000 3300");
	assert_seconds(9000, "1000 2000 3000 3300");
	assert_seconds(3200, "1000 2000 3000 3200");
	assert_seconds(2000, "1000 2000");
	assert_seconds(50, "50");
}

SUITE("feed", TEST(the_seconds_end_at_the_duration_though_the_recorder_stops_late),
      TEST(cpus_are_merged_by_time_and_held_back_at_the_checkpoint),
      TEST(a_cpu_that_ran_out_of_pages_joins_again), TEST(notes_take_their_place_among_the_events),
      TEST(only_a_checkpoint_wakes_the_reader),
      TEST(pages_beyond_the_backlog_are_dropped_and_read_as_a_loss));
