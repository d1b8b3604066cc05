/* A parsed condition, for the files behind where.h. */
#pragma once

#include "common/base/array.h"
#include "common/callspec/where.h"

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
	uint64_t magnitude;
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

static inline const struct node *root_of(const struct where *where)
{
	return &where->nodes.items[where->nodes.count - 1];
}

/* Returns the text after the number, or NULL if none starts it. */
const char *where_parse_number(const char *text, struct number *out);
