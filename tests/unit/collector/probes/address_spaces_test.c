#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>

#include "collector/probes/address_spaces.h"
#include "tests/unit/suite.h"

struct mappings {
	uint64_t probed_bias, library_bias; /* as the dynamic loader has them */
	int count, library_count;
};

static void count_mapping(void *context, const struct probe_note *note)
{
	struct mappings *mappings = context;

	if (note->kind != PROBE_NOTE_MAPPING)
		return;
	ASSERT_INT(note->mapping.probed_bias, mappings->probed_bias);
	mappings->count++;
	mappings->library_count += note->mapping.bias == mappings->library_bias;
}

static uint64_t bias_of(const char *file)
{
	void *handle = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
	struct link_map *map = NULL;

	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0)
		abort();
	dlclose(handle);
	return map->l_addr;
}

/* This program stands for the probed file. No probe is put on it. */
static void each_other_file_is_noted_once_beside_a_probed_one(void)
{
	struct mappings mappings = { bias_of(NULL), bias_of(LIBC_SO), 0, 0 };
	const struct probe_note_sink sink = { count_mapping, &mappings };
	AUTO(objects) struct objects *objects = objects_new(sink);
	AUTO(address_spaces)
	struct address_spaces *spaces = address_spaces_new(objects, sink, false);
	AUTO(binary) struct binary *self = NULL;

	address_spaces_scan(spaces, getpid());
	ASSERT_INT(mappings.count, 0);
	if (binary_open("/proc/self/exe", &self, &(struct error){ 0 }) < 0)
		abort();
	objects_add_probed(objects, self);
	address_spaces_scan(spaces, getpid());
	address_spaces_scan(spaces, getpid());
	ASSERT_INT(mappings.library_count, 1);
}

SUITE("address_spaces", TEST(each_other_file_is_noted_once_beside_a_probed_one));
