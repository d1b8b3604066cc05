/* The function, the line and the object with most of the weight of some samples. */
#pragma once

#include "analyzer/derive/samples.h"
#include "common/base/array.h"

/* Fewer running samples than this could all be chance. */
#define LEAST_WORK_SAMPLES 5

#define NODE_WITH_NAMES "node --perf-basic-prof --interpreted-frames-native-stack"
#define JAVA_WITH_NAMES \
	"java -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit"
#define JIT_REMEDY "record again with " NODE_WITH_NAMES ", or " JAVA_WITH_NAMES

struct witness {
	const struct sample *sample;
	const struct stack *stack;
	double weight;
	uint32_t utid;
};

typedef ARRAY(struct witness) witness_list;

struct place {
	const struct frame *frame; /* the user's; NULL if none stands out */
	const struct frame
		*caller;     /* the user's function that called it for most of that; or NULL */
	double share;	     /* that function's */
	bool is_in_kernel;   /* for most of that */
	bool is_unnamed_jit; /* no function stands out, as most are a JIT compiler's and have no
				name */
	bool is_for_result;  /* it waits for a future or a channel, and at no lock */
	const struct frame *leaf;	  /* the innermost frame under it, in the heaviest sample */
	const struct wait_object *object; /* of a wait, if one stands out and has a name; or NULL */
	const char *call;		  /* the system call that waited for it, or NULL */
	uint32_t stack_id;		  /* of the heaviest sample there, or 0 */
};

/* The next function of the user's, outward from the user's frame; or NULL. */
const struct frame *place_caller_in(const struct stack *stack);

/* All is borrowed from the samples. It drops the witnesses of other places. */
struct place place_of(const struct samples *samples, witness_list *witnesses);
