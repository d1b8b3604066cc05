/* Tests a condition on the values of a call. */
#include <fnmatch.h>

#include "common/callspec/where_tree.h"

static bool holds(enum node_kind kind, int order)
{
	switch (kind) {
	case NODE_EQUAL:
		return order == 0;
	case NODE_UNEQUAL:
		return order != 0;
	case NODE_AT_MOST:
		return order <= 0;
	case NODE_AT_LEAST:
		return order >= 0;
	case NODE_LESS:
		return order < 0;
	default:
		return order > 0;
	}
}

static bool compare(const struct node *node, struct slice value, struct buffer *scratch)
{
	struct number number;

	if (!value.size)
		return false;
	buffer_truncate(scratch, 0);
	if (node->string) {
		/* As in the kernel, a null or unreadable string counts as an empty one. */
		if (!value_unquote(value, scratch) && !slice_equals(value, VALUE_NULL) &&
		    !slice_equals(value, VALUE_UNREADABLE))
			return false;
		if (node->kind == NODE_GLOB)
			return fnmatch(node->string, buffer_text(scratch), 0) == 0;
		return holds(node->kind, strcmp(buffer_text(scratch), node->string));
	}
	buffer_add(scratch, value.data, value.size);
	if (!where_parse_number(buffer_text(scratch), &number))
		return false;
	int order = number.negative == node->number.negative
			    ? COMPARE(number.magnitude, node->number.magnitude)
			    : 1;

	return holds(node->kind, number.negative ? -order : order);
}

/* With `args` NULL, what concerns only the arguments has passed already. */
static bool evaluate(struct where *where, const struct node *node, const struct slice *args,
		     struct slice result)
{
	const struct node *left = &where->nodes.items[node->left];
	const struct node *right = &where->nodes.items[node->right];

	if (!args && node->uses == USES_ARGS)
		return true;
	switch (node->kind) {
	case NODE_NOT:
		return !evaluate(where, left, args, result);
	case NODE_AND:
		return evaluate(where, left, args, result) && evaluate(where, right, args, result);
	case NODE_OR:
		return evaluate(where, left, args, result) || evaluate(where, right, args, result);
	default:
		return compare(
			node, args && node->value != RESULT ? value_at(*args, node->value) : result,
			&where->scratch);
	}
}

bool where_accepts_result(struct where *where, struct slice result)
{
	return evaluate(where, root_of(where), NULL, result);
}

bool where_accepts(struct where *where, struct slice args, struct slice result)
{
	return evaluate(where, root_of(where), &args, result);
}
