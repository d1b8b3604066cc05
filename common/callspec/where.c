/*
 * A recursive-descent parser builds a tree in an array, where a node's children come before it:
 *
 *	any = all { "||" all }    all = term { "&&" term }
 *	term = "!" term | "(" any ")" | VALUE OPERATOR LITERAL
 */
#include "common/callspec/where.h"

#include <ctype.h>

#include "common/callspec/where_tree.h"

/* These bound the recursion here, and keep the filter within what the kernel takes. */
#define MAX_TEXT 1024
#define MAX_STRING 250
#define MAX_NESTING 32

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
const char *where_parse_number(const char *text, struct number *out)
{
	bool minus = *text == '-';
	char *end;

	text += minus;
	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	out->magnitude = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
	out->negative = minus && out->magnitude;
	return errno || is_word_char(*end) ? NULL : end;
}

static int parse_literal(struct parser *parser, struct node *node)
{
	if (take(parser, "NULL"))
		return 0;
	if (*parser->at != '"' && *parser->at != '\'') {
		const char *end = where_parse_number(parser->at, &node->number);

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
