/* Puts a fuzzer's bytes where checksums and compression would keep it from reaching. */
#pragma once

#include "common/base/slice.h"

/*
 * Makes a recording with the formats of the one in $FUZZ_RECORDING, finishes it, and takes it all
 * the way. With `notes` empty, it has that recording's probes. Otherwise they are a record of
 * samples too.
 */
void fuzz_wrapped(struct slice pages, struct slice notes);
