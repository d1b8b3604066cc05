/* Reads the statements of the files in schema/tables/ and schema/derived/. */
#pragma once

#include "common/base/buffer.h"

struct definition {
	struct slice comment; /* the lines of "-- " above it */
	struct slice sql;     /* from CREATE to the semicolon, without that */
	struct slice kind;    /* TABLE, VIEW or INDEX */
	struct slice name;
};

/* Takes the next statement off *text. False at the end. */
bool schema_next(const char **text, struct definition *out);
