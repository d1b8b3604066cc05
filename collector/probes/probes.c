#include "collector/probes/probes.h"

#include <fnmatch.h>
#include <sys/param.h>

#include "collector/probes/address_spaces.h"
#include "collector/probes/rate_guard.h"
#include "collector/tracefs/drain.h"
#include "collector/tracefs/tracing.h"
#include "collector/tracefs/uprobe.h"
#include "common/base/clock.h"
#include "common/callspec/where.h"

struct function {
	char *binary, *name, *symbol;
	uint64_t address;
	struct uprobe uprobe;
	struct rate_guard guard;
};

struct probes {
	const char *instance_name;
	int64_t buffer_bytes;
	const struct probe_settings *settings;
	struct scope *scope;
	struct journal *journal;
	int wakeup_fd;
	struct instance *instance;
	struct drain *drain;
	struct objects *objects;
	struct address_spaces *spaces;
	ARRAY(struct function) functions; /* those that are on */
	unsigned serial;
	bool has_filter; /* so that the instance's events are not two for each call */
};

struct probes *probes_new(const char *instance_name, int64_t buffer_bytes,
			  const struct probe_settings *settings, struct scope *scope,
			  struct journal *journal, int wakeup_fd)
{
	struct probes *probes = mem_new(1, sizeof(*probes));

	*probes = (struct probes){ .instance_name = instance_name,
				   .buffer_bytes = buffer_bytes,
				   .settings = settings,
				   .scope = scope,
				   .journal = journal,
				   .wakeup_fd = wakeup_fd };
	return probes;
}

static void function_cleanup(struct function *function)
{
	free(function->binary);
	free(function->name);
	free(function->symbol);
	uprobe_cleanup(&function->uprobe);
}

static void drop_function(struct probes *probes, size_t index)
{
	struct function *function = &probes->functions.items[index];
	struct error ignored;

	uprobe_set_enabled(&function->uprobe, probes->instance->tracefs, UPROBE_ENTRY, false,
			   &ignored);
	uprobe_set_enabled(&function->uprobe, probes->instance->tracefs, UPROBE_RETURN, false,
			   &ignored);
	function_cleanup(function);
	*function = probes->functions.items[--probes->functions.count];
}

void probes_free(struct probes *probes)
{
	if (!probes)
		return;
	if (probes->instance)
		instance_set_tracing(probes->instance, false);
	if (probes->spaces)
		address_spaces_poll(probes->spaces);
	drain_free(probes->drain);
	ARRAY_EACH(function, probes->functions)
		function_cleanup(function);
	free(probes->functions.items);
	address_spaces_free(probes->spaces);
	objects_free(probes->objects);
	instance_free(probes->instance);
	free(probes);
}

static void add_note(void *context, const struct probe_note *probe)
{
	const struct probes *probes = context;
	AUTO(buffer) struct buffer bytes = { 0 };
	const struct note note = probe_note_pack(probe, &bytes);

	note_buffer_add(probes->scope->notes, &note);
}

/* The command is not born yet. It will be this process's child, and so come into the filter. */
static void list_scope(const struct probes *probes, pid_list *pids)
{
	if (scope_is_whole_machine(probes->scope->settings)) {
		sysfile_list_ids(pids, "/proc");
		return;
	}
	scope_list_members(probes->scope, pids);
	*ARRAY_PUSH(*pids) = getpid();
}

static int filter_by_scope(struct probes *probes, struct error *err)
{
	AUTO(array) pid_list pids = { 0 }, tids = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	list_scope(probes, &pids);
	ARRAY_EACH(pid, pids)
		if (*pid != getpid())
			sysfile_list_ids(&tids, "/proc/%d/task", *pid);
	*ARRAY_PUSH(tids) = getpid();
	ARRAY_EACH(tid, tids)
		buffer_printf(&text, "%d ", *tid);

	int rc = instance_set(probes->instance, "options/event-fork", "1", err);

	return rc < 0 ? rc : instance_append(probes->instance, "set_event_pid", text.data, err);
}

static int begin(struct probes *probes, struct error *err)
{
	const struct scope_settings *settings = probes->scope->settings;
	const struct probe_note_sink sink = { add_note, probes };
	AUTO(mem) char *name = mem_printf("%s" CALLS_INSTANCE_SUFFIX, probes->instance_name);
	int64_t bytes =
		probes->buffer_bytes ? probes->buffer_bytes : instance_default_buffer_bytes() / 2;

	if (!probes->scope->has_global_pids) {
		error_describe(err, false,
			       "functions cannot be traced from inside a pid namespace");
		return error_remedy(err, -ENOTSUP, "Record from the host (docker run --pid=host).");
	}

	int rc = probes->instance ? 0 : instance_new(name, bytes, bytes, &probes->instance, err);

	if (rc == 0 && !scope_is_whole_machine(settings))
		rc = filter_by_scope(probes, err);
	if (rc == 0)
		rc = drain_start(probes->instance, TRACEFILE_CALLS, probes->journal,
				 probes->wakeup_fd, &probes->drain, err);
	if (rc < 0)
		return rc;
	probes->objects = objects_new(sink);
	probes->spaces =
		address_spaces_new(probes->objects, sink, scope_is_whole_machine(settings));
	if (probes->settings->max_calls)
		add_note(probes, &(struct probe_note){ .kind = PROBE_NOTE_LIMIT,
						       .max_calls = probes->settings->max_calls });
	instance_set_tracing(probes->instance, true);
	return 0;
}

