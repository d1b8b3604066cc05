#include "collector/probes/request.h"

#include "collector/probes/binary.h"
#include "common/base/cursor.h"
#include "common/callspec/where.h"

void probe_settings_cleanup(struct probe_settings *settings)
{
	ARRAY_EACH(request, settings->requests) {
		free(request->binary);
		free(request->pattern);
		free(request->signature);
		free(request->where);
		free(request->allocator);
	}
	free(settings->requests.items);
}

static void add_request(struct probe_settings *settings, const char *binary, const char *pattern,
			const char *signature, const char *where)
{
	*ARRAY_PUSH(settings->requests) =
		(struct probe_request){ .binary = mem_string(binary),
					.pattern = mem_string(pattern),
					.signature = mem_string(signature),
					.where = mem_string(where) };
}

/* The next colon that is not part of a "::". */
static const char *find_separator(const char *text)
{
	for (const char *at = text; (at = strchr(at, ':')); at += strspn(at, ":"))
		if (at[1] != ':')
			return at;
	return NULL;
}

/* A path may contain colons too, so each colon is tried. Only the first error is reported. */
static int split(const char *text, char **path, const char **pattern, struct error *err)
{
	struct error later;
	int rc = -ENOENT;

	for (const char *colon = find_separator(text); colon && rc < 0;
	     colon = find_separator(colon + 1), err = &later) {
		AUTO(mem) char *name = mem_copy(text, colon - text);

		*pattern = colon + 1;
		rc = binary_locate(name, path, err);
	}
	return rc;
}

int probe_settings_add(struct probe_settings *settings, const char *text, const char *program,
		       struct error *err)
{
	const char *colon = find_separator(text), *pattern = text;
	AUTO(mem) char *path = NULL;

	if (colon ? colon == text || !colon[1] : !program || !*text) {
		error_describe(err, true, "a function is named as BINARY:SYMBOL, not '%s'", text);
		return error_remedy(err, -EINVAL, "percept calls --list BINARY shows the symbols");
	}
	int rc = colon ? split(text, &path, &pattern, err) : binary_locate(program, &path, err);

	if (rc == 0)
		add_request(settings, path, pattern, "", "");
	return rc;
}

int probe_request_check(const struct probe_request *request, struct error *err)
{
	AUTO(where) struct where *where = NULL;
	struct signature signature;
	int rc = signature_parse(request->signature, &signature, err);

	if (rc < 0 || !*request->where)
		return rc;
	rc = where_parse(request->where, &where, err);
	return rc < 0 ? rc : where_check(where, &signature, err);
}

void probe_settings_pack(const struct probe_settings *settings, struct buffer *out)
{
	ARRAY_EACH(request, settings->requests)
		buffer_printf(out, "%s%c%s%c%s%c%s%c", request->binary, '\0', request->pattern,
			      '\0', request->signature, '\0', request->where, '\0');
}

int probe_settings_unpack(struct probe_settings *settings, struct slice bytes, struct error *err)
{
	for (struct cursor in = cursor_of(bytes, false); in.left;) {
		const char *binary = cursor_string(&in);
		const char *pattern = cursor_string(&in);
		const char *signature = cursor_string(&in);
		const char *where = cursor_string(&in);

		if (in.overrun)
			return error_set(err, -EBADMSG, "the request for probes is cut short");
		add_request(settings, binary, pattern, signature, where);
	}
	return 0;
}
