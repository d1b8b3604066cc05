/*
 * What a perf.data says of the recording as a whole. A file has it in sections before and after
 * the records. What perf wrote to a pipe has it in records of their own, before the kernel's.
 */
#pragma once

#include <time.h>

#include "analyzer/ingest/dat/formats.h"
#include "analyzer/ingest/perf/record.h"

#define PERF_MAX_SECTION_BYTES (64 << 20)

/* Set `formats`, and zero the rest. */
struct perfdata_header {
	struct formats *formats; /* borrowed: it gets the tracepoints' formats */
	struct perfdata_attrs attrs;
	uint64_t data_offset, data_size;
	bool is_cut;	      /* the sections after the records are missing */
	bool is_unfinished;   /* perf never wrote them */
	bool is_folder_index; /* the records are in files beside this one */
	bool has_thread_list; /* perf followed these threads, and not the whole machine */
	uint8_t word_size;    /* the kernel's; 0 if there are no formats */
	char *hostname, *release, *arch; /* each may be NULL */
	uint32_t online_cpus;
	struct timespec written; /* when the file was; 0 for a copy of ours */
	int64_t unix_offset_ns;	 /* or 0 */
	ARRAY(char *) arguments; /* perf's own */
	ARRAY(struct perfdata_file_id) build_ids;
	struct idmap build_id_of; /* by the hash of a path: the index, plus 1 */
};

void perfdata_header_cleanup(struct perfdata_header *header);
bool perfdata_header_detect(struct slice head);
int perfdata_header_read(struct perfdata_header *header, int fd, struct error *err);
/* Takes one of the tool's own records, with the bytes that follow it. False if it is damaged. */
bool perfdata_header_take(struct perfdata_header *header, struct slice record);

/* What is known of a mapping's file. perf lists build ids only for files in which a sample fell. */
struct perfdata_file_id perfdata_header_file_id(const struct perfdata_header *header,
						struct slice path,
						const struct perfdata_file_id *mapped);
/* The format of the tracepoint that `attr` records, or NULL. */
const struct record_format *perfdata_header_format(const struct perfdata_header *header,
						   const struct perfdata_attr *attr);
/* The first event that records that tracepoint, or NULL. */
const struct perfdata_attr *perfdata_header_tracepoint(const struct perfdata_header *header,
						       const char *name);
