#include "analyzer/analysis/findings/advice.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"
#include "tests/unit/analyzer/capture.h"
#include "tests/unit/analyzer/store/scratch.h"

/* `part` is the fact that the advice has to have, or NULL if the general advice should stand. */
static void expect_advice(const struct diagnosed *run, enum kind kind, const char *part)
{
	AUTO(mem) char *advice = NULL;
	struct error err;

	ASSERT_INT(advice_find(&run->diagnosis, finding_of(run, kind), run->store, &advice, &err),
		   0);
	if (part)
		ASSERT_CONTAINS(advice ? advice : "", part);
	else
		CU_ASSERT_PTR_NULL(advice);
}

#define TWO_AT_ONCE "repeat 16; slots 2; spawn cc; end; join\ncc: work 50ms~10%\n"
#define ONE_AT_ONCE "repeat 16; spawn cc; join; end\ncc: work 50ms\n"

static void a_known_runner_is_told_its_own_flag_for_a_slot_on_each_cpu(void)
{
	DIAGNOSE(make, "cpus 8\nmake -j2: " TWO_AT_ONCE);
	DIAGNOSE(xargs, "cpus 4\nxargs cc: " ONE_AT_ONCE);
	DIAGNOSE(other, "cpus 8\nmybuild: " TWO_AT_ONCE);

	expect_advice(&make, KIND_JOB_LIMIT, "-j8");
	expect_advice(&xargs, KIND_JOB_LIMIT, "-P4");
	expect_advice(&other, KIND_JOB_LIMIT, NULL);
}

static void a_make_with_one_slot_under_one_with_enough_has_lost_the_jobserver(void)
{
	DIAGNOSE(lost, "cpus 4\nmake -j4: spawn sub; join\n[sub] make -C lib: " ONE_AT_ONCE);
	DIAGNOSE(none, "cpus 4\nsh: spawn sub; join\n[sub] make -C lib: " ONE_AT_ONCE);

	expect_advice(&lost, KIND_JOB_LIMIT, "$(MAKE)");
	expect_advice(&none, KIND_JOB_LIMIT, "-j4");
}

static void a_lock_with_many_brief_turns_should_be_taken_less_often(void)
{
	DIAGNOSE(brief, "cpus 4\napp: repeat 4; thread w; end; join\n"
			"w: repeat 1000; lock; work 20us; unlock; end\n");
	DIAGNOSE(lasting, "cpus 4\napp: repeat 4; thread w; end; join\n"
			  "w: repeat 1000; lock; work 500us; unlock; end\n");

	expect_advice(&brief, KIND_LOCK, "once in 20.0us");
	expect_advice(&lasting, KIND_LOCK, NULL);
}

static void a_long_job_that_waited_only_for_a_slot_is_named_with_the_gain(void)
{
	/* It starts at 150 ms. Started first, it would outlast the 300 ms of the others. */
	DIAGNOSE(run, "make -j2: repeat 6; slots 2; spawn cc; end; slots 2; spawn big; join\n"
		      "cc: work 50ms\nbig: work 400ms\n");

	expect_advice(&run, KIND_SERIAL, "\"big\"");
	expect_advice(&run, KIND_SERIAL, "150ms");
}

static void the_disk_s_advice_tells_reads_from_writes(void)
{
	/* The simulator does not say what a request was. */
	DIAGNOSE(run, "app: repeat 10; work 1ms; disk 10ms; end\n");

	expect_advice(&run, KIND_IO, NULL);
	RUN_SQL(run.store, "UPDATE _context SET disk_request = 'read'");
	expect_advice(&run, KIND_IO, "reads");
	RUN_SQL(run.store, "UPDATE _context SET disk_request = 'write'");
	expect_advice(&run, KIND_IO, "writes");
}

static void jobs_that_wait_are_pointed_to_more_slots(void)
{
	DIAGNOSE(limited, "xargs -P2 curl: repeat 16; slots 2; spawn curl; end; join\n"
			  "curl: net 50ms~10%\n");
	DIAGNOSE(alone, "curl: net 400ms\n");

	expect_advice(&limited, KIND_EXTERNAL, "--jobs");
	expect_advice(&alone, KIND_EXTERNAL, NULL);
}

static void a_make_with_free_slots_and_one_job_at_a_time_is_asked_about_notparallel(void)
{
	DIAGNOSE(run, "cpus 4\nmake -j4: repeat 8; spawn gzip; join; end\ngzip: work 30ms\n");

	expect_advice(&run, KIND_SERIAL, ".NOTPARALLEL");
}

