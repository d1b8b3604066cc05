/* Tells the user what the calls of some traced functions will not show. */
#pragma once

#include "collector/probes/traced_function.h"

/* Adds one warning of each kind that applies, however many functions it is about. */
void caveats_warn(const struct traced_function *functions, size_t count, struct note_buffer *notes);
