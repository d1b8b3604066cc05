#include "collector/tracefs/uprobe_definition.h"

#include <ctype.h>
#include <inttypes.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"
#include "common/tracefile/probe_note.h"

/* The kernel takes names of up to 63 bytes. */
#define MAX_NAME_PART 32

/* Where the integer arguments are on entry, by C's calling convention and by Go's. */
static const struct convention {
	const char *return_address, *result, *goroutine;
	const char *args[SIGNATURE_MAX_ARGS], *go_args[SIGNATURE_MAX_ARGS];
	uint32_t popped;
} convention = {
#ifdef __aarch64__
	.return_address = "%lr",
	.result = "%x0",
	.goroutine = "%x28",
	.args = { "%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7" },
	.go_args = { "%x0", "%x1", "%x2", "%x3", "%x4", "%x5", "%x6", "%x7" },
#else
	.return_address = "$stack0",
	.result = "%ax",
	.goroutine = "%r14",
	.args = { "%di", "%si", "%dx", "%cx", "%r8", "%r9", "$stack1", "$stack2" },
	.go_args = { "%ax", "%bx", "%cx", "%di", "%si", "%r8", "%r9", "%r10" },
	.popped = 8,
#endif
};

uint32_t uprobe_popped_bytes(void)
{
	return convention.popped;
}

static void add_identifier(struct buffer *out, const char *text)
{
	for (size_t i = 0; text[i] && i < MAX_NAME_PART; i++)
		buffer_add_char(out, isascii(text[i]) && isalnum(text[i]) ? text[i] : '_');
}

/* FNV-1a: it keeps apart the names that add_identifier() would make alike. */
static uint32_t hash_name(const char *name)
{
	uint32_t hash = 2166136261U;

	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 16777619U;
	return hash;
}

char *uprobe_group_name(const char *instance_name)
{
	struct buffer name = { 0 };

	add_identifier(&name, instance_name);
	buffer_printf(&name, "_%08" PRIx32, hash_name(instance_name));
	return buffer_take(&name);
}

/* uprobe_profile leaves the group out, so the name repeats the group's hash. */
char *uprobe_event_name(const char *group, enum uprobe_side side, const char *symbol,
			unsigned serial)
{
	struct buffer name = { 0 };

	buffer_add_text(&name, side == UPROBE_ENTRY ? "call_" : "return_");
	add_identifier(&name, symbol);
	buffer_printf(&name, "%s_%u", strrchr(group, '_'), serial);
	return buffer_take(&name);
}

static void add_fetch(struct buffer *out, const char *name, const char *place, enum value_type type)
{
	static const char *const kernel_types[] = {
		[VALUE_INT] = "s32",   [VALUE_UINT] = "u32", [VALUE_LONG] = "s64",
		[VALUE_ULONG] = "u64", [VALUE_PTR] = "x64",
	};

	if (type == VALUE_STR)
		buffer_printf(out, " %s=+0(%s):string %s_at=%s:x64", name, place, name, place);
	else if (type != VALUE_VOID)
		buffer_printf(out, " %s=%s:%s", name, place, kernel_types[type]);
}

static void add_return_fetches(struct buffer *out, const struct uprobe_point *point,
			       enum value_type result)
{
	if (!point->roles) {
		add_fetch(out, "result", "$retval", result);
		return;
	}
	if (point->roles & SITE_HANDOVER) {
		buffer_printf(out, " site=\\%u:u8 to=%s:x64", point->roles, convention.args[1]);
		add_fetch(out, "result", convention.args[0], result);
		return;
	}
	if (point->roles & SITE_STORE) {
		AUTO(mem) char *value = mem_printf("%%%s", point->store.value);

		buffer_printf(out, " site=\\%u:u8 to=%%%s:x64", point->roles, point->store.base);
		add_fetch(out, "result", value, result);
		return;
	}
	buffer_printf(out, " site=\\%u:u8 to=\\0x%" PRIx64 ":x64", point->roles, point->target);
	/* An event's sites must have the same fields, but must not read what is no result. */
	add_fetch(out, "result", point->roles & SITE_RETURN ? convention.result : "\\0", result);
}

void uprobe_add_fetches(struct buffer *out, enum uprobe_side side, const struct uprobe_point *point,
			const struct signature *signature)
{
	buffer_add_text(out, "sp=%sp:x64");
	/* A goroutine's record begins with the bounds of its stack, which cgo relies on. */
	if (point->is_go)
		buffer_printf(out, " goroutine=%s:x64 stack_top=+8(%s):x64", convention.goroutine,
			      convention.goroutine);
	if (side == UPROBE_RETURN) {
		add_return_fetches(out, point, signature->result);
		return;
	}
	add_fetch(out, "from", convention.return_address, VALUE_PTR);
	for (size_t i = 0; i < signature->arg_count; i++) {
		AUTO(mem) char *name = mem_printf("arg%zu", i + 1);

		add_fetch(out, name, (point->is_go ? convention.go_args : convention.args)[i],
			  signature->args[i]);
	}
}
