#include "collector/samples/call_site.h"

#include <errno.h>

#include "common/base/cursor.h"

#ifdef __aarch64__
#define SUPERVISOR_CALL 0xd4000001
#define REGISTER_NUMBER 8

static const uint8_t argument_registers[] = { 0, 1, 2 };

bool call_site_may_be_in_call(const struct registers *registers)
{
	return registers_have(registers, REGISTER_NUMBER);
}

long call_site_decode(struct slice code, const struct registers *registers)
{
	return load_u32(code.data + code.size - sizeof(uint32_t), false) == SUPERVISOR_CALL
		       ? (long)registers->values[REGISTER_NUMBER]
		       : INT32_MAX;
}
#else
static const uint8_t argument_registers[] = { REGISTER_DI, REGISTER_SI, REGISTER_DX };

/* `syscall` copies the program counter to %rcx, and %rax is -ENOSYS until there is a result. */
bool call_site_may_be_in_call(const struct registers *registers)
{
	return registers_have(registers, REGISTER_AX) &&
	       registers->values[REGISTER_AX] == (uint64_t)-ENOSYS &&
	       registers->values[REGISTER_CX] == registers->values[REGISTER_PC];
}

static bool ends_with(struct slice code, size_t skipped, const char *bytes)
{
	size_t size = strlen(bytes);

	return code.size >= skipped + size &&
	       memcmp(code.data + code.size - skipped - size, bytes, size) == 0;
}

long call_site_decode(struct slice code, const struct registers *registers)
{
	if (!ends_with(code, 0, "\x0f\x05"))
		return -1;
	code.size -= 2;
	/* The C library's locks set a futex's flags last. */
	if (ends_with(code, 1, "\x40\x80\xf6"))
		code.size -= 4;

	const char *end = code.data + code.size;

	/* mov $NUMBER,%eax; with a prefix it would be to %r8d */
	if (ends_with(code, 4, "\xb8") && !ends_with(code, 5, "\x41") && !end[-1] && !end[-2])
		return load_u32(end - 4, false);
	/* xor %eax,%eax; with a prefix it would be %r8d */
	if (ends_with(code, 0, "\x31\xc0") && !ends_with(code, 2, "\x45"))
		return 0;
	/* mov %r8d...%r15d,%eax; `syscall` overwrites only %r11 of those */
	if (ends_with(code, 1, "\x44\x89") && (end[-1] & 0xc7) == 0xc0 && (end[-1] >> 3 & 7) != 3)
		return (uint32_t)registers->values[REGISTER_R8 + (end[-1] >> 3 & 7)];
	return -1;
}
#endif

void call_site_get_arguments(const struct registers *registers, uint64_t arguments[3])
{
	for (size_t i = 0; i < LENGTH_OF(argument_registers); i++)
		arguments[i] = registers->values[argument_registers[i]];
}

void call_site_set_arguments(struct registers *registers, const uint64_t arguments[3])
{
	for (size_t i = 0; i < LENGTH_OF(argument_registers); i++)
		registers_set(registers, argument_registers[i], arguments[i]);
}
