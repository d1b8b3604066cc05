/* Reads the command lines of a survey's processes, one at a time. */
#pragma once

#include "analyzer/analysis/survey/survey.h"
#include "analyzer/store/query.h"

struct command_reader {
	const struct focus *focus;
	struct query *query;
	struct error *err;
};

struct command_line {
	char *program, *words; /* `words` is NULL if it is not known */
};

int command_reader_open(struct command_reader *reader, const struct focus *focus,
			struct store *store, struct error *err);
void command_reader_cleanup(struct command_reader *reader);
int command_line_read(struct command_reader *reader, uint32_t utid, struct command_line *out);
void command_line_cleanup(struct command_line *line);
