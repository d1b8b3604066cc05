/* The corpus: each kind generates a family of programs that have the same causes. */
#pragma once

#include "tests/score/program.h"

struct kind {
	const char *name;
	void (*generate)(struct program *program);
	int least_cpus,
		most_cpus; /* beyond these the kind makes no sense, or too large a recording */
};

/* Each ends with an empty entry. */
extern const struct kind healthy_kinds[], single_kinds[], mixed_kinds[], service_kinds[];
