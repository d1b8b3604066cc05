/*
 * A group is a row of the tree: one process, or several that are alike. Its children are those of
 * all its members, grouped in turn, so 26 compiler drivers with a cc1 each take two rows.
 */
#include "analyzer/report/process_tree.h"

#include <sys/param.h>

#include "common/base/idmap.h"

/* Fewer siblings than this are folded only if their command lines are the same. */
#define LEAST_FOLDED 5

struct node {
	size_t row;
	struct node *parent, *first_child, *next_sibling;
	const char *program, *command;
	int64_t status, start_ns, end_ns, subtree_ns;
};

struct group {
	size_t first, count; /* in the tree's `order` */
	int64_t depth, start_ns;
};

struct tree {
	struct table *processes;
	bool folds;
	struct node *nodes; /* the last is the root, above all */
	ARRAY(struct node *) order;
	ARRAY(struct group) pending;
};

static void read_node(const struct table *table, size_t row, struct node *node)
{
	int64_t code = table_integer(table, row, "exit_code"),
		signal = table_integer(table, row, "exit_signal");

	node->row = row;
	node->program = table_text(table, row, "program");
	node->command = table_text(table, row, "command");
	node->status = signal					 ? -signal
		       : table_get(table, row, "exit_code").type ? code
								 : INT64_MAX;
	node->start_ns = table_integer(table, row, "start_ns");
	node->end_ns = node->start_ns + table_integer(table, row, "dur");
	node->subtree_ns = table_integer(table, row, "running_ns");
}

static void link_nodes(struct tree *tree)
{
	const struct table *table = tree->processes;
	size_t count = table->rows.count;
	AUTO(idmap) struct idmap rows = { 0 };
	AUTO(array) ARRAY(struct node *) downward = { 0 };

	for (size_t row = 0; row < count; row++) {
		read_node(table, row, &tree->nodes[row]);
		idmap_put(&rows, table_integer(table, row, "upid"), row + 1);
	}
	for (size_t row = count; row-- > 0;) {
		uint32_t parent = idmap_get(&rows, table_integer(table, row, "parent_upid"));
		struct node *node = &tree->nodes[row];

		node->parent = &tree->nodes[parent ? parent - 1 : count];
		node->next_sibling = node->parent->first_child;
		node->parent->first_child = node;
	}
	*ARRAY_PUSH(downward) = &tree->nodes[count];
	for (size_t i = 0; i < downward.count; i++)
		for (struct node *child = downward.items[i]->first_child; child;
		     child = child->next_sibling)
			*ARRAY_PUSH(downward) = child;
	for (size_t i = downward.count; i-- > 1;) {
		const struct node *node = downward.items[i];

		node->parent->subtree_ns += node->subtree_ns;
		table_set(tree->processes, node->row, "subtree_running_ns",
			  cell_integer(node->subtree_ns));
	}
}

static int compare_kinds(const struct node *a, const struct node *b)
{
	int order = strcmp(a->program, b->program);

	return order ? order : COMPARE(a->status, b->status);
}

static int by_kind(const void *left, const void *right)
{
	const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
	int order = compare_kinds(a, b);

	order = order ? order : strcmp(a->command, b->command);
	return order ? order : COMPARE(a->row, b->row);
}

static int latest_first(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return a->start_ns != b->start_ns ? COMPARE(b->start_ns, a->start_ns)
					  : COMPARE(b->first, a->first);
}

/* How many of the sorted nodes share the first one's row. */
static size_t count_alike(const struct tree *tree, struct node *const *nodes, size_t count,
			  bool is_in_fold)
{
	size_t same_kind = 1, same_command = 1;

	while (tree->folds && same_kind < count && compare_kinds(nodes[0], nodes[same_kind]) == 0)
		same_command += strcmp(nodes[0]->command, nodes[same_kind++]->command) == 0;
	return is_in_fold || same_kind >= LEAST_FOLDED ? same_kind : same_command;
}

static void push_children(struct tree *tree, struct group parent)
{
	size_t first = tree->order.count, pending = tree->pending.count;

	for (size_t i = parent.first; i < parent.first + parent.count; i++)
		for (struct node *child = tree->order.items[i]->first_child; child;
		     child = child->next_sibling)
			*ARRAY_PUSH(tree->order) = child;
	if (tree->folds)
		qsort(tree->order.items + first, tree->order.count - first, sizeof(struct node *),
		      by_kind);
	while (first < tree->order.count) {
		struct node **nodes = tree->order.items + first;
		struct group group = { first,
				       count_alike(tree, nodes, tree->order.count - first,
						   parent.count > 1),
				       parent.depth + 1, INT64_MAX };

		for (size_t i = 0; i < group.count; i++)
			group.start_ns = MIN(group.start_ns, nodes[i]->start_ns);
		*ARRAY_PUSH(tree->pending) = group;
		first += group.count;
	}
	if (tree->pending.count > pending)
		qsort(tree->pending.items + pending, tree->pending.count - pending,
		      sizeof(struct group), latest_first);
}

static void add_row(const struct tree *tree, struct group group, struct table *out)
{
	static const char *const sums[] = { "running_ns",  "subtree_running_ns",
					    "runnable_ns", "alone_ns",
					    "user_ns",	   "system_ns" };
	struct node *const *nodes = tree->order.items + group.first;
	size_t row = table_add_row(out, tree->processes->rows.items[nodes[0]->row]);
	int64_t end_ns = 0;

	table_set(out, row, "depth", cell_integer(group.depth));
	if (group.count == 1)
		return;
	for (size_t column = 0; column < LENGTH_OF(sums); column++) {
		int64_t sum = 0;
		bool is_known = true;

		for (size_t i = 0; i < group.count; i++) {
			sum += table_integer(tree->processes, nodes[i]->row, sums[column]);
			is_known &= table_get(tree->processes, nodes[i]->row, sums[column]).type !=
				    CELL_NULL;
		}
		table_set(out, row, sums[column], is_known ? cell_integer(sum) : cell_null());
	}
	for (size_t i = 0; i < group.count; i++)
		end_ns = MAX(end_ns, nodes[i]->end_ns);
	table_set(out, row, "pid", cell_null());
	table_set(out, row, "count", cell_integer((int64_t)group.count));
	table_set(out, row, "start_ns", cell_integer(group.start_ns));
	table_set(out, row, "dur", cell_integer(end_ns - group.start_ns));
	if (strcmp(nodes[0]->command, nodes[group.count - 1]->command) != 0)
		table_set(out, row, "command", cell_text(nodes[0]->program));
}

struct table *process_tree_make(struct table *processes, bool folds)
{
	size_t count = processes->rows.count;
	AUTO(mem) struct node *nodes = mem_new(count + 1, sizeof(*nodes));
	struct tree tree = { .processes = processes, .folds = folds, .nodes = nodes };
	struct table *out = table_new(processes->name, NULL);

	table_add_column(processes,
			 (struct column){ .name = "depth", .audience = AUDIENCE_MACHINE });
	ARRAY_EACH(column, processes->columns)
		table_add_column(out, *column);
	link_nodes(&tree);
	*ARRAY_PUSH(tree.order) = &nodes[count];
	push_children(&tree, (struct group){ .count = 1, .depth = -1 });
	while (tree.pending.count) {
		struct group group = tree.pending.items[--tree.pending.count];

		add_row(&tree, group, out);
		push_children(&tree, group);
	}
	free(tree.order.items);
	free(tree.pending.items);
	return out;
}
