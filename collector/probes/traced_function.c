#include "collector/probes/traced_function.h"

#include <fnmatch.h>
#include <sys/utsname.h>

#include "collector/probes/entry_site.h"
#include "collector/probes/return_probe.h"
#include "collector/probes/return_sites.h"
#include "common/base/clock.h"
#include "common/callspec/allocator.h"
#include "common/callspec/where.h"

static void describe(const struct traced_function *function, struct calls_instance *calls,
		     int object, const struct return_sites *sites,
		     const struct probe_request *request, bool has_filter)
{
	const struct uprobe *uprobe = &function->uprobe;
	bool has_sites = sites->list.count;
	const struct probe_note note = {
		.kind = has_sites ? PROBE_NOTE_FUNCTION_WITH_SITES : PROBE_NOTE_FUNCTION,
		.object = object,
		.function = { uprobe->events[UPROBE_ENTRY].id, uprobe->events[UPROBE_RETURN].id,
			      sites->entry, has_sites ? 0 : uprobe_popped_bytes(), function->name,
			      request->signature, has_filter ? request->where : "",
			      request->allocator, request->min_bytes },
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
	where_kernel_filter(where, &filter);
	return filter.size ? uprobe_filter(&function->uprobe, calls->instance->tracefs, filter.data,
					   err)
			   : 0;
}

/* Leaves the list empty if the kernel's return probe will do, or if no return is wanted. */
static void find_sites(const struct function_place *place, struct return_sites_options options,
		       bool wants_return, struct return_sites *sites)
{
	struct utsname system;

	uname(&system);
	if (!wants_return ||
	    (!options.wants_stores &&
	     return_probe_suits(place->binary->elf, system.release, options.has_filter)))
		*sites = (struct return_sites){ .entry = entry_site_find(place->code,
									 place->match->address),
						.has_only_returns = true };
	else
		return_sites_find(place->code, place->match->address, options, sites);
}

static struct uprobe_point point_at(const struct function_place *place, struct return_site site,
				    bool is_go)
{
	struct uprobe_point point = {
		.roles = site.roles, .target = site.target, .is_go = is_go, .store = site.store
	};

	elf_file_offset(place->binary->elf, site.address, &point.offset);
	return point;
}

static int define_probes(struct traced_function *function, const char *instance_name,
			 const struct function_place *place, const struct return_sites *sites,
			 const struct signature *signature, struct error *err)
{
	bool is_go = function->is_go;
	AUTO(mem) char *group = uprobe_group_name(instance_name);
	struct uprobe_function probed = {
		.fd = place->binary->fd,
		.symbol = function->symbol,
		.serial = place->serial,
		.entry = point_at(place, (struct return_site){ .address = sites->entry }, is_go),
	};

	ARRAY_EACH(site, sites->list)
		*ARRAY_PUSH(probed.sites) = point_at(place, *site, is_go);

	int rc = uprobe_define(&function->uprobe, group, &probed, signature, err);

	free(probed.sites.items);
	return rc;
}

static int check_go_signature(const struct signature *signature, struct error *err)
{
	bool has_string = signature->result == VALUE_STR;

	for (size_t i = 0; i < signature->arg_count; i++)
		has_string |= signature->args[i] == VALUE_STR;
	if (!has_string)
		return 0;
	error_describe(err, false, "str reads up to a NUL, which a Go string lacks");
	return error_remedy(err, -ENOTSUP, "write a string as ptr,long in --sig");
}

/*
 * With a filter, a call that is left without a return could take that of a later call. The guard
 * against it costs an event for each call, and C's own allocators that show each exit need none.
 */
static bool may_end_unseen(const struct function_place *place, const struct probe_request *request)
{
	AUTO(return_sites) struct return_sites sites = { 0 };

	if (!request->allocator || strcmp(request->allocator, request->pattern) != 0)
		return true;
	return_sites_find(place->code, place->match->address, (struct return_sites_options){ 0 },
			  &sites);
	return sites.has_unseen_exit;
}

int traced_function_define(struct traced_function *function, struct calls_instance *calls,
			   const struct function_place *place, const struct probe_request *request,
			   struct error *err)
{
	const struct binary_match *match = place->match;
	struct allocator allocator = { 0 };
	int rc = request->allocator ? allocator_parse(request->allocator, &allocator, err) : 0;
	bool only_frees = request->allocator && !allocator.size;
	const struct return_sites_options options = {
		.is_go = elf_function_is_go(place->binary->elf, match->function),
		.has_filter = *request->where && !only_frees && may_end_unseen(place, request),
		.wants_stores = allocator.out != 0,
		.is_allocator = request->allocator != NULL,
		.peers = place->peers,
		.peer_count = place->peer_count,
	};
	AUTO(return_sites) struct return_sites sites = { 0 };
	struct signature signature;

	find_sites(place, options, !only_frees, &sites);
	*function = (struct traced_function){
		.binary = mem_string(request->binary),
		.pattern = mem_string(request->pattern),
		.name = mem_string(match->name),
		.symbol = mem_string(match->function->symbol),
		.address = match->address,
		.has_pairs = only_frees || (sites.has_only_returns && !*request->where),
		.is_go = options.is_go,
		.is_allocator = request->allocator != NULL,
		.only_frees = only_frees,
		.is_unreadable = sites.is_unreadable,
		.has_unseen_exit = sites.has_unseen_exit,
		.guard.sampled_ns = clock_now_ns(),
	};

	if (rc == 0)
		rc = signature_parse(request->signature, &signature, err);
	if (rc == 0 && options.is_go)
		rc = check_go_signature(&signature, err);
	if (rc == 0)
		rc = define_probes(function, calls->main_name, place, &sites, &signature, err);
	if (rc == 0)
		rc = set_filter(function, calls, request->where, err);
	if (rc < 0)
		return error_wrap(err, rc, "cannot trace %s", match->name);
	describe(function, calls, place->object, &sites, request, options.has_filter);
	return 0;
}

void traced_function_cleanup(struct traced_function *function)
{
	free(function->binary);
	free(function->pattern);
	free(function->name);
	free(function->symbol);
	uprobe_cleanup(&function->uprobe);
}

/*
 * The return is enabled first and disabled last, so that no entry is recorded without it. Of the
 * probes on one instruction the kernel runs the newest first, so an entry precedes a site there.
 */
int traced_function_enable(struct traced_function *function, struct calls_instance *calls,
			   struct error *err)
{
	struct tracefs_instance *tracefs = calls->instance->tracefs;
	int rc = uprobe_set_enabled(&function->uprobe, tracefs, UPROBE_RETURN,
				    !function->only_frees, err);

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
	AUTO(mem) char *bare = mem_copy(function->name, strcspn(function->name, "(@"));

	return !function->is_allocator && strcmp(function->binary, request->binary) == 0 &&
	       (strcmp(pattern, function->name) == 0 || strcmp(pattern, function->pattern) == 0 ||
		fnmatch(pattern, bare, 0) == 0 || fnmatch(pattern, function->name, 0) == 0 ||
		fnmatch(pattern, function->symbol, 0) == 0);
}