static void a_loop_in_a_recipe_is_told_from_a_chain_of_targets(void)
{
	DIAGNOSE(run, "cpus 4\nmake -j4: spawn sh; join\nsh: repeat 8; spawn gzip; join; "
		      "end\ngzip: work 30ms\n");

	expect_advice(&run, KIND_SERIAL, "a job of its own");
}

static void waits_as_long_as_a_delayed_ack_are_pointed_out(void)
{
	DIAGNOSE(nagle, "client: repeat 10; work 1ms; net 42ms; end\n");
	DIAGNOSE(far, "client: repeat 10; work 1ms; net 80ms; end\n");

	expect_advice(&nagle, KIND_EXTERNAL, "TCP_NODELAY");
	expect_advice(&far, KIND_EXTERNAL, NULL);
}

#define PASSING(rounds, work)                                        \
	"cpus 4\nmain: thread helper; repeat " rounds "; work " work \
	"; send q; receive r; end; join\n"                           \
	"helper: repeat " rounds "; receive q; work 1us; send r; end\n"

static void tiny_pieces_of_work_are_to_be_batched(void)
{
	DIAGNOSE(tiny, PASSING("2000", "50us"));
	DIAGNOSE(large, PASSING("2000", "1ms"));

	expect_advice(&tiny, KIND_SERIAL, "batches");
	expect_advice(&large, KIND_SERIAL, NULL);
}

static void xargs_with_fewer_commands_than_slots_needs_shorter_command_lines(void)
{
	DIAGNOSE(one, "cpus 4\nxargs -P4 gzip: spawn gzip; join\ngzip: work 500ms\n");

	expect_advice(&one, KIND_SERIAL, "Add -n1");
}

static void only_a_link_with_several_partitions_is_told_of_flto(void)
{
	DIAGNOSE(parts,
		 "cpus 2\ngcc -o app: repeat 6; spawn lto1; join; end\nlto1-ltrans: work 100ms\n");
	DIAGNOSE(links, "cpus 2\nninja -j2: repeat 6; spawn gcc; join; end\ngcc -o app{}: spawn "
			"lto1; join\nlto1-ltrans: work 100ms\n");

	expect_advice(&parts, KIND_SERIAL, "-flto=2");
	expect_advice(&links, KIND_SERIAL, "a pool of one");
}

static void rustc_s_front_end_is_told_from_its_code_generation(void)
{
	DIAGNOSE(front, "cpus 2\nrustc --crate-name app: work 500ms\n");
	DIAGNOSE(back, "cpus 2\nrustc --crate-name app: thread opt; join\nopt: work 500ms\n");

	expect_advice(&front, KIND_SERIAL, "front end");
	expect_advice(&back, KIND_SERIAL, "codegen-units");
}

static void a_wait_for_a_future_is_told_from_one_at_a_lock(void)
{
	AUTO(store)
	struct store *store = simulated_load(
		"cpus 2\napp: thread w; repeat 100; stack main > check; work 6ms; send q; stack "
		"main > commit > std::future<void>::get; receive r; end; join\n"
		"[w] app: repeat 100; stack run > libc.so.6!pthread_cond_wait; receive q; stack "
		"run > flush; work 3ms; send r; end\n");

	ASSERT_ROWS(store,
		    "SELECT kind, suggestion GLOB 'That is no lock*' FROM finding WHERE rank = 1",
		    "lock_contention|1");
}

SUITE("advice", TEST(a_wait_for_a_future_is_told_from_one_at_a_lock),
      TEST(rustc_s_front_end_is_told_from_its_code_generation),
      TEST(only_a_link_with_several_partitions_is_told_of_flto),
      TEST(xargs_with_fewer_commands_than_slots_needs_shorter_command_lines),
      TEST(a_loop_in_a_recipe_is_told_from_a_chain_of_targets),
      TEST(waits_as_long_as_a_delayed_ack_are_pointed_out),
      TEST(tiny_pieces_of_work_are_to_be_batched),
      TEST(a_make_with_free_slots_and_one_job_at_a_time_is_asked_about_notparallel),
      TEST(a_known_runner_is_told_its_own_flag_for_a_slot_on_each_cpu),
      TEST(a_make_with_one_slot_under_one_with_enough_has_lost_the_jobserver),
      TEST(a_long_job_that_waited_only_for_a_slot_is_named_with_the_gain),
      TEST(a_lock_with_many_brief_turns_should_be_taken_less_often),
      TEST(the_disk_s_advice_tells_reads_from_writes),
      TEST(jobs_that_wait_are_pointed_to_more_slots));
