#include <linux/cn_proc.h>
#include <linux/connector.h>
#include <linux/netlink.h>
#include <sys/socket.h>

#include "collector/tasks/scope.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

/* No real process has a pid this large. */
#define ALICE 5000001
#define BOB 5000002
#define CAROL 5000003
#define DAVE 5000004

/* The test writes the connector's events to socket pairs, so there are no listener threads. */
struct story {
	struct scope_settings settings;
	struct note_buffer notes;
	struct scope scope;
	int fork_exit_fd, exec_fd;
};

static void begin(struct story *story, struct scope_settings settings)
{
	int forks[2], execs[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, forks) < 0 ||
	    socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, execs) < 0)
		abort();
	*story = (struct story){ .settings = settings,
				 .fork_exit_fd = forks[1],
				 .exec_fd = execs[1] };
	story->scope = (struct scope){
		.settings = &story->settings,
		.notes = &story->notes,
		.has_global_pids = true,
		.connector = { .exec_fds = { execs[0] }, .exec_count = 1, .fork_exit_fd = forks[0] }
	};
	lock_init(&story->scope.lock);
}

static void story_cleanup(struct story *story)
{
	scope_cleanup(&story->scope);
	note_buffer_cleanup(&story->notes);
	close(story->fork_exit_fd);
	close(story->exec_fd);
	free(story->settings.pids.items);
}

static void send_event(struct story *story, int fd, struct proc_event event)
{
	char packet[NLMSG_HDRLEN + sizeof(struct cn_msg) + sizeof(event)] = { 0 };

	memcpy(packet + sizeof(packet) - sizeof(event), &event, sizeof(event));
	ASSERT_INT(write(fd, packet, sizeof(packet)), sizeof(packet));
	scope_read_connector(&story->scope);
}

static void forks(struct story *story, pid_t parent, pid_t pid, pid_t tid)
{
	send_event(story, story->fork_exit_fd,
		   (struct proc_event){ .what = PROC_EVENT_FORK,
					.event_data.fork = { parent, parent, tid, pid } });
}

static void execs(struct story *story, pid_t pid)
{
	send_event(story, story->exec_fd,
		   (struct proc_event){ .what = PROC_EVENT_EXEC, .event_data.exec = { pid, pid } });
}

static bool is_member(const struct story *story, pid_t pid)
{
	return idmap_get(&story->scope.members, pid);
}

static struct scope_settings of_command(enum argv_policy argv)
{
	static char *no_words[] = { NULL };

	return (struct scope_settings){ .command = no_words, .argv = argv };
}

static void the_command_is_the_first_child_and_brings_its_descendants(void)
{
	AUTO(story) struct story story;

	begin(&story, of_command(ARGV_NONE));
	forks(&story, getpid(), ALICE, ALICE);
	forks(&story, ALICE, BOB, BOB);
	forks(&story, getpid(), CAROL, CAROL);
	ASSERT_INT(story.scope.command_pid, ALICE);
	CU_ASSERT(is_member(&story, ALICE) && is_member(&story, BOB));
	CU_ASSERT_FALSE(is_member(&story, CAROL));
}

/* The connector gives a new thread the parent of its process, which may be outside the scope. */
static void a_reused_pid_leaves_the_scope_but_a_new_thread_changes_nothing(void)
{
	AUTO(story) struct story story;

	begin(&story, of_command(ARGV_NONE));
	forks(&story, getpid(), ALICE, ALICE);
	forks(&story, ALICE, BOB, BOB);
	forks(&story, CAROL, BOB, DAVE);
	CU_ASSERT(is_member(&story, BOB));
	forks(&story, CAROL, BOB, BOB);
	CU_ASSERT_FALSE(is_member(&story, BOB));
}

static void an_exit_is_noted_with_its_thread_and_status(void)
{
	AUTO(story) struct story story;

	begin(&story, (struct scope_settings){ 0 });
	send_event(&story, story.fork_exit_fd,
		   (struct proc_event){ .what = PROC_EVENT_EXIT,
					.event_data.exit = { .process_pid = BOB,
							     .process_tgid = ALICE,
							     .exit_code = 768 } });
	ASSERT_NOTES(&story.notes.timed, "exit(5000002,768);");
}

