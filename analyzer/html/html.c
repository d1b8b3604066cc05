#include "analyzer/html/data.h"
#include "common/base/embedded.h"

#define FOLDER "analyzer/html/page/"
#define ENTRY FOLDER "main.js"

/* The modules are joined into one script without their imports, so top-level names must differ. */
static void write_module(const char *text, FILE *stream)
{
	for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
		if (strncmp(line, "export ", 7) == 0)
			line += 7;
		if (strncmp(line, "import ", 7) != 0)
			fwrite(line, 1, end + 1 - line, stream);
	}
}

static void write_script(FILE *stream)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (slice_starts_with(slice_of(file->path), FOLDER) &&
		    strcmp(strrchr(file->path, '.'), ".js") == 0 && strcmp(file->path, ENTRY) != 0)
			write_module(file->text, stream);
	write_module(embedded_text(ENTRY), stream);
}

int html_write(struct store *store, const struct html_options *options, FILE *stream,
	       struct error *err)
{
	AUTO(buffer) struct buffer data = { 0 };
	int rc = html_add_data(&data, store, options, err);

	for (const char *line = embedded_text(FOLDER "page.html"), *end;
	     rc == 0 && (end = strchr(line, '\n')); line = end + 1) {
		struct slice text = { line, end - line };

		if (slice_equals(text, "/* STYLE */"))
			fputs(embedded_text(FOLDER "page.css"), stream);
		else if (slice_equals(text, "/* DATA */"))
			fputs(buffer_text(&data), stream);
		else if (slice_equals(text, "/* SCRIPT */"))
			write_script(stream);
		else
			fwrite(line, 1, text.size + 1, stream);
	}
	return rc;
}
