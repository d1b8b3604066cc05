/* An export that is a folder of files, each of which appears whole or not at all. */
#pragma once

#include "common/base/outfile.h"

/* Makes the folder, for its owner alone, unless it is there. Opens NAME.EXTENSION in it. */
int folder_open_file(const char *folder, const char *name, const char *extension,
		     struct outfile **out, struct error *err);