static bool is_traced(const struct probes *probes, const char *binary, uint64_t address)
{
	ARRAY_EACH(function, probes->functions)
		if (function->address == address && strcmp(function->binary, binary) == 0)
			return true;
	return false;
}

static void describe(struct probes *probes, const struct function *function, int object,
		     const struct probe_request *request)
{
	const struct uprobe *uprobe = &function->uprobe;

	for (size_t side = 0; side < UPROBE_SIDES; side++) {
		AUTO(buffer) struct buffer bytes = { 0 };

		buffer_printf(&bytes, "%s%c%s", uprobe->group, '\0',
			      uprobe->events[side].format.data);
		journal_add(probes->journal,
			    &(struct piece){ .kind = PIECE_FORMAT, .bytes = buffer_slice(&bytes) });
	}
	add_note(probes, &(struct probe_note){
				 .kind = PROBE_NOTE_FUNCTION,
				 .object = object,
				 .function = { uprobe->events[UPROBE_ENTRY].id,
					       uprobe->events[UPROBE_RETURN].id, function->address,
					       uprobe_popped_bytes(), function->name,
					       request->signature, request->where } });
}

static int set_filter(struct probes *probes, const struct uprobe *uprobe, const char *condition,
		      struct error *err)
{
	AUTO(where) struct where *where = NULL;
	AUTO(buffer) struct buffer filter = { 0 };
	int rc = *condition ? where_parse(condition, &where, err) : 0;

	if (!where)
		return rc;
	probes->has_filter = true;
	where_kernel_filter(where, &filter);
	return filter.size ? uprobe_filter(uprobe, probes->instance->tracefs, filter.data, err) : 0;
}

static int define(struct probes *probes, const struct binary *binary, int object,
		  const struct binary_match *match, const struct probe_request *request,
		  struct error *err)
{
	AUTO(mem) char *group = uprobe_group_name(probes->instance_name);
	struct uprobe_site site = { binary->fd, 0, match->function->symbol, probes->serial++ };
	struct function *function = ARRAY_PUSH(probes->functions);
	struct signature signature;

	*function = (struct function){ .binary = mem_string(request->binary),
				       .name = mem_string(match->name),
				       .symbol = mem_string(site.symbol),
				       .address = match->function->address,
				       .guard.sampled_ns = clock_now_ns() };
	elf_file_offset(binary->elf, function->address, &site.offset);

	int rc = signature_parse(request->signature, &signature, err);

