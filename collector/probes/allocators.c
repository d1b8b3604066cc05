#include "collector/probes/allocators.h"

#include <fnmatch.h>

#include "collector/probes/binary.h"
#include "common/callspec/allocator.h"

/* Makes the latest request an allocator's. */
static int set_kind(struct probe_settings *settings, const char *kind, struct error *err)
{
	struct probe_request *request = &settings->requests.items[settings->requests.count - 1];
	struct allocator allocator;
	int rc = allocator_parse(kind, &allocator, err);

	if (rc < 0)
		return rc;
	free(request->signature);
	free(request->where);
	request->signature = allocator_signature(&allocator);
	request->where = allocator_condition(&allocator, settings->alloc_min_bytes);
	request->allocator = mem_string(kind);
	request->min_bytes = settings->alloc_min_bytes;
	settings->has_allocators = true;
	return 0;
}

static bool defines(const struct elf_file *elf, const char *symbol)
{
	ARRAY_EACH(function, elf->functions)
		if (strcmp(function->symbol, symbol) == 0)
			return true;
	return false;
}

static int add_standard(struct probe_settings *settings, const char *name, struct error *err)
{
	AUTO(binary) struct binary *binary = NULL;
	size_t before = settings->requests.count;
	int rc = binary_open(name, &binary, err);

	for (size_t i = 0; rc == 0 && allocator_kind(i); i++) {
		if (!defines(binary->elf, allocator_kind(i)))
			continue;
		rc = probe_settings_add(settings, allocator_kind(i), binary->path, err);
		if (rc == 0)
			rc = set_kind(settings, allocator_kind(i), err);
	}
	if (rc < 0 || settings->requests.count > before)
		return rc;
	error_describe(err, false, "%s defines no malloc or free%s", binary->path,
		       binary->elf->is_stripped ? ", or they were stripped from it" : "");
	return error_remedy(
		err, -ENOENT,
		"Give --alloc the library that does (ldd lists them), or a static build "
		"with symbols. Name other functions as BINARY:SYMBOL=malloc,SYMBOL=free.");
}

/* The first of the list names the file for them all. */
static int add_named(struct probe_settings *settings, const char *text, struct error *err)
{
	AUTO(mem) char *list = mem_string(text);
	const char *file = NULL;

	for (char *rest = list; rest;) {
		const char *function = strsep(&rest, "="), *kind = strsep(&rest, ",");

		if (!kind || !*function) {
			error_describe(err, true, "--alloc needs SYMBOL=KIND, not '%s'", function);
			return error_remedy(err, -EINVAL,
					    "For example: --alloc ./app:get=malloc,put=free");
		}

		int rc = probe_settings_add(settings, function, file, err);

		if (rc == 0)
			rc = set_kind(settings, kind, err);
		if (rc < 0)
			return rc;
		file = settings->requests.items[settings->requests.count - 1].binary;
	}
	return 0;
}

int allocators_add(struct probe_settings *settings, const char *text, struct error *err)
{
	if (!*text)
		return error_misuse(err, "--alloc needs the file that holds the allocator");
	return strchr(text, ':') && access(text, F_OK) < 0 ? add_named(settings, text, err)
							   : add_standard(settings, text, err);
}

bool allocators_is_placement(const char *symbol)
{
	/* new(size_t, void *) and delete(void *, void *), with their [] and member forms. */
	static const char *const patterns[] = { "_Zn[wa][mj]Pv", "_Zd[la]PvS_", "_ZN*n[wa]E[mj]Pv",
						"_ZN*d[la]EPvS*_" };

	for (size_t i = 0; i < LENGTH_OF(patterns); i++)
		if (fnmatch(patterns[i], symbol, 0) == 0)
			return true;
	return false;
}

int allocators_check(const struct probe_settings *settings, struct error *err)
{
	bool allocates = false, frees = false;

	ARRAY_EACH(request, settings->requests) {
		struct allocator allocator;

		if (!request->allocator || allocator_parse(request->allocator, &allocator, err) < 0)
			continue;
		allocates |= allocator.size != 0;
		frees |= allocator.freed != 0;
	}
	if (allocates == frees)
		return 0;
	error_describe(err, true, "--alloc has no function that %s", frees ? "allocates" : "frees");
	return error_remedy(err, -EINVAL, "Add one, as --alloc BINARY:SYMBOL=%s",
			    frees ? "malloc" : "free");
}
