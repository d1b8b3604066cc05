#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "collector/control/control.h"
#include "collector/recorder_requests.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

/* A recorder that has only a session and a trace marker, both in the folder. */
struct story {
	struct temp_folder folder;
	struct session_location location;
	struct settings settings;
	struct instance instance;
	struct recorder recorder;
};

static void begin(struct story *story)
{
	struct recorder *recorder = &story->recorder;

	*story = (struct story){ .folder = temp_folder_new(),
				 .location.name = "test",
				 .settings.invoker.uid = geteuid() };
	*recorder = (struct recorder){ .settings = &story->settings,
				       .instance = &story->instance,
				       .wakeup_fd = wakeup_fd_new(),
				       .stop_client_fd = -1 };
	snprintf(story->location.folder, sizeof(story->location.folder), "%s", story->folder.path);
	story->instance.marker = open(temp_folder_path(&story->folder, "marker"),
				      O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (session_acquire(&recorder->session, story->location, &story->settings.invoker,
			    &(struct error){ 0 }) < 0)
		abort();
}

static void story_cleanup(struct story *story)
{
	session_release(&story->recorder.session, false);
	fd_cleanup(&story->recorder.stop_client_fd);
	close(story->recorder.wakeup_fd);
	close(story->instance.marker);
	temp_folder_cleanup(&story->folder);
}

/* Yields the reply's rc, or -EAGAIN if the connection is kept open without a reply. */
static int serve(struct story *story, enum request_kind kind, const char *text)
{
	uint32_t header[] = { SESSION_PROTOCOL, kind };
	const struct iovec parts[] = { { header, sizeof(header) }, { (char *)text, strlen(text) } };
	AUTO(fd) int connection = session_connect(story->location, &(struct error){ 0 });
	struct session_state reply = { .rc = -EPIPE };

	ASSERT_INT(writev(connection, parts, LENGTH_OF(parts)), sizeof(header) + strlen(text));
	recorder_requests_serve(&story->recorder);
	return recv(connection, &reply, sizeof(reply), MSG_DONTWAIT) < 0 ? -errno : reply.rc;
}

static void a_mark_goes_to_the_trace_marker_unless_it_is_too_long(void)
{
	AUTO(mem) char *too_long = mem_printf("%0*d", MARKER_MAX_BYTES + 1, 0);
	AUTO(story) struct story story;

	begin(&story);
	ASSERT_INT(serve(&story, REQUEST_MARK, too_long), -EINVAL);
	ASSERT_TEXT(temp_folder_read(&story.folder, "marker"), "");
	ASSERT_INT(serve(&story, REQUEST_MARK, "linking"), 0);
	CU_ASSERT_PTR_NOT_NULL(strstr(temp_folder_read(&story.folder, "marker"), "linking"));
}

static void a_stop_wakes_the_loop_and_gets_no_reply_yet(void)
{
	AUTO(story) struct story story;

	begin(&story);
	ASSERT_INT(serve(&story, REQUEST_STOP, ""), -EAGAIN);
	ASSERT_TEXT(story.recorder.stop_reason, "stop");
	CU_ASSERT(wakeup_fd_wait(story.recorder.wakeup_fd, 0));
}

static void a_stop_does_not_replace_an_earlier_reason(void)
{
	AUTO(story) struct story story;

	begin(&story);
	recorder_request_stop(&story.recorder, STOP_DURATION);
	ASSERT_INT(serve(&story, REQUEST_STOP, ""), -EAGAIN);
	ASSERT_TEXT(story.recorder.stop_reason, "duration");
}

SUITE("recorder_requests", TEST(a_mark_goes_to_the_trace_marker_unless_it_is_too_long),
      TEST(a_stop_wakes_the_loop_and_gets_no_reply_yet),
      TEST(a_stop_does_not_replace_an_earlier_reason));
