/*
 * A theft is a stretch of time that an interrupt or the search for free memory took from a thread,
 * or by which its timer was late. The timeline does not show them: the thread stays in its state.
 * There can be millions, so they are packed, and only their sums ever become rows.
 */
#pragma once

#include "analyzer/store/rows.h"
#include "analyzer/timeline/window.h"
#include "common/base/array.h"
#include "common/base/buffer.h"

/* These numbers, and those of the streams, are stored in databases. */
enum thief_kind {
	THIEF_HARDIRQ,
	THIEF_VECTOR,
	THIEF_SOFTIRQ,
	THIEF_LOOPBACK, /* a softirq that delivers the packets of the very thread that it runs in */
	THIEF_RECLAIM,
	THIEF_COMPACTION,
	THIEF_STEAL, /* from counters: see analyzer/derive/steal.h */
	THIEF_KINDS
};

enum theft_stream {
	THEFTS_OF_TIME,
	THEFTS_BY_TIMERS,
};

struct theft {
	int64_t end_ts, dur;
	uint32_t utid;	/* 0 on an idle CPU */
	uint32_t cpu;	/* where it ended */
	uint32_t thief; /* an index into the recording's thieves */
	/* A timer's runs from when it was due to its handler's end. */
	int64_t handler_ns, slack_ns;
};

struct thief {
	enum thief_kind kind;
	char *name;
};

typedef ARRAY(struct thief) thief_list;

/* As in SQL. */
const char *thief_kind_name(enum thief_kind kind);
/* Appends the recording's thieves, in the order of their indexes. */
int thief_list_read(thief_list *out, struct store *store, int64_t recording_id, struct error *err);
void thief_list_cleanup(thief_list *thieves);

struct theft_writer {
	struct rows *rows;
	int64_t recording_id;
	enum theft_stream stream;
	struct buffer bytes;
	int64_t start_ts, end_ts;
};

struct theft_writer theft_writer_begin(struct store *store, int64_t recording_id,
				       enum theft_stream stream);
/* Thefts come in the order of their ends. */
void theft_writer_add(struct theft_writer *writer, const struct theft *theft);
int theft_writer_finish(struct theft_writer *writer, struct error *err);
void theft_writer_cleanup(struct theft_writer *writer);

/* Calls `take` with each theft that overlaps the window, unclipped, in the order of their ends. */
int thefts_read(struct store *store, struct window window, enum theft_stream stream,
		void (*take)(void *state, const struct theft *theft), void *state,
		struct error *err);
