#include <stdio.h>
#include <sys/stat.h>

#include "collector/control/session.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

static struct session_location in_folder(const struct temp_folder *folder, const char *name)
{
	struct session_location location = { .name = name };

	snprintf(location.folder, sizeof(location.folder), "%s", folder->path);
	return location;
}

static int acquire(struct session *session, struct session_location location, struct error *err)
{
	return session_acquire(session, location, &(struct invoker){ .uid = geteuid() }, err);
}

static void a_session_has_a_private_socket_and_leaves_nothing(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	struct session_location web = in_folder(&folder, "web");
	struct session session = { 0 };
	struct stat status = { 0 };
	struct error err;

	ASSERT_INT(session_connect(web, &err), -ENOENT);
	ASSERT_INT(acquire(&session, web, &err), 0);
	ASSERT_TEXT(temp_folder_list(&folder), "web.lock web.sock ");
	ASSERT_INT(stat(temp_folder_path(&folder, "web.sock"), &status), 0);
	ASSERT_INT(status.st_mode & 0777, 0600);

	AUTO(fd) int connection = session_connect(web, &err);

	CU_ASSERT(connection >= 0);
	session_release(&session, false);
	ASSERT_TEXT(temp_folder_list(&folder), "");
}

static void a_name_is_held_by_one_collector_at_a_time(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	struct session first = { 0 }, second = { 0 };
	struct error err = { 0 };

	ASSERT_INT(acquire(&first, in_folder(&folder, "web"), &err), 0);
	session_publish(&first, &(struct session_state){
					.protocol = SESSION_PROTOCOL, .pid = 42, .file = "a.dat" });
	ASSERT_INT(acquire(&second, in_folder(&folder, "web"), &err), -EBUSY);
	ASSERT_TEXT(err.text, "already started: session \"web\" is recording to a.dat (pid 42)");
	ASSERT_INT(acquire(&second, in_folder(&folder, "db"), &err), 0);
	session_release(&first, false);
	session_release(&second, false);
}

static void the_last_state_is_kept_until_it_is_forgotten(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	struct session_location web = in_folder(&folder, "web");
	struct session session = { 0 };
	struct session_state last = { 0 };

	ASSERT_INT(acquire(&session, web, &(struct error){ 0 }), 0);
	session_publish(&session,
			&(struct session_state){ .protocol = SESSION_PROTOCOL, .events = 7 });
	CU_ASSERT_FALSE(session_read_last(web, false, &last));
	session_release(&session, true);
	CU_ASSERT(session_read_last(web, false, &last));
	ASSERT_INT(last.events, 7);
	CU_ASSERT(session_read_last(web, true, &last));
	CU_ASSERT_FALSE(session_read_last(web, false, &last));
}

static void a_held_lock_without_a_socket_means_try_again(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	struct session session = { 0 };
	struct error err;

	ASSERT_INT(acquire(&session, in_folder(&folder, "web"), &err), 0);
	ASSERT_INT(unlink(temp_folder_path(&folder, "web.sock")), 0);
	ASSERT_INT(session_connect(in_folder(&folder, "web"), &err), -EAGAIN);
	session_release(&session, false);
}

static void a_name_that_is_not_a_plain_word_is_refused(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	AUTO(mem) char *too_long = mem_printf("%065d", 0);
	const char *const names[] = { "", ".hidden", "a/b", "a b", "caf\xc3\xa9", too_long };
	struct error err;

	for (size_t i = 0; i < LENGTH_OF(names); i++) {
		ASSERT_INT(acquire(&(struct session){ 0 }, in_folder(&folder, names[i]), &err),
			   -EINVAL);
		ASSERT_INT(session_connect(in_folder(&folder, names[i]), &err), -EINVAL);
	}
	ASSERT_TEXT(temp_folder_list(&folder), "");
}

static void a_folder_that_others_can_write_is_not_trusted(void)
{
	AUTO(temp_folder) struct temp_folder folder = temp_folder_new();
	struct session session = { 0 }, other = { 0 };
	struct error err;

	ASSERT_INT(acquire(&session, in_folder(&folder, "web"), &err), 0);
	ASSERT_INT(chmod(folder.path, 0770), 0);
	ASSERT_INT(acquire(&other, in_folder(&folder, "db"), &err), -EPERM);
	ASSERT_INT(session_connect(in_folder(&folder, "web"), &err), -ENOENT);
	session_release(&session, false);
}

SUITE("session", TEST(a_session_has_a_private_socket_and_leaves_nothing),
      TEST(a_name_is_held_by_one_collector_at_a_time),
      TEST(the_last_state_is_kept_until_it_is_forgotten),
      TEST(a_held_lock_without_a_socket_means_try_again),
      TEST(a_name_that_is_not_a_plain_word_is_refused),
      TEST(a_folder_that_others_can_write_is_not_trusted));
