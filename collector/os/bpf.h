/* The bpf() system call, and the few instructions that percept's programs are made of. */
#pragma once

#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>

#define INSTRUCTION(opcode, to, from, offset, value) \
	((struct bpf_insn){ .code = (opcode),        \
			    .dst_reg = (to),         \
			    .src_reg = (from),       \
			    .off = (offset),         \
			    .imm = (value) })

/* `operation` is such as BPF_MOV or BPF_OR. Registers are given by their numbers. */
#define WITH_VALUE(operation, to, value) INSTRUCTION(BPF_ALU64 | (operation), to, 0, 0, value)
#define WITH_REGISTER(operation, to, from) \
	INSTRUCTION(BPF_ALU64 | BPF_X | (operation), to, from, 0, 0)
/* `size` is BPF_W or BPF_DW. */
#define LOAD(size, to, base, offset) INSTRUCTION(BPF_LDX | BPF_MEM | (size), to, base, offset, 0)
#define STORE(size, base, offset, from) \
	INSTRUCTION(BPF_STX | BPF_MEM | (size), base, from, offset, 0)
/* This one takes the room of two. */
#define LOAD_MAP(to, fd) \
	INSTRUCTION(BPF_DW, to, BPF_PSEUDO_MAP_FD, 0, fd), INSTRUCTION(0, 0, 0, 0, 0)
/* Passes over the next `count` instructions if `test`, such as BPF_JEQ, holds. */
#define SKIP_IF(test, tested, value, count) INSTRUCTION(BPF_JMP | (test), tested, 0, count, value)
#define SKIP_IF_REGISTER(test, tested, other, count) \
	INSTRUCTION(BPF_JMP | BPF_X | (test), tested, other, count, 0)
#define CALL(helper) INSTRUCTION(BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper)
/* This one too. */
#define RETURN(value) WITH_VALUE(BPF_MOV, 0, value), INSTRUCTION(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* Makes an array of zeroed elements, and maps it. NULL if that fails. */
void *bpf_array_new(uint32_t count, uint32_t size, int *fd);

/* These yield a descriptor, or a negative errno. */

/* The program declares no licence, so it may call no helper that is kept for code under the GPL. */
int bpf_load(enum bpf_prog_type type, const struct bpf_insn *program, size_t count);
/* The program runs at that tracepoint until the descriptor is closed. */
int bpf_attach_raw(int program, const char *tracepoint);
