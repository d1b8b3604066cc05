#include "collector/probes/probes.h"
#include "collector/probes/allocators.h"

#include "collector/probes/caveats.h"
#include "collector/probes/entry_site.h"
#include "collector/probes/ifunc.h"
#include "collector/probes/traced_function.h"
#include "common/base/clock.h"
#include "common/symbols/machine_code.h"
#include "common/tracefile/facts.h"

struct probes {
	const struct probe_settings *settings;
	struct note_buffer *notes;
	struct calls_instance calls;
	ARRAY(struct traced_function) functions;
	unsigned serial;     /* for the next function */
	bool has_odd_events; /* so that the count of events does not give the count of calls */
};

struct probes *probes_new(const char *instance_name, int64_t buffer_bytes,
			  const struct probe_settings *settings, struct scope *scope,
			  struct journal *journal, int wakeup_fd)
{
	struct probes *probes = mem_new(1, sizeof(*probes));

	probes->settings = settings;
	probes->notes = scope->notes;
	probes->calls = (struct calls_instance){ .main_name = instance_name,
						 .buffer_bytes = buffer_bytes,
						 .scope = scope,
						 .journal = journal,
						 .wakeup_fd = wakeup_fd };
	return probes;
}

void probes_free(struct probes *probes)
{
	if (!probes)
		return;
	calls_instance_cleanup(&probes->calls);
	ARRAY_EACH(function, probes->functions)
		traced_function_cleanup(function);
	free(probes->functions.items);
	free(probes);
}

static void drop_function(struct probes *probes, size_t index)
{
	struct traced_function *function = &probes->functions.items[index];

	traced_function_disable(function, &probes->calls);
	traced_function_cleanup(function);
	*function = probes->functions.items[--probes->functions.count];
}

/* An allocator's functions stop together: with some of them, every block would seem to leak. */
static void drop_allocators(struct probes *probes)
{
	const struct note stop = { .kind = NOTE_ALLOC_STOP, .ts = clock_now_ns() };
	size_t before = probes->functions.count;

	for (size_t i = before; i-- > 0;)
		if (probes->functions.items[i].is_allocator)
			drop_function(probes, i);
	if (probes->functions.count < before)
		note_buffer_add(probes->notes, &stop);
}

static bool is_traced(const struct probes *probes, const struct probe_request *request,
		      uint64_t address)
{
	ARRAY_EACH(function, probes->functions)
		if (function->address == address &&
		    strcmp(function->binary, request->binary) == 0 &&
		    function->is_allocator == (request->allocator != NULL))
			return true;
	return false;
}

typedef ARRAY(uint64_t) address_list;

static void list_peers(const struct probes *probes, const struct probe_request *request,
		       address_list *out)
{
	ARRAY_EACH(function, probes->functions)
		if (request->allocator && function->is_allocator && !function->only_frees &&
		    strcmp(function->binary, request->binary) == 0)
			*ARRAY_PUSH(*out) = function->address;
}

static int start_instance(struct probes *probes, struct error *err)
{
	int64_t max_calls = probes->settings->max_calls;
	int rc = calls_instance_start(&probes->calls, err);

	if (rc == 0 && max_calls)
		calls_instance_note(&probes->calls, &(struct probe_note){ .kind = PROBE_NOTE_LIMIT,
									  .max_calls = max_calls });
	return rc;
}

static bool is_placement(const struct probe_request *request, const struct binary_match *match)
{
	return request->allocator && allocators_is_placement(match->function->symbol);
}

static int refuse_placement_alone(const struct probe_request *request,
				  const struct binary_matches *matches, struct error *err)
{
	ARRAY_EACH(match, matches->list)
		if (!is_placement(request, match))
			return 0;
	error_describe(err, false, "%s has only the placement form of %s", request->binary,
		       request->pattern);
	return error_remedy(err, -ENOENT, "Name the library that has the others (ldd lists them).");
}

