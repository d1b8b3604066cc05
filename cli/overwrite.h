/*
 * Refuses, as a misuse, an output that would replace another file of the same command. Two paths
 * are one file if they lead to it by any spelling or link, or would once it is made. A pipe, a
 * terminal or a device is never refused as an input's output.
 */
#pragma once

#include "common/base/error.h"

/* "-" is stdin as an input, and stdout as an output. Either may be NULL, for none. */
int overwrite_check_input(const char *input, const char *output, struct error *err);
/* The same for a trace, for which FILE.part may stand in. */
int overwrite_check_trace(const char *trace, const char *output, struct error *err);
/* The same for a recording as the output, which also writes FILE.part and FILE.old. */
int overwrite_check_recording(const char *input, const char *recording, struct error *err);
/* For a recording and a second output. */
int overwrite_check_outputs(const char *recording, const char *output, struct error *err);
