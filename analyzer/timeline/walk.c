#include "analyzer/timeline/walk.h"

#include "analyzer/timeline/keyframes.h"
#include "analyzer/timeline/step_decoder.h"

struct walk {
	struct chunk_reader reader;
	struct stepper *stepper;
	int64_t next_chunk;
};

void walk_free(struct walk *walk)
{
	if (!walk)
		return;
	chunk_reader_cleanup(&walk->reader);
	stepper_free(walk->stepper);
	free(walk);
}

int walk_open(struct store *store, const struct focus *focus, struct walk **out, struct error *err)
{
	AUTO(walk) struct walk *walk = mem_new(1, sizeof(*walk));
	AUTO(keyframe) struct keyframe keyframe = { 0 };
	int rc = chunk_reader_open(&walk->reader, store, focus, err);

	if (rc == 0)
		rc = keyframe_find(store, focus, &keyframe, err);
	if (rc < 0)
		return rc;
	walk->next_chunk = keyframe.number;
	walk->stepper = stepper_new(focus);
	stepper_skip(walk->stepper, keyframe.live.items, keyframe.live.count);
	*out = MOVE(walk);
	return 0;
}

int walk_next(struct walk *walk, const struct step **steps, struct error *err)
{
	struct chunk_reader *reader = &walk->reader;
	size_t count;

	*steps = walk->stepper->steps;
	while (!(count = stepper_next(walk->stepper)) && !stepper_has_ended(walk->stepper)) {
		int rc = chunk_reader_fetch(reader, walk->next_chunk++, &reader->packed, err);

		if (rc < 0)
			return rc;
		stepper_give(walk->stepper, &reader->packed);
	}
	return walk->stepper->is_damaged ? chunks_damaged(reader->store, err) : (int)count;
}
