#include "analyzer/html/data.h"
#include "common/base/embedded.h"
#include "common/base/text.h"

#define PARENT "analyzer/html/"
#define FOLDER PARENT "page/"

/* Each module is a data: URL in an import map, so the browser links them, and there is no bundler.
 */
static void write_import_map(FILE *stream)
{
	AUTO(buffer) struct buffer map = { 0 };

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		AUTO(buffer) struct buffer url = { 0 };

		if (!slice_starts_with(slice_of(file->path), FOLDER) ||
		    strcmp(strrchr(file->path, '.'), ".js") != 0)
			continue;
		buffer_add_text(&url, "data:text/javascript;charset=utf-8,");
		for (const char *at = file->text; *at; at++)
			buffer_printf(&url, strchr("%#\n", *at) ? "%%%02X" : "%c", *at);
		buffer_printf(&url, "//%%23 sourceURL=%s", file->path + strlen(PARENT));
		buffer_printf(&map, "%s\"%s\":", map.size ? ",\n" : "",
			      file->path + strlen(PARENT));
		text_add_json(&map, slice_of(url.data));
	}
	fprintf(stream, "{\"imports\":{\n%s\n}}\n", buffer_text(&map));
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
		else if (slice_equals(text, "/* MODULES */"))
			write_import_map(stream);
		else
			fwrite(line, 1, text.size + 1, stream);
	}
	return rc;
}
