/* Stages joined by bounded queues. A stage's period is its work on an item over its threads. */
#include <sys/param.h>

#include "common/base/cleanup.h"
#include "tests/score/phases.h"

struct stage {
	int role, threads;
	int64_t item_ns;
};

/* Enough threads to keep up with the next slowest stage, or with the CPUs, and one to spare. */
static int usable_threads(const struct program *program, const struct stage *stages, int count,
			  int index)
{
	int64_t period_ns = 1, total_ns = 0;

	for (int i = 0; i < count; i++) {
		total_ns += stages[i].item_ns;
		if (i != index)
			period_ns = MAX(period_ns, stages[i].item_ns / stages[i].threads);
	}
	period_ns = MAX(period_ns, total_ns / program->width);
	return MAX(stages[index].threads, (int)howmany(stages[index].item_ns, period_ns)) + 1;
}

/* With no bottleneck, a pool as wide as the machine does nearly all the work. */
static int64_t draw_period(struct program *program, const struct pipeline *pipeline, int index,
			   int64_t longest_ns)
{
	bool is_longest =
		pipeline->slowest < 0 ? pipeline->threads[index] > 1 : index == pipeline->slowest;
	int percent = pipeline->slowest < 0 ? program_draw(program, 2, 10)
					    : program_draw(program, 15, 60);

	return is_longest ? longest_ns : longest_ns * percent / 100;
}

static void add_stage(struct program *program, const struct pipeline *pipeline,
		      const struct stage *stages, int index, int items)
{
	const struct stage *stage = &stages[index];
	struct name name = program_name(program, "read parse filter encode zstd sort write");
	int jitter = program_draw(program, 5, 30), threads = stage->threads;
	bool is_numbered = threads > 1 && !pipeline->has_processes && !pipeline->is_unnamed;
	AUTO(buffer) struct buffer steps = { 0 };

	if (CURED(program, "pipeline_bottleneck", ROLE(stage->role), index == pipeline->slowest))
		threads = usable_threads(program, stages, pipeline->stages, index);
	if (index)
		buffer_printf(&steps, "receive r%d; ", stages[index - 1].role);
	buffer_printf(&steps, "work %lldns~%d%%", (long long)stage->item_ns, jitter);
	if (index + 1 < pipeline->stages)
		buffer_printf(&steps, "; send r%d", stage->role);
	program_role(program, stage->role, "%s%s: share r%d %d; %s; end",
		     pipeline->is_unnamed ? program->name.text : name.text,
		     is_numbered ? "-{}" : "", stage->role, items, steps.data);
	program_start(program, pipeline->has_processes ? "spawn" : "thread", stage->role, threads);
}

void phase_pipeline(struct program *program, int us, struct pipeline pipeline)
{
	struct stage stages[MAX_STAGES] = { 0 };
	int widest = 1;

	for (int i = 0; i < pipeline.stages; i++)
		widest = MAX(widest, pipeline.threads[i]);

	/* Filling and draining take as long as one item in the widest stage. */
	int items = program_draw(program, 400, 1000) + 40 * widest;
	int capacity = pipeline.slowest < 0 ? program_draw(program, 2, 4) * widest
					    : program_draw(program, 2, 32);

	for (int i = 0; i < pipeline.stages; i++) {
		stages[i].role = program_new_role(program);
		stages[i].threads = MAX(pipeline.threads[i], 1);
		stages[i].item_ns =
			draw_period(program, &pipeline, i, us * 1000LL / items) * stages[i].threads;
		if (i)
			program_set(program, "queue r%d %d", stages[i - 1].role, capacity);
	}
	for (int i = 0; i < pipeline.stages; i++)
		add_stage(program, &pipeline, stages, i, items);
	program_join(program);
}
