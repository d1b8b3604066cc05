/*
 * A recursive-descent parser builds a tree in an array, where a node's children come before it:
 *
 *	any = all { "||" all }    all = term { "&&" term }
 *	term = "!" term | "(" any ")" | VALUE OPERATOR LITERAL
 */
#include "common/where.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "common/array.h"

/* These bound the recursion here, and keep the filter within what the kernel takes. */
#define MAX_TEXT 1024
#define MAX_STRING 250
#define MAX_NESTING 32

#define RESULT SIGNATURE_MAX_ARGS /* the result's place among the values */
#define USES_ARGS 1U
#define USES_RESULT 2U

enum node_kind {
	NODE_EQUAL,
	NODE_UNEQUAL,
	NODE_AT_MOST,
	NODE_AT_LEAST,
	NODE_LESS,
	NODE_MORE,
	NODE_GLOB,
	NODE_NOT,
	NODE_AND,
	NODE_OR,
};

static const char *const operators[] = { "==", "!=", "<=", ">=", "<", ">", "~", "!", "&&", "||" };

/* Holds any long and any ulong. */
struct number {
	bool negative;
	uint64_t size;
};

struct node {
	enum node_kind kind;
	unsigned uses;
	int left, right; /* children */
	size_t value;	 /* a comparison's: an argument from 0, or RESULT */
	char *string;	 /* its literal, or NULL for a number */
	struct number number;
};

struct where {
	ARRAY(struct node) nodes; /* the root is last */
	struct buffer scratch;
};

struct parser {
	struct where *where;
	const char *at;
	int nesting;
	struct error *err;
};

static bool is_word_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static void skip_spaces(struct parser *parser)
{
	parser->at += strspn(parser->at, " \t\n");
}

static bool take(struct parser *parser, const char *token)
{
	size_t size = strlen(token);

	skip_spaces(parser);
	if (strncmp(parser->at, token, size) != 0 ||
	    (is_word_char(token[0]) && is_word_char(parser->at[size])))
		return false;
	parser->at += size;
	return true;
}

static int expected(struct parser *parser, const char *what)
{
	if (!*parser->at)
		return error_misuse(parser->err, "expected %s at the end", what);
	return error_misuse(parser->err, "expected %s at '%s'", what, parser->at);
}

/* Decimal or 0x hexadecimal. Gives the text after it, or NULL. */
static const char *parse_number(const char *text, struct number *out)
{
	bool minus = *text == '-';
	char *end;

	text += minus;
	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	out->size = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
	out->negative = minus && out->size;
	return errno || is_word_char(*end) ? NULL : end;
}

static int parse_literal(struct parser *parser, struct node *node)
{
	if (take(parser, "NULL"))
		return 0;
	if (*parser->at != '"' && *parser->at != '\'') {
		const char *end = parse_number(parser->at, &node->number);

		if (!end)
			return expected(parser, "a 64-bit integer or a quoted string");
		parser->at = end;
		return 0;
	}
	const char *end = strchr(parser->at + 1, *parser->at);

	if (!end)
		return error_misuse(parser->err, "a string has no closing quote");
	if (end - parser->at - 1 > MAX_STRING)
		return error_misuse(parser->err, "a string is longer than %d bytes", MAX_STRING);
	node->string = mem_copy(parser->at + 1, end - parser->at - 1);
	parser->at = end + 1;
	return 0;
}

static bool parse_value(struct parser *parser, size_t *value)
{
	for (*value = 0; *value < RESULT; ++*value) {
		const char name[] = { 'a', 'r', 'g', (char)('1' + *value), '\0' };

		if (take(parser, name))
			return true;
	}
	return take(parser, "result");
}

