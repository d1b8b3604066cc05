/*
 * A condition on a call's values, such as:
 *
 *	arg1 >= 100 && (arg2 ~ "GET *" || arg2 == "") && result < 0
 *
 * While recording, the kernel tests the part about the arguments, so that other calls are not
 * stored, and the analyzer tests the part about the result. That needs the two parts to be joined
 * by &&. On a finished recording any condition can be tested.
 */
#pragma once

#include "common/base/cleanup.h"
#include "common/callspec/signature.h"

struct where;

int where_parse(const char *text, struct where **out, struct error *err);
void where_free(struct where *where);
DEFINE_AUTO(where)

/* Checks that each value exists and has its literal's type, and that only && joins the parts. */
int where_check(const struct where *where, const struct signature *signature, struct error *err);

/*
 * After where_check(): appends the part about the arguments, if there is one, as a tracefs filter
 * on the fields arg1, arg2 and so on.
 */
void where_kernel_filter(const struct where *where, struct buffer *out);
/* After where_check(): whether `result` passes the part about the result. */
bool where_accepts_result(struct where *where, struct slice result);

/* Values are text, as signature.h writes them. A comparison with a missing value is false. */
bool where_accepts(struct where *where, struct slice args, struct slice result);
