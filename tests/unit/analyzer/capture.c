#include "tests/unit/analyzer/capture.h"

#include "analyzer/ingest/jsonl/strict_json.h"
#include "common/base/mem.h"

struct terminal *capture_terminal(struct capture *capture, size_t width)
{
	capture_cleanup(capture);
	capture->terminal =
		(struct terminal){ .stream = open_memstream(&capture->text, &capture->size),
				   .width = width,
				   .utf8 = true };
	return &capture->terminal;
}

FILE *capture_stream(struct capture *capture)
{
	return capture_terminal(capture, 0)->stream;
}

const char *capture_text(struct capture *capture)
{
	fflush(capture->terminal.stream);
	return capture->text;
}

void capture_cleanup(struct capture *capture)
{
	if (capture->terminal.stream)
		fclose(capture->terminal.stream);
	free(capture->text);
	*capture = (struct capture){ 0 };
}

void assert_contains(const char *text, const char *part, const char *file, int line)
{
	assert_text(text && strstr(text, part) ? part : text, part, "the text that lacks a part",
		    file, line);
}

void assert_json(const char *json, const char *pointer, const char *expected, const char *file,
		 int line)
{
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *root, *value;
	const char *found = "absent";

	root = strict_json_parse(tokener, (struct slice){ json, strlen(json) + 1 });
	if (!root)
		found = "not JSON";
	else if (json_pointer_get(root, pointer, &value) == 0)
		found = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	AUTO(mem) char *actual = mem_string(found);

	for (char *at = actual; (at = strchr(at, '"'));)
		*at = '\'';
	assert_text(actual, expected, pointer, file, line);
	json_object_put(root);
	json_tokener_free(tokener);
}

void assert_table(const struct table *table, const char *columns, const char *expected,
		  const char *file, int line)
{
	AUTO(buffer) struct buffer rows = { 0 };

	for (size_t row = 0; row < table->rows.count; row++) {
		for (const char *at = columns; *at; at += *at == ' ') {
			AUTO(mem) char *name = mem_copy(at, strcspn(at, " "));

			buffer_add_text(&rows, at != columns ? "|" : row ? " " : "");
			cell_add_display(&rows, table_get(table, row, name), UNIT_PLAIN);
			at += strlen(name);
		}
	}
	assert_text(buffer_text(&rows), expected, columns, file, line);
}