static int define_all(struct probes *probes, const struct probe_request *request, struct error *err)
{
	AUTO(binary) struct binary *binary = NULL;
	AUTO(elf_code) struct elf_code *code = NULL;
	AUTO(binary_matches) struct binary_matches matches = { 0 };
	AUTO(array) address_list peers = { 0 };
	int rc = probe_request_check(request, err);

	if (rc == 0)
		rc = binary_open(request->binary, &binary, err);
	if (rc == 0)
		rc = binary_check(binary, err);
	if (rc == 0)
		rc = binary_match(binary, request->pattern, &matches, err);
	if (rc == 0 && request->allocator)
		rc = refuse_placement_alone(request, &matches, err);
	if (rc == 0) {
		code = elf_code_new(binary->fd, binary->elf);
		rc = ifunc_expand(code, &matches, probes->notes, err);
	}
	if (rc == 0)
		rc = entry_site_require(code, &matches, probes->notes, err);
	if (rc == 0 && probes->functions.count + matches.list.count > PROBES_MAX_FUNCTIONS) {
		error_describe(err, false,
			       "%s matches %zu functions, and at most %d can be traced at once",
			       request->pattern, matches.list.count, PROBES_MAX_FUNCTIONS);
		return error_remedy(err, -E2BIG,
				    "Narrow it; \"percept calls --list %s\" shows them.",
				    request->binary);
	}
	if (rc == 0 && !probes->calls.drain)
		rc = start_instance(probes, err);
	if (rc < 0)
		return rc;

	int object = objects_add_probed(probes->calls.objects, binary);

	if (object == NO_OBJECT)
		return error_set(err, -E2BIG, "a recording can trace at most %d files",
				 PROBE_MAX_OBJECTS);
	if (matches.are_clones && *request->signature)
		note_buffer_warn(
			probes->notes,
			"The compiler left only specialised copies of %s, whose arguments may "
			"differ from its signature.",
			request->pattern);
	list_peers(probes, request, &peers);
	ARRAY_EACH(match, matches.list) {
		const struct function_place place = { binary,	  code,		  object,
						      match,	  probes->serial, peers.items,
						      peers.count };

		if (rc < 0 || is_placement(request, match) ||
		    is_traced(probes, request, match->address))
			continue;
		probes->serial++;

		struct traced_function *function = ARRAY_PUSH(probes->functions);

		rc = traced_function_define(function, &probes->calls, &place, request, err);
		probes->has_odd_events |= !function->has_pairs;
	}
	return rc;
}

void probes_admit_members(struct probes *probes)
{
	calls_instance_admit_members(&probes->calls);
}

int probes_add(struct probes *probes, const struct probe_settings *wanted, struct error *err)
{
	size_t before = probes->functions.count;
	int rc = wanted->requests.count ? machine_code_load_decoder(err) : 0;

	for (size_t i = 0; i < wanted->requests.count && rc == 0; i++)
		rc = define_all(probes, &wanted->requests.items[i], err);
	if (rc == 0 && probes->calls.spaces)
		calls_instance_scan_maps(&probes->calls);
	if (rc == 0 && probes->functions.count > before)
		caveats_warn(probes->functions.items + before, probes->functions.count - before,
			     probes->notes);
	if (wanted->has_allocators)
		note_buffer_fact(probes->notes, FACT_ALLOC_MIN, "%lld",
				 (long long)wanted->alloc_min_bytes);
	/* A reader must know of a function before it meets a call. */
	journal_add_notes(probes->calls.journal, probes->notes);
	for (size_t i = before; i < probes->functions.count && rc == 0; i++)
		rc = traced_function_enable(&probes->functions.items[i], &probes->calls, err);
	while (rc < 0 && probes->functions.count > before)
		drop_function(probes, probes->functions.count - 1);
	return rc;
}

int probes_remove(struct probes *probes, const struct probe_settings *unwanted, struct error *err)
{
	ARRAY_EACH(request, unwanted->requests) {
		size_t before = probes->functions.count;

		for (size_t i = before; i-- > 0;)
			if (traced_function_matches(&probes->functions.items[i], request))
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
	bool is_allocator_hot = false;

	for (size_t i = probes->functions.count; profile && i-- > 0;) {
		struct traced_function *function = &probes->functions.items[i];
		int64_t rate = rate_guard_sample(&function->guard, now_ns,
						 uprobe_hits(&function->uprobe, profile), max_rate);

		if (!rate || (function->is_allocator && is_allocator_hot))
			continue;
		note_buffer_warn(
			probes->notes,
			"The probe on %s was too hot (%s calls a second) and was turned off, so "
			"%s are missing. Raise --max-rate to keep it.",
			function->name, units_count(rate).text,
			function->is_allocator ? "all later allocations and frees"
					       : "its later calls");
		if (function->is_allocator)
			is_allocator_hot = true;
		else
			drop_function(probes, i);
	}
	if (is_allocator_hot)
		drop_allocators(probes);
}

void probes_tick(struct probes *probes)
{
	const struct probe_settings *settings = probes->settings;

	if (!probes->functions.count)
		return;
	address_spaces_poll(probes->calls.spaces);
	if (settings->max_rate)
		guard_rates(probes, settings->max_rate);
	if (!settings->max_calls || probes->has_odd_events ||
	    instance_count(probes->calls.instance).events / 2 <= settings->max_calls)
		return;
	note_buffer_warn(probes->notes,
			 "Tracing of calls stopped after %s, the limit set by --max-calls.",
			 units_count(settings->max_calls).text);
	drop_allocators(probes);
	while (probes->functions.count)
		drop_function(probes, 0);
}

void probes_wake_drain(struct probes *probes, const struct cpulist *online)
{
	if (probes->calls.drain)
		drain_wake(probes->calls.drain, online);
}

void probes_rescue_threads(struct probes *probes)
{
	if (probes->calls.drain)
		drain_rescue_threads(probes->calls.drain);
}

int64_t probes_reached_ts(const struct probes *probes)
{
	return probes->calls.drain ? drain_reached_ts(probes->calls.drain) : INT64_MAX;
}

int64_t probes_lost(const struct probes *probes)
{
	return probes->calls.instance ? instance_count(probes->calls.instance).lost : 0;
}
