#include <fcntl.h>
#include <sys/wait.h>

#include "collector/launch.h"
#include "collector/recorder_state.h"
#include "common/base/clock.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

/* A recorder that has only a socket's name and a trace marker, which is a file in the folder. */
struct story {
	struct temp_folder folder;
	struct instance instance;
	struct recorder recorder;
	struct launch launch;
	struct error err;
};

static void begin(struct story *story)
{
	*story = (struct story){ .folder = temp_folder_new(),
				 .recorder.instance = &story->instance };
	story->recorder.session.socket_path = mem_string("/socket");
	story->instance.marker = open(temp_folder_path(&story->folder, "marker"),
				      O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	launch_init(&story->launch);
}

static void story_cleanup(struct story *story)
{
	close(story->instance.marker);
	free(story->recorder.session.socket_path);
	temp_folder_cleanup(&story->folder);
}

static pid_t launch(struct story *story, const char *const *command)
{
	const struct settings settings = { .scope.command = (char **)command };

	return launch_command(&story->launch, &settings, &story->recorder, &story->err);
}

static int wait_for(pid_t pid)
{
	int status = -1;

	if (pid > 0)
		waitpid(pid, &status, 0);
	return status;
}

static void the_command_is_marked_and_noted_before_it_runs(void)
{
	AUTO(story) struct story story;
	int64_t before_ts = clock_now_ns();

	begin(&story);

	pid_t pid = launch(&story, (const char *[]){ "sh", "-c", "exit 3", NULL });

	ASSERT_INT(story.recorder.command_pid, pid);
	CU_ASSERT(story.recorder.command_ts >= before_ts &&
		  story.recorder.command_ts <= clock_now_ns());
	ASSERT_TEXT(temp_folder_read(&story.folder, "marker"), "percept: command\n");
	ASSERT_INT(wait_for(pid), W_EXITCODE(3, 0));
}

static void the_command_gets_the_limit_that_percept_inherited(void)
{
	AUTO(story) struct story story;

	begin(&story);
	story.launch.descriptors.rlim_cur = 77;
	ASSERT_INT(
		wait_for(launch(&story, (const char *[]){ "sh", "-c", "exit $(ulimit -n)", NULL })),
		W_EXITCODE(77, 0));
}

static void only_with_spans_can_the_command_write_to_the_marker(void)
{
	const char *const command[] = { "sh", "-c",
					"test -f /proc/self/fd/${" SPANS_VARIABLE ":-none}", NULL };
	AUTO(story) struct story story;

	begin(&story);
	ASSERT_INT(wait_for(launch(&story, command)), W_EXITCODE(1, 0));
	story.launch.gives_spans = true;
	ASSERT_INT(wait_for(launch(&story, command)), 0);
}

static void a_missing_program_is_told_from_one_that_cannot_run(void)
{
	AUTO(story) struct story story;

	begin(&story);
	temp_folder_write(&story.folder, "text", "");
	ASSERT_INT(
		launch(&story, (const char *[]){ temp_folder_path(&story.folder, "none"), NULL }),
		-ENOENT);
	ASSERT_INT(
		launch(&story, (const char *[]){ temp_folder_path(&story.folder, "text"), NULL }),
		-ENOEXEC);
	ASSERT_INT(story.recorder.command_pid, 0);
}

SUITE("launch", TEST(the_command_is_marked_and_noted_before_it_runs),
      TEST(the_command_gets_the_limit_that_percept_inherited),
      TEST(only_with_spans_can_the_command_write_to_the_marker),
      TEST(a_missing_program_is_told_from_one_that_cannot_run));
