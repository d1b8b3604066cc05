#include "analyzer/report/process_tree.h"
#include "tests/unit/analyzer/capture.h"

/* Process N, from 1, starts at 10 N, lives for 5 and runs for N. Its program is its command's first
 * word. */
struct process_row {
	int parent;
	const char *command;
	int exit_code;
};

static struct table *processes_of(const struct process_row *rows)
{
	static const char *const names[] = { "upid",
					     "parent_upid",
					     "pid",
					     "command",
					     "program",
					     "count",
					     "start_ns",
					     "dur",
					     "running_ns",
					     "exit_code",
					     "subtree_running_ns",
					     "runnable_ns",
					     "alone_ns",
					     "exit_signal",
					     "user_ns",
					     "system_ns" };
	struct table *table = table_new("processes", NULL);

	for (size_t i = 0; i < LENGTH_OF(names); i++)
		table_add_column(table, (struct column){ .name = names[i] });
	for (int64_t n = 1; rows->command; rows++, n++)
		table_add_row(table, (struct cell[LENGTH_OF(names)]){
					     cell_integer(n), cell_integer(rows->parent),
					     cell_integer(n), cell_text(rows->command),
					     cell_slice((struct slice){
						     rows->command, strcspn(rows->command, " ") }),
					     cell_integer(1), cell_integer(10 * n), cell_integer(5),
					     cell_integer(n), cell_integer(rows->exit_code) });
	return table;
}

static void assert_tree(const struct process_row *rows, bool folds, const char *columns,
			const char *expected)
{
	AUTO(table) struct table *flat = processes_of(rows);
	AUTO(table) struct table *tree = process_tree_make(flat, folds);

	ASSERT_TABLE(tree, columns, expected);
}

static void parents_come_before_their_children_and_add_them_up(void)
{
	const struct process_row rows[] = { { 0, "make", 0 }, { 1, "cc", 0 },	   { 1, "ld", 0 },
					    { 2, "as", 0 },   { 99, "orphan", 0 }, { 0 } };

	assert_tree(rows, false, "command depth subtree_running_ns",
		    "make|0|10 cc|1|6 as|2|4 ld|1|3 orphan|0|5");
}

static void a_few_siblings_fold_only_if_their_commands_are_the_same(void)
{
	const struct process_row rows[] = {
		{ 0, "cc b", 0 }, { 0, "cc a", 0 }, { 0, "cc b", 0 }, { 0 }
	};

	assert_tree(rows, true, "command count pid start_ns dur running_ns",
		    "cc b|2|-|10|25|4 cc a|1|2|20|5|2");
	assert_tree(rows, false, "pid", "1 2 3");
}

static void five_siblings_fold_by_program_with_their_children_but_not_with_a_failure(void)
{
	const struct process_row rows[] = { { 0, "cc a", 0 }, { 0, "cc b", 0 }, { 0, "cc c", 0 },
					    { 0, "cc d", 0 }, { 0, "cc e", 0 }, { 0, "cc f", 1 },
					    { 1, "as a", 0 }, { 2, "as b", 0 }, { 0 } };

	assert_tree(rows, true, "command count depth subtree_running_ns",
		    "cc|5|0|30 as|2|1|15 cc f|1|0|6");
}

SUITE("process_tree", TEST(parents_come_before_their_children_and_add_them_up),
      TEST(a_few_siblings_fold_only_if_their_commands_are_the_same),
      TEST(five_siblings_fold_by_program_with_their_children_but_not_with_a_failure));
