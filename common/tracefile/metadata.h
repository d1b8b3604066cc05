/* The parts of opening a trace.dat, which fill in a struct tracefile. Private to this folder. */
#pragma once

#include "common/tracefile/input.h"

/* version6.c, version7.c: all that follows the page size, which ends at `offset`. */
int version6_read(struct tracefile *file, uint64_t offset, struct error *err);
int version7_read(struct tracefile *file, uint64_t offset, struct error *err);

/* records.c: percept's private sections, from file->records. */
int records_read(struct tracefile *file, struct error *err);

/* These parts have the same layout in both versions. The caller checks in->overrun. */
int metadata_parse_headers(struct tracefile *file, struct cursor *in, struct error *err);
int metadata_parse_formats(struct tracefile *file, const char *system, struct cursor *in,
			   struct error *err);
int metadata_parse_systems(struct tracefile *file, struct cursor *in, struct error *err);
/* Passes over an option that it does not know, or that has an unexpected size. */
void metadata_parse_option(struct tracefile *file, uint16_t id, struct slice option);

int metadata_add_format(struct tracefile *file, const char *system, struct slice text,
			struct error *err);
/* Yields the instance's index. */
int metadata_add_instance(struct tracefile *file, const char *name, const char *clock,
			  struct error *err);
int metadata_add_stream(struct tracefile *file, const struct tracefile_stream *stream,
			struct error *err);
/* Counts bytes of metadata against their limit. */
int metadata_count_bytes(struct tracefile *file, uint64_t bytes, struct error *err);
int metadata_check_cpu_count(uint64_t count, struct error *err);
int metadata_check_page_size(uint32_t size, struct error *err);
int metadata_refuse_latency(struct error *err);

/* The selected clock in a trace_clock file, "local [global] counter", or a bare name. */
char *metadata_clock_name(struct slice text);
