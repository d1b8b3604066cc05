#include "analyzer/html/data.h"
#include "common/base/embedded.h"
#include "common/base/text.h"

#define PARENT "analyzer/html/"
#define FOLDER PARENT "page/"
#define LIVE_FOLDER FOLDER "live/"

/* Each module is a data: URL in an import map, so the browser links them, and there is no bundler.
 */
static void write_import_map(FILE *stream, bool is_live)
{
	AUTO(buffer) struct buffer map = { 0 };

	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		AUTO(buffer) struct buffer url = { 0 };

		if (!slice_starts_with(slice_of(file->path), FOLDER) ||
		    strcmp(strrchr(file->path, '.'), ".js") != 0 ||
		    (!is_live && slice_starts_with(slice_of(file->path), LIVE_FOLDER)))
			continue;
		buffer_add_text(&url, "data:text/javascript;charset=utf-8,");
		for (const char *at = file->text; *at; at += *at != '\0') {
			size_t plain = strcspn(at, "%#\n");

			buffer_add(&url, at, plain);
			at += plain;
			if (*at)
				buffer_printf(&url, "%%%02X", *at);
		}
		buffer_printf(&url, "//%%23 sourceURL=%s", file->path + strlen(PARENT));
		buffer_printf(&map, "%s\"%s\":", map.size ? ",\n" : "",
			      file->path + strlen(PARENT));
		text_add_json(&map, slice_of(url.data));
	}
	fprintf(stream, "{\"imports\":{\n%s\n}}\n", buffer_text(&map));
}

/* Only the live page has no data. */
static void write_page(FILE *stream, const char *template, const struct page_data *data)
{
	for (const char *line = embedded_text(template), *end; (end = strchr(line, '\n'));
	     line = end + 1) {
		struct slice text = { line, end - line };

		if (slice_equals(text, "/* STYLE */"))
			fprintf(stream, "%s%s", embedded_text(FOLDER "page.css"),
				data ? "" : embedded_text(LIVE_FOLDER "live.css"));
		else if (data && slice_equals(text, "/* DATA */"))
			page_data_write(data, stream);
		else if (slice_equals(text, "/* MODULES */"))
			write_import_map(stream, !data);
		else
			fwrite(line, 1, text.size + 1, stream);
	}
}

int html_write(struct store *store, const struct html_options *options, FILE *stream,
	       struct error *err)
{
	AUTO(page_data) struct page_data data = { 0 };
	int rc = page_data_make(&data, store, options, err);

	if (rc == 0)
		write_page(stream, FOLDER "page.html", &data);
	return rc;
}

void html_write_live(FILE *stream)
{
	write_page(stream, LIVE_FOLDER "live.html", NULL);
}
