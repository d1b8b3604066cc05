/* Feeds stories to the live view. */
#pragma once

#include "analyzer/live/frame.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/stories.h"

/* Gives the monitor each event of the story. */
void play(struct monitor *monitor, const char *lines);
/* Plays build_story as the first second, which lasts 100 ns, and yields its frame. */
struct frame play_build(struct monitor *monitor);
/* Goes on to the next second, in which `lines` happen, and yields its frame. `lines` may be NULL.
 */
struct frame play_next(struct monitor *monitor, int64_t from_ts, const char *lines, int64_t to_ts);

/* Thread 10, "app", is on CPU 0 when the recording starts at ts 1000. */
#define APP_STARTS                                                               \
	"{'type':'fact','key':'await_start','value':'1'}\n"                      \
	"{'ts':1000,'type':'task','tid':10,'pid':10,'name':'app','state':'R'}\n" \
	"{'type':'switch','next_tid':10}\n"                                      \
	"{'type':'start'}\n"
