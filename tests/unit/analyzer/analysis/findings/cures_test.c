#include "analyzer/analysis/findings/cures.h"

#include "tests/unit/analyzer/analysis/diagnosed.h"

/* `expected` has a digit for each thread. */
static void expect_members(const struct diagnosed *run, const struct finding *finding,
			   const char *expected)
{
	AUTO(buffer) struct buffer digits = { 0 };

	for (uint32_t utid = 1; utid < focus_of(run->store)->utid_limit; utid++)
		buffer_add_char(&digits, finding->cure.members[utid] ? '1' : '0');
	ASSERT_TEXT(buffer_text(&digits), expected);
}

static void a_cure_is_for_the_like_threads_of_its_time_until_it_is_widened(void)
{
	DIAGNOSE(run, "cpus 4\nsh: spawn cc; spawn lint; join; repeat 4; spawn cc; end; join\n"
		      "cc: work 200ms\nlint: work 20ms\n");
	struct finding *serial = finding_of(&run, KIND_SERIAL);

	expect_members(&run, serial, "0100000");
	CU_ASSERT(serial->cure.width == 4 && serial->cure.fills_cpus);
	serial->is_widened = true;
	cures_prescribe(&run.diagnosis, serial);
	expect_members(&run, serial, "1110000");
}

static void a_straggler_s_work_is_shared_by_its_team_and_not_by_every_cpu(void)
{
	DIAGNOSE(run, "cpus 4\napp: thread w-1; thread w-2; thread w-2; join\n"
		      "w-1: work 900ms\nw-2: work 100ms\n");
	const struct cure *cure = &finding_of(&run, KIND_STRAGGLER)->cure;

	CU_ASSERT(cure->width == 3 && !cure->fills_cpus);
}

static void the_cure_of_a_wait_removes_only_waits_of_its_kind(void)
{
	DIAGNOSE(run, "cpus 1\napp: disk 50ms; sleep 50ms; net 50ms; device gpu 50ms\n");

	ASSERT_INT(finding_of(&run, KIND_IO)->cure.delays, 1 << WAKE_DISK);
	ASSERT_INT(finding_of(&run, KIND_SLEEP)->cure.delays, 1 << WAKE_TIMER);
	ASSERT_INT(finding_of(&run, KIND_EXTERNAL)->cure.delays, 1 << WAKE_NETWORK);
	ASSERT_INT(finding_of(&run, KIND_DEVICE)->cure.delays, 1 << WAKE_IRQ);
}

static void pinning_adds_cpus_only_where_the_scope_was_barred_from_them(void)
{
	DIAGNOSE(pinned, "cpus 4\napp: pin 0; thread w; thread w; join\nw: work 100ms\n");
	DIAGNOSE(barred, "cpus 4\ntaskset 0\napp: thread w; thread w; join\nw: work 100ms\n");

	ASSERT_INT(finding_of(&pinned, KIND_PINNED)->cure.losses, 1 << LOSS_PINNING);
	ASSERT_INT(finding_of(&pinned, KIND_PINNED)->cure.added_cpus, 0);
	ASSERT_INT(finding_of(&barred, KIND_PINNED)->cure.added_cpus, 3);
}

static void a_job_can_start_sooner_only_if_it_waited_for_a_slot(void)
{
	DIAGNOSE(late, "make -j2: repeat 6; slots 2; spawn cc; end; slots 2; spawn big; join\n"
		       "cc: work 50ms~10%\nbig: work 400ms\n");
	DIAGNOSE(last, "make -j2: repeat 6; slots 2; spawn cc; end; join; spawn ld; join\n"
		       "cc: work 50ms~10%\nld: work 400ms\n");
	struct cure cure = cures_start_sooner(&late.diagnosis, finding_of(&late, KIND_SERIAL));

	ASSERT_INT(cure.early_job, 8);
	ASSERT_INT(cure.first_job, 2);
	ASSERT_INT(cures_start_sooner(&last.diagnosis, finding_of(&last, KIND_SERIAL)).early_job,
		   0);
}

SUITE("cures", TEST(a_cure_is_for_the_like_threads_of_its_time_until_it_is_widened),
      TEST(a_straggler_s_work_is_shared_by_its_team_and_not_by_every_cpu),
      TEST(the_cure_of_a_wait_removes_only_waits_of_its_kind),
      TEST(pinning_adds_cpus_only_where_the_scope_was_barred_from_them),
      TEST(a_job_can_start_sooner_only_if_it_waited_for_a_slot));