	if (rc == 0)
		rc = uprobe_define(&function->uprobe, group, &site, &signature, err);
	if (rc == 0)
		rc = set_filter(probes, &function->uprobe, request->where, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot trace %s", match->name);
	describe(probes, function, object, request);
	return 0;
}

static int define_all(struct probes *probes, const struct probe_request *request, struct error *err)
{
	AUTO(binary) struct binary *binary = NULL;
	AUTO(binary_matches) struct binary_matches matches = { 0 };
	int rc = probe_request_check(request, err);

	if (rc == 0)
		rc = binary_open(request->binary, &binary, err);
	if (rc == 0)
		rc = binary_check(binary, err);
	if (rc == 0)
		rc = binary_match(binary, request->pattern, &matches, err);
	if (rc == 0 && probes->functions.count + matches.list.count > PROBES_MAX_FUNCTIONS) {
		error_describe(err, false,
			       "%s matches %zu functions, and at most %d can be traced at once",
			       request->pattern, matches.list.count, PROBES_MAX_FUNCTIONS);
		return error_remedy(err, -E2BIG,
				    "Narrow it; \"percept calls --list %s\" shows them.",
				    request->binary);
	}
	if (rc == 0 && !probes->drain)
		rc = begin(probes, err);
	if (rc < 0)
		return rc;

	int object = objects_add_probed(probes->objects, binary);

	if (object == NO_OBJECT)
		return error_set(err, -E2BIG, "a recording can trace at most %d files",
				 PROBE_MAX_OBJECTS);
	if (matches.are_clones && *request->signature)
		note_buffer_warn(
			probes->scope->notes,
			"The compiler left only specialised copies of %s, whose arguments may "
			"differ from its signature.",
			request->pattern);
	ARRAY_EACH(match, matches.list)
		if (rc == 0 && !is_traced(probes, request->binary, match->function->address))
			rc = define(probes, binary, object, match, request, err);
	return rc;
}

static void scan_scope(struct probes *probes)
{
	AUTO(array) pid_list pids = { 0 };

	list_scope(probes, &pids);
	ARRAY_EACH(pid, pids)
		address_spaces_scan(probes->spaces, *pid);
}

void probes_admit_members(struct probes *probes)
{
	const struct scope_settings *settings = probes->scope->settings;
	struct error err;

	if (!probes->spaces || (!settings->pids.count && !settings->cgroup))
		return;
	if (filter_by_scope(probes, &err) < 0)
		note_buffer_warn(
			probes->scope->notes,
			"The calls of some processes of the scope are missing: the kernel did not "
			"take their pids.");
	scan_scope(probes);
}

int probes_add(struct probes *probes, const struct probe_settings *wanted, struct error *err)
{
	size_t before = probes->functions.count;
	int rc = 0;

	for (size_t i = 0; i < wanted->requests.count && rc == 0; i++)
		rc = define_all(probes, &wanted->requests.items[i], err);
	if (rc == 0 && probes->spaces)
		scan_scope(probes);
	/* A reader must know of a function before it meets a call. */
	journal_add_notes(probes->journal, probes->scope->notes);
	for (size_t i = before; i < probes->functions.count && rc == 0; i++) {
		struct uprobe *uprobe = &probes->functions.items[i].uprobe;

		rc = uprobe_set_enabled(uprobe, probes->instance->tracefs, UPROBE_RETURN, true,
					err);
		if (rc == 0)
			rc = uprobe_set_enabled(uprobe, probes->instance->tracefs, UPROBE_ENTRY,
						true, err);
	}
	while (rc < 0 && probes->functions.count > before)
		drop_function(probes, probes->functions.count - 1);
	return rc;
}

static bool is_named(const struct function *function, const struct probe_request *request)
{
	const char *pattern = request->pattern;
	AUTO(mem) char *bare = mem_copy(function->name, strcspn(function->name, "("));

	return strcmp(function->binary, request->binary) == 0 &&
	       (strcmp(pattern, function->name) == 0 || fnmatch(pattern, bare, 0) == 0 ||
		fnmatch(pattern, function->name, 0) == 0 ||
		fnmatch(pattern, function->symbol, 0) == 0);
}

int probes_remove(struct probes *probes, const struct probe_settings *unwanted, struct error *err)
{
	ARRAY_EACH(request, unwanted->requests) {
		size_t before = probes->functions.count;

		for (size_t i = before; i-- > 0;)
			if (is_named(&probes->functions.items[i], request))
				drop_function(probes, i);
		if (probes->functions.count == before)
			return error_set(err, -ESRCH, "%s:%s is not being traced", request->binary,
					 request->pattern);
	}
	return 0;
}

size_t probes_count(const struct probes *probes)
{
	return probes->functions.count;
}

static void guard_rates(struct probes *probes, int64_t max_rate)
{
	AUTO(mem) char *profile = uprobe_read_profile();
	int64_t now_ns = clock_now_ns();

	for (size_t i = probes->functions.count; profile && i-- > 0;) {
		struct function *function = &probes->functions.items[i];
		int64_t rate = rate_guard_sample(&function->guard, now_ns,
						 uprobe_hits(&function->uprobe, profile), max_rate);

		if (!rate)
			continue;
		note_buffer_warn(
			probes->scope->notes,
			"The probe on %s was too hot (%s calls a second) and was turned off, so "
			"its later calls are missing. Raise --max-rate to keep it.",
			function->name, units_count(rate).text);
		drop_function(probes, i);
	}
}

void probes_tick(struct probes *probes)
{
	const struct probe_settings *settings = probes->settings;

	if (!probes->functions.count)
		return;
	address_spaces_poll(probes->spaces);
	if (settings->max_rate)
		guard_rates(probes, settings->max_rate);
	if (!settings->max_calls || probes->has_filter ||
	    instance_count(probes->instance).events / 2 <= settings->max_calls)
		return;
	note_buffer_warn(probes->scope->notes,
			 "Tracing of calls stopped after %s, the limit set by --max-calls.",
			 units_count(settings->max_calls).text);
	while (probes->functions.count)
		drop_function(probes, 0);
}

void probes_wake_drain(struct probes *probes, const struct cpulist *online)
{
	if (probes->drain)
		drain_wake(probes->drain, online);
}

void probes_rescue_threads(struct probes *probes)
{
	if (probes->drain)
		drain_rescue_threads(probes->drain);
}

int64_t probes_reached_ts(const struct probes *probes)
{
	return probes->drain ? drain_reached_ts(probes->drain) : INT64_MAX;
}

int64_t probes_lost(const struct probes *probes)
{
	return probes->instance ? instance_count(probes->instance).lost : 0;
}
