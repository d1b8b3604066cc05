/* Checks a condition against a signature, and writes its part for the kernel as a filter. */
#include <ctype.h>
#include <inttypes.h>

#include "common/callspec/where_tree.h"

static bool fits(struct number number, enum value_type type)
{
	if (type == VALUE_INT || type == VALUE_LONG)
		return number.magnitude - number.negative <=
		       (type == VALUE_INT ? INT32_MAX : INT64_MAX);
	return !number.negative && (type != VALUE_UINT || number.magnitude <= UINT32_MAX);
}

static int check_comparison(const struct node *node, const struct signature *signature,
			    struct error *err)
{
	bool is_result = node->value == RESULT;
	enum value_type type = is_result ? signature->result : signature->args[node->value];
	AUTO(mem)
	char *name = is_result ? mem_string("result") : mem_printf("arg%zu", node->value + 1);

	if (type == VALUE_VOID) {
		error_describe(err, true, "the condition tests %s, which is not in the signature",
			       name);
		return error_remedy(err, -EINVAL, "give its type, as in --sig '(int,str):long'");
	}
	if ((type == VALUE_STR) != !!node->string)
		return error_misuse(err, "the condition compares %s, of type %s, with a %s", name,
				    value_type_name(type), node->string ? "string" : "number");
	if (!node->string && !fits(node->number, type))
		return error_misuse(err,
				    "the condition's %s%" PRIu64 " does not fit %s, of type %s",
				    node->number.negative ? "-" : "", node->number.magnitude, name,
				    value_type_name(type));
	return 0;
}

int where_check(const struct where *where, const struct signature *signature, struct error *err)
{
	ARRAY_EACH(node, where->nodes) {
		int rc = node->kind <= NODE_GLOB ? check_comparison(node, signature, err) : 0;

		if (rc < 0)
			return rc;
		if (node->kind != NODE_AND && node->uses == (USES_ARGS | USES_RESULT)) {
			error_describe(err, true,
				       "while recording, only && can join arguments and result");
			return error_remedy(err, -EINVAL,
					    "record without it, then use percept calls --where");
		}
	}
	return 0;
}

static void format_comparison(const struct node *node, struct buffer *out)
{
	buffer_printf(out, "arg%zu %s ", node->value + 1, operators[node->kind]);
	if (!node->string) {
		buffer_printf(out, "%s%" PRIu64, node->number.negative ? "-" : "",
			      node->number.magnitude);
		return;
	}
	char quote = strchr(node->string, '"') ? '\'' : '"';
	/* To the kernel, a pattern that starts with one of these is a negation or an index. */
	bool escape = node->kind == NODE_GLOB &&
		      (node->string[0] == '!' || isdigit((unsigned char)node->string[0]));

	buffer_printf(out, "%c%s%s%c", quote, escape ? "\\" : "", node->string, quote);
}

static void format_arguments(const struct where *where, const struct node *node, struct buffer *out)
{
	const struct node *left = &where->nodes.items[node->left];
	const struct node *right = &where->nodes.items[node->right];

	if (!(node->uses & USES_ARGS))
		return;
	if (node->kind <= NODE_GLOB) {
		format_comparison(node, out);
		return;
	}
	buffer_add_text(out, node->kind == NODE_NOT ? "!(" : "(");
	if (node->kind != NODE_NOT) {
		format_arguments(where, left, out);
		if (left->uses & right->uses & USES_ARGS)
			buffer_printf(out, " %s ", operators[node->kind]);
	}
	format_arguments(where, right, out);
	buffer_add_char(out, ')');
}

void where_kernel_filter(const struct where *where, struct buffer *out)
{
	format_arguments(where, root_of(where), out);
}
