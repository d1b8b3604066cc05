/* What a thread's registers, and the code before its program counter, tell of its system call. */
#pragma once

#include "common/base/slice.h"
#include "common/symbols/registers.h"

/* mov $NUMBER,%eax; xor $FLAGS,%sil; syscall */
#define CALL_CODE_BYTES 11

bool call_site_may_be_in_call(const struct registers *registers);
/* The first arguments of a call are still in their registers. */
void call_site_get_arguments(const struct registers *registers, uint64_t arguments[3]);
void call_site_set_arguments(struct registers *registers, const uint64_t arguments[3]);

/* The number that `code`, which ends in `syscall`, loads; or -1. */
long call_site_decode(struct slice code, const struct registers *registers);
