#include <sys/resource.h>

#include "collector/tasks/task_scan.h"
#include "common/base/cursor.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static void a_name_with_brackets_does_not_shift_the_fields(void)
{
	AUTO(child) struct child child = child_start("a) R 1 (b");
	AUTO(task_scan) struct task_scan scan = { 0 };
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	AUTO(mem) char *line = mem_printf("\n%d a) R 1 (b\n", child.pid);
	int noted = 0, listed = 0;
	struct note note;

	task_scan_read(&scan, &notes);
	for (struct cursor in = cursor_of(buffer_slice(&notes.timed), false);
	     note_decode(&in, &note);) {
		if (note.values[0] != child.pid)
			continue;
		noted++;
		ASSERT_INT(note.values[1], child.pid);
		ASSERT_INT(note.values[2], getpid());
		ASSERT_INT(note.values[5], false);
		ASSERT_INT(note.values[6], 120 + getpriority(PRIO_PROCESS, child.pid));
		CU_ASSERT(slice_equals(note.bytes, "a) R 1 (b"));
	}
	ARRAY_EACH(process, scan.processes)
		listed += process->pid == child.pid && process->parent_pid == getpid();
	ASSERT_INT(noted, 1);
	ASSERT_INT(listed, 1);
	CU_ASSERT_PTR_NOT_NULL(strstr(buffer_text(&scan.names), line));
}

static void a_name_with_a_newline_is_left_out_of_the_lines_of_names(void)
{
	AUTO(child) struct child child = child_start("two\nlines");
	AUTO(task_scan) struct task_scan scan = { 0 };
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	AUTO(mem) char *line = mem_printf("\n%d ", child.pid);

	task_scan_read(&scan, &notes);
	CU_ASSERT_PTR_NOT_NULL(memmem(notes.timed.data, notes.timed.size, "two\nlines", 9));
	CU_ASSERT_PTR_NULL(strstr(buffer_text(&scan.names), line));
}

SUITE("task_scan", TEST(a_name_with_brackets_does_not_shift_the_fields),
      TEST(a_name_with_a_newline_is_left_out_of_the_lines_of_names));
