/*
 * The files that the sampled processes map as code. A file is parsed when a sample first falls in
 * it, and is known by its build id from then on: the next process to run it costs no more parsing,
 * though the file was closed in between. A zeroed set is empty.
 */
#pragma once

#include <sys/stat.h>

#include "collector/samples/messages.h"
#include "common/symbols/code_module.h"
#include "common/symbols/prologue.h"
#include "common/tracefile/sample_writer.h"

#define VDSO_NAME "[vdso]"

/* An address that a stack has held. Its names are looked up once. */
struct site {
	source_frame_list frames;
	uint32_t *numbers; /* of the frames, in the writer's `generation` */
	uint64_t generation;
	bool has_spin_verdict, is_spinning;
	bool has_read_prologue, has_frame_pointer;
	struct prologue prologue;
};

struct module {
	uint64_t identity;
	struct code_module *code; /* NULL if the file is not ELF */
	unsigned files;		  /* that refer to it */
	uint64_t released_at;	  /* the batch in which the last of them was closed */
	ARRAY(struct site) sites;
	struct idmap site_at;
};

struct mapped_file {
	uint64_t key;
	char *path;
	int fd; /* or -1 if it could not be opened */
	uint64_t version;
	unsigned maps; /* that refer to it; the caller counts them */
	struct module *module;
	bool is_lasting, may_change;
	uint64_t checked_at; /* the receipt at which it was last seen to be unchanged */
};

struct modules {
	ARRAY(struct mapped_file *) files;
	struct idmap file_with_key;
	ARRAY(struct module *) parsed;
	uint64_t batch;
	uint64_t receipts; /* of messages; the caller counts them */
};

/* Takes `fd`, which may be -1. The file lasts until a batch ends with no map that refers to it; see
 * MESSAGE_END_OF_BATCH. */
struct mapped_file *modules_add_file(struct modules *modules, const struct map_message *map,
				     const char *path, int fd);
void modules_end_batch(struct modules *modules, bool ends_lasting);
/* Parses the file if need be. NULL if it cannot be read as ELF. */
struct code_module *modules_code_of(struct modules *modules, struct mapped_file *file);

/* The file must have code. The site is valid until the next call, and its frames are defined. */
struct site *modules_site(struct mapped_file *file, uint64_t address, struct sample_writer *writer);
/* "libc.so.6+0x27249", which the caller frees. */
char *modules_unnamed_function(const struct mapped_file *file, uint64_t offset);
