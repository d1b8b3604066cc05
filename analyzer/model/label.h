/* Readable names for processes and threads. Each function appends untrusted text to `out`. */
#pragma once

#include "analyzer/model/model.h"
#include "common/base/buffer.h"

/* Its name, made whole from its exec's path where the kernel cut it. Nothing if it has none. */
void label_add_program(struct buffer *out, const struct model *model,
		       const struct process *process);
/* Its command line, shortened to what tells it from its siblings; its name, if that differs; and
 * its folder, if only that does. */
void label_add_process(struct buffer *out, const struct model *model,
		       const struct process *process);
/* Whether it is the main thread, or has no name of its own. */
bool label_is_process_s(const struct model *model, uint32_t utid);
/* If so, its process's label; else "NAME (PROGRAM)". */
void label_add_thread(struct buffer *out, const struct model *model, uint32_t utid);
