#include "collector/os/bpf.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAME "percept"

/* The kernel wants every unused byte to be zero, which an initializer of a union does not promise.
 */
static const union bpf_attr zeroed;

static int call(enum bpf_cmd command, union bpf_attr *attr)
{
	int fd = (int)syscall(SYS_bpf, command, attr, sizeof(*attr));

	return fd < 0 ? -errno : fd;
}

void *bpf_array_new(uint32_t count, uint32_t size, int *fd)
{
	union bpf_attr attr = zeroed;

	attr.map_type = BPF_MAP_TYPE_ARRAY;
	attr.key_size = sizeof(uint32_t);
	attr.value_size = size;
	attr.max_entries = count;
	attr.map_flags = BPF_F_MMAPABLE;
	memcpy(attr.map_name, NAME, sizeof(NAME));
	*fd = call(BPF_MAP_CREATE, &attr);

	void *array = mmap(NULL, (size_t)count * size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);

	return array == MAP_FAILED ? NULL : array;
}

int bpf_load(enum bpf_prog_type type, const struct bpf_insn *program, size_t count)
{
	union bpf_attr attr = zeroed;

	attr.prog_type = type;
	attr.insns = (uintptr_t)program;
	attr.insn_cnt = count;
	attr.license = (uintptr_t) "";
	memcpy(attr.prog_name, NAME, sizeof(NAME));
	return call(BPF_PROG_LOAD, &attr);
}

int bpf_attach_raw(int program, const char *tracepoint)
{
	union bpf_attr attr = zeroed;

	attr.raw_tracepoint.name = (uintptr_t)tracepoint;
	attr.raw_tracepoint.prog_fd = program;
	return call(BPF_RAW_TRACEPOINT_OPEN, &attr);
}
