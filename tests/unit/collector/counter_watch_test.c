#include "collector/counter_watch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/cursor.h"
#include "tests/unit/suite.h"

static void put(const char *folder, const char *name, const char *text)
{
	AUTO(mem) char *path = mem_printf("%s/%s", folder, name);
	FILE *file = text ? fopen(path, "w") : NULL;

	if (file) {
		CU_ASSERT(fputs(text, file) >= 0 && fclose(file) == 0);
	} else {
		CU_ASSERT(!text && remove(path) == 0);
	}
}

/* The files are as proc(5) and the kernel's psi.rst describe them. This machine has no io file. */
static void only_gains_are_noted_and_a_missing_counter_is_unknown(void)
{
	char folder[] = "/tmp/percept-counters-XXXXXX";
	AUTO(counter_watch) struct counter_watch watch = { .proc = mkdtemp(folder) };
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	AUTO(mem) char *pressure = mem_printf("%s/pressure", folder);
	AUTO(buffer) struct buffer seen = { 0 };
	struct note note;

	ASSERT_INT(mkdir(pressure, 0700), 0);
	put(folder, "stat",
	    "cpu  9 9 9 9 9 9 9 9 0 0\ncpu0 1 2 3 4 5 6 7 8 0 0\ncpu2 1 2 3 4 5 6 7 8 0 0\nintr "
	    "5\n");
	put(pressure, "cpu", "some avg10=1.00 total=100\nfull avg10=0.00 total=0\n");
	put(pressure, "memory", "some avg10=0.00 total=20\nfull avg10=0.00 total=10\n");
	counter_watch_sample(&watch, &notes, true);
	ASSERT_INT(notes.timed.size, 0);
	put(folder, "stat",
	    "cpu  9 9 9 9 9 9 9 99 0 0\ncpu0 9 2 3 4 5 6 7 8 0 0\ncpu1 1 1 1 1 1 1 1 1 0 0\n"
	    "cpu2 1 2 3 4 5 7 9 11 0 0\nintr 5\n");
	put(pressure, "cpu", "some avg10=1.00 total=150\nfull avg10=0.00 total=0\n");
	put(pressure, "memory", "some avg10=0.00 total=27\nfull avg10=0.00 total=13\n");
	counter_watch_sample(&watch, &notes, true);
	for (struct cursor in = cursor_of(buffer_slice(&notes.timed), false);
	     note_decode(&in, &note);)
		for (int i = 0; i < note.value_count; i++)
			if (i != (note.kind == NOTE_CPU_COUNTERS)) /* the length of time */
				buffer_printf(&seen, "%lld ", (long long)note.values[i]);
	CU_ASSERT_STRING_EQUAL(buffer_text(&seen),
			       "2 30000000 10000000 20000000 50000 -1 -1 7000 3000 ");
	put(pressure, "cpu", NULL);
	put(pressure, "memory", NULL);
	put(folder, "pressure", NULL);
	put(folder, "stat", NULL);
	ASSERT_INT(rmdir(folder), 0);
}

SUITE("counter_watch", TEST(only_gains_are_noted_and_a_missing_counter_is_unknown));
