#include "tests/unit/analyzer/analysis/diagnosed.h"

#define JVM                                                                          \
	"java: work 20ms; background VM_Thread; work 20ms; background VM_Periodic; " \
	"work 100ms; exit_group\nVM_Thread: receive never\nVM_Periodic: receive never\n"

/* The simulator's names have no spaces. */
static struct store *load_jvms(const char *script)
{
	AUTO(mem) char *story = simulated_story(script);

	for (char *name = story; (name = strstr(name, "VM_"));)
		name[2] = ' ';
	return story_load(story, NULL);
}

/* Of 140 ms, the last 100 are halved. */
static void a_cure_does_not_split_the_start_of_a_jvm(void)
{
	AUTO(store) struct store *store = load_jvms("cpus 2\n" JVM);

	ASSERT_ROWS(store,
		    "SELECT kind, round(cost_ns / 1e6), text GLOB '*is the JVM''s start*' "
		    "FROM finding",
		    "serial|50.0|1");
}

static void the_starts_of_several_can_overlap(void)
{
	AUTO(store)
	struct store *store = load_jvms("cpus 2\nsh: repeat 4; spawn java; join; end\n" JVM);

	ASSERT_ROWS(store, "SELECT kind, round(cost_ns / 1e7) FROM finding", "serial|28.0");
}

SUITE("boots", TEST(a_cure_does_not_split_the_start_of_a_jvm),
      TEST(the_starts_of_several_can_overlap));
