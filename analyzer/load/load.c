#include "analyzer/load/load.h"

#include "analyzer/load/load_part.h"
#include "analyzer/store/query.h"
#include "analyzer/timeline/chunks.h"

#define PROGRESS_EVENTS 65536

static const struct load_part *const parts[] = {
	&activity_load_part, &allocations_load_part, &calls_load_part,	 &cgroups_load_part,
	&counters_load_part, &late_timers_load_part, &markers_load_part, &recording_load_part,
	&samples_load_part,  &tasks_load_part,	     &thefts_load_part,
};

struct load {
	struct store *store;
	const struct load_options *options;
	int64_t recording_id, utid_base, upid_base, cgroup_base;
	struct chunk_writer *chunks;
	struct model *model;
	struct cgroups cgroups;
	bool is_recording;
	void *states[LENGTH_OF(parts)];
	uint64_t wanted;     /* by any part */
	uint32_t takers[64]; /* by type of event: a bit for each part that takes it */
};

struct store *load_store(const struct load *load)
{
	return load->store;
}

int64_t load_recording_id(const struct load *load)
{
	return load->recording_id;
}

const struct model *load_model(const struct load *load)
{
	return load->model;
}

const char *load_file_name(const struct load *load)
{
	return load->options->name;
}

uint32_t load_stored_utid(const struct load *load, uint32_t utid)
{
	return utid ? utid + load->utid_base : 0;
}

uint32_t load_stored_upid(const struct load *load, uint32_t upid)
{
	return upid ? upid + load->upid_base : 0;
}

uint32_t load_stored_cgroup_id(const struct load *load, uint32_t cgroup)
{
	return cgroup ? cgroup + load->cgroup_base : 0;
}

struct cgroups *load_cgroups(struct load *load)
{
	return &load->cgroups;
}

uint32_t load_process_cgroup_id(const struct load *load, uint32_t upid)
{
	uint32_t utid = load->model->processes.items[upid].main_utid;

	return load->cgroups.parents.count
		       ? load_stored_cgroup_id(
				 load, cgroups_at(&load->cgroups, load->model, utid, INT64_MAX))
		       : 0;
}

uint32_t load_utid(const struct load *load, int32_t tid)
{
	return load_stored_utid(load, model_utid(load->model, tid));
}

bool load_is_recording(const struct load *load)
{
	return load->is_recording;
}

static void load_cleanup(struct load *load)
{
	for (size_t i = 0; i < LENGTH_OF(parts); i++) {
		if (load->states[i] && parts[i]->cleanup)
			parts[i]->cleanup(load->states[i]);
		free(load->states[i]);
	}
	cgroups_cleanup(&load->cgroups);
	model_free(load->model);
	chunk_writer_free(load->chunks);
}

static int begin(struct load *load, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(load->store,
			    "SELECT count(*) + 1, max(utid_limit) - 1, max(upid_limit) - 1, "
			    "(SELECT max(id) FROM _context), (SELECT max(cgroup_id) FROM cgroup) "
			    "FROM _extent",
			    &query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc < 0)
		return rc;
	load->recording_id = query_integer(query, 0);
	load->utid_base = query_integer(query, 1);
	load->upid_base = query_integer(query, 2);
	load->cgroup_base = query_integer(query, 4);
	load->chunks = chunk_writer_new(load->store, load->recording_id);
	load->model = model_new(chunk_writer_sink(load->chunks));
	load->model->contexts.id_base = query_integer(query, 3);
	for (size_t i = 0; i < LENGTH_OF(parts); i++) {
		load->states[i] = mem_new(1, parts[i]->size);
		load->wanted |= parts[i]->events;
		for (unsigned type = 0; type < LENGTH_OF(load->takers); type++)
			load->takers[type] |= (uint32_t)(parts[i]->events >> type & 1) << i;
		if (parts[i]->begin)
			parts[i]->begin(load->states[i], load);
	}
	return 0;
}

static void feed_run(struct load *load, const struct event *events, size_t count)
{
	struct model *model = load->model;

	model_prefetch(model, events, events + count);
	for (const struct event *end = events + count; events < end;) {
		bool was_recording = model->phase == MODEL_RECORDING;

		events = model_feed_some(model, events, end, load->wanted);
		load->is_recording = was_recording || model->phase == MODEL_RECORDING;
		for (uint32_t left = load->takers[events[-1].type]; left; left &= left - 1) {
			int i = __builtin_ctz(left);

			parts[i]->event(load->states[i], load, &events[-1]);
		}
	}
}

static int read_events(struct load *load, struct source *source, struct error *err)
{
	const struct load_options *options = load->options;
	const struct event *events;
	size_t unreported = 0;
	int rc;

	while ((rc = source_next_run(source, &events, err)) > 0) {
		feed_run(load, events, rc);
		unreported += rc;
		if (unreported >= PROGRESS_EVENTS && options->progress) {
			options->progress(options->context, source_progress(source));
			unreported = 0;
		}
	}
	if (options->progress)
		options->progress(options->context, -1);
	return rc;
}

static int finish(struct load *load, struct error *err)
{
	const struct model *model = load->model;

	model_finish(load->model);
	cgroups_finish(&load->cgroups, model);

	AUTO(mem)
	char *extent =
		mem_printf("INSERT INTO _extent VALUES (:recording_id, %lld, %u, %u, %zu)",
			   (long long)load->utid_base, load_stored_utid(load, model->threads.count),
			   load_stored_upid(load, model->processes.count), model->cpus.count);
	int rc = chunk_writer_finish(load->chunks, err);

	if (rc == 0)
		rc = query_run_for(load->store, load->recording_id, extent, err);
	for (size_t i = 0; i < LENGTH_OF(parts) && rc == 0; i++)
		rc = parts[i]->finish(load->states[i], load, err);
	return rc;
}

int load_recording(struct store *store, struct source *source, const struct load_options *options,
		   struct error *err)
{
	AUTO(load) struct load load = { .store = store, .options = options };
	int rc = store_run(store, "BEGIN", err);

	if (rc == 0)
		rc = begin(&load, err);
	if (rc == 0)
		rc = read_events(&load, source, err);
	if (rc == 0)
		rc = finish(&load, err);
	return rc < 0 ? rc : store_run(store, "COMMIT", err);
}
