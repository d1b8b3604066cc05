/*
 * The head of a file that percept writes: all that comes before the private sections. It includes
 * the index, so a file that is cut short still says what it held. Private to this folder.
 */
#pragma once

#include "common/tracefile/reader.h"

struct head {
	/*
	 * Gives the layout, formats, instances and streams. The streams are in order of instance
	 * and CPU, and each data.size is set.
	 */
	const struct tracefile *file;
	struct slice kallsyms, cmdlines;
	bool is_spool;
	uint64_t records_size; /* after them comes a data section per instance that has streams */
};

/* `out` is empty, and has the file's byte order. */
int head_encode(const struct head *head, struct encoder *out, struct error *err);

/* The size of the body of an instance's data section. */
uint64_t head_data_size(const struct tracefile *file, uint32_t instance);
