#include "collector/mirror.h"

#include <sys/mman.h>

static int replace_spool(struct recorder *recorder, struct error *err)
{
	int fd = output_new_spool(&recorder->output, err);

	if (fd < 0)
		return fd;

	int rc = journal_move(recorder->journal, fd, err);

	output_adopt_spool(&recorder->output, fd, rc == 0);
	return rc;
}

bool mirror_is_behind(struct recorder *recorder, struct error *warning)
{
	if (!journal_spool_is_behind(recorder->journal, warning))
		return false;
	error_prefix(warning, "the ring is only in memory, so a crash would lose it");
	return true;
}

/* Whoever reads the spool after a crash must not take its end for the moment of the crash. */
static void warn_once(struct recorder *recorder)
{
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	struct error cause;

	if (recorder->has_warned_of_mirror || !journal_spool_is_behind(recorder->journal, &cause))
		return;
	recorder->has_warned_of_mirror = true;
	note_buffer_warn(
		&notes,
		"This file stopped following its ring (%s), and what came later is missing.",
		cause.text);
	output_release_reserve(&recorder->output);
	journal_annotate_spool(recorder->journal, buffer_slice(&notes.permanent));
	if (recorder->settings->warn && mirror_is_behind(recorder, &cause))
		recorder->settings->warn(cause.text);
}

void mirror_maintain(struct recorder *recorder)
{
	struct error err;

	if (journal_wants_new_spool(recorder->journal)) {
		/* The copy takes long, and the workload should not have to wait for it. */
		thread_lower_priority();

		int rc = replace_spool(recorder, &err);

		thread_raise_priority();
		if (rc < 0)
			journal_leave_spool(recorder->journal, &err);
		else
			recorder->has_warned_of_mirror = false;
	}
	warn_once(recorder);
}

void mirror_finish(struct recorder *recorder)
{
	struct error err;

	if (replace_spool(recorder, &err) == 0)
		return;

	AUTO(fd) int fd = memfd_create("percept-ring", MFD_CLOEXEC);
	int rc = fd < 0 ? error_errno(&err, "cannot copy the ring")
			: journal_move(recorder->journal, fd, &err);

	if (rc < 0)
		journal_fail(recorder->journal, &err);
	else
		output_adopt_unnamed(&recorder->output, fd_take(&fd));
}
