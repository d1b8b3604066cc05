/*
 * A perf.data has addresses and no names. These find the files that name them, on this machine or
 * in perf's own cache of build ids, and only if they are what was recorded.
 */
#pragma once

#include "analyzer/ingest/dat/kallsyms.h"
#include "analyzer/ingest/perf/header.h"
#include "common/symbols/code_module.h"

/* NULL if no file is known to be the one that was mapped. */
struct code_module *symbol_files_open_module(const struct perfdata_header *header, const char *path,
					     const struct perfdata_file_id *id);

/*
 * Fills `table` for the kernel whose code perf saw as `kernel`. *shift is to be added to a recorded
 * address, as the kernel moves at each boot. False, with the table empty, if there is none.
 */
bool symbol_files_read_kernel(const struct perfdata_header *header,
			      const struct perfdata_mapping *kernel, struct kallsyms *table,
			      uint64_t *shift);
