#include "collector/probes/traced_function.h"

#include <fnmatch.h>

#include "common/base/clock.h"
#include "common/callspec/where.h"

static void describe(const struct traced_function *function, struct calls_instance *calls,
		     int object, const struct probe_request *request)
{
	const struct uprobe *uprobe = &function->uprobe;
	const struct probe_note note = {
		.kind = PROBE_NOTE_FUNCTION,
		.object = object,
		.function = { uprobe->events[UPROBE_ENTRY].id, uprobe->events[UPROBE_RETURN].id,
			      function->address, uprobe_popped_bytes(), function->name,
			      request->signature, request->where },
	};

	for (size_t side = 0; side < UPROBE_SIDES; side++) {
		AUTO(buffer) struct buffer bytes = { 0 };

		buffer_printf(&bytes, "%s%c%s", uprobe->group, '\0',
			      uprobe->events[side].format.data);
		journal_add(calls->journal,
			    &(struct piece){ .kind = PIECE_FORMAT, .bytes = buffer_slice(&bytes) });
	}
	calls_instance_note(calls, &note);
}

static int set_filter(struct traced_function *function, struct calls_instance *calls,
		      const char *condition, struct error *err)
{
	AUTO(where) struct where *where = NULL;
	AUTO(buffer) struct buffer filter = { 0 };
	int rc = *condition ? where_parse(condition, &where, err) : 0;

	if (!where)
		return rc;
	function->has_filter = true;
	where_kernel_filter(where, &filter);
	return filter.size ? uprobe_filter(&function->uprobe, calls->instance->tracefs, filter.data,
					   err)
			   : 0;
}

int traced_function_define(struct traced_function *function, struct calls_instance *calls,
			   const struct function_site *site, const struct probe_request *request,
			   struct error *err)
{
	const struct binary_match *match = site->match;
	AUTO(mem) char *group = uprobe_group_name(calls->main_name);
	struct uprobe_site place = { site->binary->fd, 0, match->function->symbol, site->serial };
	struct signature signature;

	*function = (struct traced_function){ .binary = mem_string(request->binary),
					      .name = mem_string(match->name),
					      .symbol = mem_string(place.symbol),
					      .address = match->function->address,
					      .guard.sampled_ns = clock_now_ns() };
	elf_file_offset(site->binary->elf, function->address, &place.offset);

	int rc = signature_parse(request->signature, &signature, err);

	if (rc == 0)
		rc = uprobe_define(&function->uprobe, group, &place, &signature, err);
	if (rc == 0)
		rc = set_filter(function, calls, request->where, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot trace %s", match->name);
	describe(function, calls, site->object, request);
	return 0;
}

void traced_function_cleanup(struct traced_function *function)
{
	free(function->binary);
	free(function->name);
	free(function->symbol);
	uprobe_cleanup(&function->uprobe);
}

/* The return is enabled first and disabled last, so that no entry is recorded without it. */
int traced_function_enable(struct traced_function *function, struct calls_instance *calls,
			   struct error *err)
{
	struct tracefs_instance *tracefs = calls->instance->tracefs;
	int rc = uprobe_set_enabled(&function->uprobe, tracefs, UPROBE_RETURN, true, err);

	return rc < 0 ? rc
		      : uprobe_set_enabled(&function->uprobe, tracefs, UPROBE_ENTRY, true, err);
}

void traced_function_disable(struct traced_function *function, struct calls_instance *calls)
{
	struct tracefs_instance *tracefs = calls->instance->tracefs;
	struct error ignored;

	uprobe_set_enabled(&function->uprobe, tracefs, UPROBE_ENTRY, false, &ignored);
	uprobe_set_enabled(&function->uprobe, tracefs, UPROBE_RETURN, false, &ignored);
}

bool traced_function_matches(const struct traced_function *function,
			     const struct probe_request *request)
{
	const char *pattern = request->pattern;
	AUTO(mem) char *bare = mem_copy(function->name, strcspn(function->name, "("));

	return strcmp(function->binary, request->binary) == 0 &&
	       (strcmp(pattern, function->name) == 0 || fnmatch(pattern, bare, 0) == 0 ||
		fnmatch(pattern, function->name, 0) == 0 ||
		fnmatch(pattern, function->symbol, 0) == 0);
}
