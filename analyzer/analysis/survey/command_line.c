#include "analyzer/analysis/survey/command_line.h"

int command_reader_open(struct command_reader *reader, const struct focus *focus,
			struct store *store, struct error *err)
{
	*reader = (struct command_reader){ focus, NULL, err };
	return query_open(store, "SELECT program, cmdline FROM main.process WHERE upid = :upid",
			  &reader->query, err);
}

void command_reader_cleanup(struct command_reader *reader)
{
	query_free(reader->query);
}

int command_line_read(struct command_reader *reader, uint32_t utid, struct command_line *out)
{
	query_bind_integer(reader->query, ":upid", reader->focus->threads[utid].upid);

	int rc = query_next(reader->query, reader->err);

	out->program = mem_string(rc > 0 ? query_text(reader->query, 0) : "");
	if (rc > 0 && !query_is_null(reader->query, 1))
		out->words = mem_string(query_text(reader->query, 1));
	query_reset(reader->query);
	return MIN(rc, 0);
}

void command_line_cleanup(struct command_line *line)
{
	free(line->program);
	free(line->words);
}
