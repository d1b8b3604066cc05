#include "analyzer/timeline/chunks.h"

#include "tests/unit/analyzer/store/scratch.h"

#define RECORDING 1

static const struct window whole = {
	RECORDING, 0, 100, 0, 100, 1, .utid_limit = 3, .cpu_limit = 1
};
static const struct change changes[] = {
	{ 10, 1, .state = STATE_RUNNING },
	{ 20, 1, .state = STATE_SLEEPING },
	{ 30, 1, .state = STATE_RUNNABLE },
};

/* The first two changes are chunk 0 and the third is chunk 1. The patches come between them. */
static struct store *write_chunks(const struct patch *patches, size_t count)
{
	struct store *store = scratch_create(NULL);
	AUTO(chunk_writer) struct chunk_writer *writer = chunk_writer_new(store, RECORDING);
	struct timeline_sink sink = chunk_writer_sink(writer);
	struct error err;

	sink.chunk(sink.context, 0, changes, 2);
	for (size_t i = 0; i < count; i++)
		sink.patch(sink.context, &patches[i]);
	sink.chunk(sink.context, TIMELINE_CHUNK, changes + 2, 1);
	ASSERT_INT(chunk_writer_finish(writer, &err), 0);
	return store;
}

/* Each change is "TS UTID STATE". */
static void expect_chunk(struct store *store, struct window window, int64_t number, int rc,
			 const char *expected)
{
	AUTO(chunk_reader) struct chunk_reader reader = { 0 };
	AUTO(buffer) struct buffer text = { 0 };
	struct error err;

	ASSERT_INT(chunk_reader_open(&reader, store, &window, &err), 0);
	ASSERT_INT(chunk_reader_read(&reader, number, &err), rc);
	for (size_t i = 0; i < reader.changes.count && rc >= 0; i++)
		buffer_printf(&text, "%s%d %u %s", i ? ", " : "", (int)reader.changes.items[i].ts,
			      reader.changes.items[i].utid,
			      state_name(reader.changes.items[i].state));
	ASSERT_TEXT(buffer_text(&text), expected);
}

static void a_chunk_is_found_by_its_recording_and_number(void)
{
	AUTO(store) struct store *store = write_chunks(NULL, 0);
	struct window other = whole;

	other.recording_id++;
	ASSERT_ROWS(store, "SELECT number, ts FROM _chunk", "0|10 1|30");
	expect_chunk(store, whole, 0, 1, "10 1 Running, 20 1 S");
	expect_chunk(store, whole, 1, 1, "30 1 R");
	expect_chunk(store, whole, 2, 0, "");
	expect_chunk(store, other, 0, 0, "");
}

static void patches_reach_their_own_chunk_and_the_last_replacement_stands(void)
{
	static const struct patch patches[] = {
		{ 1, false, { 20, 1, .state = STATE_UNKNOWN } },
		{ TIMELINE_CHUNK, true, { 25, 2, .state = STATE_RUNNING } },
		{ 1, false, { 20, 1, .state = STATE_BLOCKED } },
	};
	AUTO(store) struct store *store = write_chunks(patches, LENGTH_OF(patches));

	expect_chunk(store, whole, 0, 1, "10 1 Running, 20 1 D");
	expect_chunk(store, whole, 1, 1, "25 2 Running, 30 1 R");
}

static void stored_utids_count_from_the_recording_s_first(void)
{
	AUTO(store) struct store *store = write_chunks(NULL, 0);
	struct window later = whole;

	later.first_utid = 51;
	later.utid_limit = 53;
	expect_chunk(store, later, 1, 1, "30 51 R");
}

static void a_change_beyond_the_recording_s_time_is_damage(void)
{
	AUTO(store) struct store *store = write_chunks(NULL, 0);
	struct window shorter = whole;

	shorter.last_ts = shorter.end_ts = 29;
	expect_chunk(store, shorter, 0, 1, "10 1 Running, 20 1 S");
	expect_chunk(store, shorter, 1, -EBADMSG, "");
}

SUITE("chunks", TEST(a_chunk_is_found_by_its_recording_and_number),
      TEST(patches_reach_their_own_chunk_and_the_last_replacement_stands),
      TEST(stored_utids_count_from_the_recording_s_first),
      TEST(a_change_beyond_the_recording_s_time_is_damage));
