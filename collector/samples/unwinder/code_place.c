#include "collector/samples/unwinder/code_place.h"

struct code_place code_place_in(struct modules *modules, const struct code_mapping *mapping,
				uint64_t pc)
{
	struct code_place place = { .mapping = mapping,
				    .offset = pc - mapping->start + mapping->offset };

	if (mapping->file)
		place.code = modules_code_of(modules, mapping->file);
	if (place.code && !code_module_address(place.code, place.offset, &place.address))
		place.code = NULL;
	return place;
}

struct machine_code code_place_read(const struct code_place *place, uint64_t before, char *room,
				    size_t size)
{
	before = MIN(before, place->offset);

	ssize_t got = pread(place->mapping->file->fd, room, size, (off_t)(place->offset - before));

	return (struct machine_code){ .machine = MACHINE_NATIVE,
				      .bytes = { room, MAX(got, 0) },
				      .address = place->address - before };
}