/* The parse functions yield a node's index, or a negative errno. */
static int parse_comparison(struct parser *parser)
{
	struct node *node = ARRAY_PUSH(parser->where->nodes);

	if (!parse_value(parser, &node->value))
		return expected(parser, "arg1 to arg8, or result,");
	node->uses = node->value == RESULT ? USES_RESULT : USES_ARGS;
	while (node->kind <= NODE_GLOB && !take(parser, operators[node->kind]))
		node->kind++;
	if (node->kind > NODE_GLOB) {
		if (!take(parser, "="))
			return expected(parser, "==, !=, <, <=, >, >= or ~");
		node->kind = NODE_EQUAL;
	}
	int rc = parse_literal(parser, node);

	if (rc < 0)
		return rc;
	if (node->string && node->kind > NODE_UNEQUAL && node->kind != NODE_GLOB)
		return error_misuse(parser->err, "strings are compared with ==, != or ~");
	if (!node->string && node->kind == NODE_GLOB)
		return error_misuse(parser->err, "~ needs a quoted pattern");
	return (int)parser->where->nodes.count - 1;
}

static int join(struct where *where, enum node_kind kind, int left, int right)
{
	if (right < 0)
		return right;
	unsigned uses = where->nodes.items[left].uses | where->nodes.items[right].uses;

	*ARRAY_PUSH(where->nodes) =
		(struct node){ .kind = kind, .uses = uses, .left = left, .right = right };
	return (int)where->nodes.count - 1;
}

static int parse_any(struct parser *parser);

static int parse_term(struct parser *parser)
{
	int node;

	if (++parser->nesting > MAX_NESTING)
		return error_misuse(parser->err, "it nests more than %d deep", MAX_NESTING);
	if (take(parser, "!") || take(parser, "not")) {
		node = parse_term(parser);
		node = join(parser->where, NODE_NOT, node, node);
	} else if (take(parser, "(")) {
		node = parse_any(parser);
		if (node >= 0 && !take(parser, ")"))
			return expected(parser, "')'");
	} else {
		node = parse_comparison(parser);
	}
	parser->nesting--;
	return node;
}

static int parse_all(struct parser *parser)
{
	int node = parse_term(parser);

	while (node >= 0 && (take(parser, "&&") || take(parser, "and")))
		node = join(parser->where, NODE_AND, node, parse_term(parser));
	return node;
}

static int parse_any(struct parser *parser)
{
	int node = parse_all(parser);

	while (node >= 0 && (take(parser, "||") || take(parser, "or")))
		node = join(parser->where, NODE_OR, node, parse_all(parser));
	return node;
}

int where_parse(const char *text, struct where **out, struct error *err)
{
	AUTO(where) struct where *where = mem_new(1, sizeof(*where));
	struct parser parser = { .where = where, .at = text, .err = err };

	if (strlen(text) > MAX_TEXT)
		return error_misuse(err, "a condition can be at most %d bytes long", MAX_TEXT);
	int rc = parse_any(&parser);

	if (rc >= 0 && *parser.at)
		rc = expected(&parser, "&& or ||");
	if (rc < 0) {
		error_prefix(err, "bad condition '%.200s'", text);
		return error_remedy(err, rc, "write it like 'arg1 >= 100 && arg2 ~ \"GET *\"'");
	}
	*out = MOVE(where);
	return 0;
}

void where_free(struct where *where)
{
	if (!where)
		return;
	ARRAY_EACH(node, where->nodes)
		free(node->string);
	free(where->nodes.items);
	buffer_cleanup(&where->scratch);
	free(where);
}

static const struct node *root_of(const struct where *where)
{
	return &where->nodes.items[where->nodes.count - 1];
}

static bool fits(struct number number, enum value_type type)
{
	if (type == VALUE_INT || type == VALUE_LONG)
		return number.size - number.negative <= (type == VALUE_INT ? INT32_MAX : INT64_MAX);
	return !number.negative && (type != VALUE_UINT || number.size <= UINT32_MAX);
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
				    node->number.negative ? "-" : "", node->number.size, name,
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
			      node->number.size);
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
	if (!parse_number(buffer_text(scratch), &number))
		return false;
	int order = number.negative == node->number.negative
			    ? COMPARE(number.size, node->number.size)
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
