/* Turns the kernel's records, in order of time, into events. */
#pragma once

#include "analyzer/ingest/dat/decoder.h"
#include "analyzer/ingest/perf/switches.h"

/* Zero it, and give the header the decoder's formats. It must not move after that. */
struct perfdata_translator {
	struct decoder decoder;
	struct pid_space pids;
	struct perfdata_output output;
	struct perfdata_tasks tasks;
	struct perfdata_switches switches;
	const struct perfdata_attr *running_attr; /* the event whose samples tell what code ran */
	bool is_overwritten;
	struct cpulist seen_cpus;
};

void perfdata_translator_cleanup(struct perfdata_translator *translator);
/* Borrows `header`, which is whole. Fails if the recording cannot tell what ran. */
int perfdata_translator_prepare(struct perfdata_translator *translator,
				const struct perfdata_header *header, struct error *err);
/*
 * Adds the record's events to output.events. They may borrow from the record if it yields true,
 * which says that the recording reaches `ts`.
 */
bool perfdata_translator_take(struct perfdata_translator *translator,
			      struct perfdata_record *record, int64_t ts);
/* Ends the recording at `ts`. */
void perfdata_translator_finish(struct perfdata_translator *translator, int64_t ts);
/* Says that records are missing on that CPU since its last. */
void perfdata_translator_lose(struct perfdata_translator *translator, int32_t cpu, int64_t count);
