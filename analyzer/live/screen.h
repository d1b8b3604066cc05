/* The live view on a terminal, and its keys. */
#pragma once

#include "analyzer/live/frame.h"
#include "common/base/error.h"

enum screen_request {
	SCREEN_CONTINUE,
	SCREEN_QUIT,
	SCREEN_SAVE,
};

struct screen;

/* Takes the terminal over. Borrows the monitor. */
int screen_open(const struct monitor *monitor, struct screen **out, struct error *err);
/* Gives the terminal back as it was. */
void screen_free(struct screen *screen);
DEFINE_AUTO(screen)

/* Takes the frame, and shows it unless the view is paused. */
void screen_show(struct screen *screen, struct frame *frame);
/* Puts a message on the last line, until the next key. */
void screen_set_message(struct screen *screen, const char *text);
void screen_resize(struct screen *screen);
/* Handles the keys that are waiting. */
enum screen_request screen_read_keys(struct screen *screen);