/* The child is a fork of this program, and so has its arguments. */
static void expect_arguments(enum argv_policy policy, pid_t parent, bool are_noted)
{
	AUTO(child) struct child child = child_start("child");
	AUTO(story) struct story story;
	AUTO(buffer) struct buffer text = { 0 };
	AUTO(mem) char *expected = mem_printf("argv(%d)%s=", child.pid, program_invocation_name);

	begin(&story, of_command(policy));
	forks(&story, getpid(), ALICE, ALICE);
	forks(&story, parent, child.pid, child.pid);
	execs(&story, child.pid);
	notes_text(buffer_slice(&story.notes.timed), &text);
	CU_ASSERT(are_noted ? slice_starts_with(buffer_slice(&text), expected) : !text.size);
}

static void arguments_are_read_only_as_the_policy_allows(void)
{
	expect_arguments(ARGV_OF_COMMAND, ALICE, true);
	expect_arguments(ARGV_OF_COMMAND, CAROL, false);
	expect_arguments(ARGV_NONE, ALICE, false);
	expect_arguments(ARGV_OF_ALL, CAROL, true);
}

static void descendants_of_a_pid_are_found_in_any_order_but_percept_is_not(void)
{
	struct scanned_process processes[] = {
		{ CAROL, BOB, false }, { BOB, ALICE, false },	   { ALICE, 1, false },
		{ DAVE, 1, false },    { getpid(), ALICE, false },
	};
	const struct task_scan scan = { .processes = { processes, LENGTH_OF(processes), 0 } };
	AUTO(mem)
	char *expected = mem_printf(
		"scope(5000003,2);scope(5000002,2);scope(5000001,2);scope(%d,3);", getpid());
	AUTO(story) struct story story;

	begin(&story, (struct scope_settings){ 0 });
	*ARRAY_PUSH(story.settings.pids) = ALICE;
	idmap_put(&story.scope.members, ALICE, 1);
	scope_note_members(&story.scope, &scan, &story.notes);
	ASSERT_NOTES(&story.notes.timed, expected);
}

static void a_process_that_joins_the_cgroup_is_noted_once(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(story) struct story story;

	begin(&story, (struct scope_settings){ .cgroup = folder.path });
	story.scope.cgroup = mem_string(folder.path);
	temp_folder_write(&folder, "cgroup.procs", "5000001\n");
	scope_sample(&story.scope);
	ASSERT_NOTES(&story.notes.timed, "scope(5000001,2);");
	temp_folder_write(&folder, "cgroup.procs", "5000001\n5000002\n");
	scope_sample(&story.scope);
	ASSERT_NOTES(&story.notes.timed, "scope(5000002,2);");
}

static void a_client_is_marked_as_percept_only_for_the_whole_machine(void)
{
	AUTO(story) struct story machine, command;

	begin(&machine, (struct scope_settings){ 0 });
	begin(&command, of_command(ARGV_NONE));
	scope_note_self(&machine.scope, ALICE);
	scope_note_self(&command.scope, ALICE);
	ASSERT_NOTES(&machine.notes.timed, "scope(5000001,3);");
	ASSERT_NOTES(&command.notes.timed, "");
}

SUITE("scope", TEST(the_command_is_the_first_child_and_brings_its_descendants),
      TEST(a_reused_pid_leaves_the_scope_but_a_new_thread_changes_nothing),
      TEST(an_exit_is_noted_with_its_thread_and_status),
      TEST(arguments_are_read_only_as_the_policy_allows),
      TEST(descendants_of_a_pid_are_found_in_any_order_but_percept_is_not),
      TEST(a_process_that_joins_the_cgroup_is_noted_once),
      TEST(a_client_is_marked_as_percept_only_for_the_whole_machine));
