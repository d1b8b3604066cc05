/* Short ways to write a story's lines, and to ask what became of a thread. */
#pragma once

#include "common/base/buffer.h"
#include "tests/unit/story.h"

/* `lines` ends with NULL. */
static inline struct store *story_of(const char *const *lines)
{
	AUTO(buffer) struct buffer text = { 0 };

	for (; *lines; lines++)
		buffer_add_text(&text, *lines);
	return story_load(buffer_text(&text), NULL);
}

/* Declares `store`, with these lines loaded. */
#define STORY(...) \
	AUTO(store) struct store *store = story_of((const char *const[]){ __VA_ARGS__, NULL })
#define LINE(ts, type, fields) "{'ts':" #ts ",'type':'" type "'" fields "}\n"
#define SWITCH(ts, cpu, state, next) \
	LINE(ts, "switch", ",'cpu':" #cpu ",'prev_state':'" state "','next_tid':" #next)
#define WAKE(ts, cpu, tid) LINE(ts, "waking", ",'cpu':" #cpu ",'target_tid':" #tid)
#define IN(context, ts, type, fields) LINE(ts, type, ",'context':'" context "'" fields)
#define FACT(key, value) "{'type':'fact','key':'" key "','value':'" value "'}\n"
#define END(ts) LINE(ts, "stop", "")
#define STATES_OF(tid)                                                                       \
	"SELECT ts, dur, state FROM thread_state JOIN thread USING (utid) WHERE tid = " #tid \
	" ORDER BY ts, dur"
#define WAITS_OF(tid)                                                              \
	"SELECT w.dur, wake_source, k.tid FROM wait w JOIN thread t USING (utid) " \
	"LEFT JOIN thread k ON k.utid = waker_utid WHERE t.tid = " #tid " ORDER BY ts LIMIT 1"
