#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "collector/control/control.h"
#include "tests/unit/collector/fixture.h"
#include "tests/unit/suite.h"

/* A collector in a folder of its own, which answers one client on another thread. */
struct server {
	struct temp_folder folder;
	struct session_location location;
	struct session session;
	struct session_state reply;
	struct client_request client;
};

static void begin(struct server *server)
{
	*server = (struct server){ .folder = temp_folder_new(),
				   .location.name = "test",
				   .reply.protocol = SESSION_PROTOCOL,
				   .client = { .connection = -1, .request.fd = -1 } };
	snprintf(server->location.folder, sizeof(server->location.folder), "%s",
		 server->folder.path);
	if (session_acquire(&server->session, server->location,
			    &(struct invoker){ .uid = geteuid() }, &(struct error){ 0 }) < 0)
		abort();
}

static void server_cleanup(struct server *server)
{
	client_request_cleanup(&server->client);
	session_release(&server->session, false);
	temp_folder_cleanup(&server->folder);
}

static void *serve(void *argument)
{
	struct server *server = argument;

	poll(&(struct pollfd){ server->session.listener, POLLIN, 0 }, 1, -1);
	control_accept(server->session.listener, geteuid(), &server->client);
	control_reply(server->client.connection, &server->reply);
	return NULL;
}

static int ask(struct server *server, struct request request, struct session_state *reply,
	       struct error *err)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, serve, server) != 0)
		abort();

	int rc = control_ask(server->location, &request, reply, err);

	pthread_join(thread, NULL);
	return rc;
}

static void a_request_arrives_with_its_bytes_and_its_sender(void)
{
	AUTO(server) struct server server;
	struct session_state reply;

	begin(&server);
	server.reply.events = 7;
	ASSERT_INT(ask(&server, (struct request){ REQUEST_MARK, { "a\0b", 3 }, -1 }, &reply,
		       &(struct error){ 0 }),
		   0);
	ASSERT_INT(reply.events, 7);
	ASSERT_INT(server.client.request.kind, REQUEST_MARK);
	CU_ASSERT(server.client.request.bytes.size == 3 &&
		  memcmp(server.client.request.bytes.data, "a\0b", 3) == 0);
	ASSERT_INT(server.client.request.fd, -1);
	ASSERT_INT(server.client.pid, getpid());
	ASSERT_INT(server.client.uid, geteuid());
}

static void a_descriptor_travels_with_the_request(void)
{
	AUTO(server) struct server server;
	AUTO(fd) int file = memfd_create("snapshot", MFD_CLOEXEC);
	struct session_state reply;

	begin(&server);
	ASSERT_INT(ask(&server, (struct request){ .kind = REQUEST_SNAPSHOT, .fd = file }, &reply,
		       &(struct error){ 0 }),
		   0);
	CU_ASSERT(server.client.request.fd != file);
	ASSERT_INT(write(server.client.request.fd, "spool", 5), 5);
	ASSERT_INT(lseek(file, 0, SEEK_END), 5);
}

static void the_collectors_error_becomes_the_clients(void)
{
	AUTO(server) struct server server;
	struct session_state reply;
	struct error err = { 0 };

	begin(&server);
	server.reply.rc = error_set(&server.reply.err, -ESRCH, "f is not being traced");
	ASSERT_INT(ask(&server, (struct request){ .fd = -1 }, &reply, &err), -ESRCH);
	ASSERT_TEXT(err.text, "f is not being traced");
}

static void a_reply_from_another_release_is_refused(void)
{
	AUTO(server) struct server server;
	struct session_state reply;

	begin(&server);
	server.reply.protocol++;
	ASSERT_INT(ask(&server, (struct request){ .fd = -1 }, &reply, &(struct error){ 0 }),
		   -EPROTO);
}

static void a_request_from_another_release_only_asks_for_the_status(void)
{
	const uint32_t header[] = { SESSION_PROTOCOL + 1, REQUEST_STOP };
	AUTO(server) struct server server;

	begin(&server);

	AUTO(fd) int connection = session_connect(server.location, &(struct error){ 0 });

	ASSERT_INT(write(connection, header, sizeof(header)), sizeof(header));
	CU_ASSERT(control_accept(server.session.listener, geteuid(), &server.client));
	ASSERT_INT(server.client.request.kind, REQUEST_STATUS);
}

static void no_client_or_half_a_header_is_no_request(void)
{
	AUTO(server) struct server server;

	begin(&server);
	CU_ASSERT_FALSE(control_accept(server.session.listener, geteuid(), &server.client));

	AUTO(fd) int connection = session_connect(server.location, &(struct error){ 0 });

	ASSERT_INT(write(connection, "abc", 3), 3);
	CU_ASSERT_FALSE(control_accept(server.session.listener, geteuid(), &server.client));
}

static void a_request_whose_client_gave_up_is_dropped(void)
{
	const uint32_t header[] = { SESSION_PROTOCOL, REQUEST_STOP };
	AUTO(server) struct server server;

	begin(&server);

	int connection = session_connect(server.location, &(struct error){ 0 });

	ASSERT_INT(write(connection, header, sizeof(header)), sizeof(header));
	close(connection);
	CU_ASSERT_FALSE(control_accept(server.session.listener, geteuid(), &server.client));
}

static void a_full_backlog_does_not_block_a_client(void)
{
	AUTO(server) struct server server;
	int connection;

	begin(&server);
	while ((connection = session_connect(server.location, &(struct error){ 0 })) >= 0)
		close(connection);
	ASSERT_INT(connection, -EAGAIN);
}

static void the_longest_request_arrives_whole_and_a_longer_one_is_not_sent(void)
{
	AUTO(server) struct server server;
	AUTO(mem) char *bytes = mem_new(1, CONTROL_MAX_BYTES + 1);
	struct request request = { REQUEST_MARK, { bytes, CONTROL_MAX_BYTES }, -1 };
	struct session_state reply;
	struct error err;

	begin(&server);
	ASSERT_INT(ask(&server, request, &reply, &err), 0);
	ASSERT_INT(server.client.request.bytes.size, CONTROL_MAX_BYTES);
	request.bytes.size++;
	ASSERT_INT(control_ask(server.location, &request, &reply, &err), -EINVAL);
}

static void its_own_process_does_not_wait_for_a_recording_that_has_ended(void)
{
	AUTO(server) struct server server;
	AUTO(fd) int ended = eventfd(1, EFD_CLOEXEC);
	struct request request = { REQUEST_SNAPSHOT, .fd = -1 };
	struct session_state reply;
	struct error err;

	begin(&server);
	ASSERT_INT(control_ask_own(server.location, &request, ended, &reply, &err), -ENOENT);
}

SUITE("control", TEST(its_own_process_does_not_wait_for_a_recording_that_has_ended),
      TEST(a_request_arrives_with_its_bytes_and_its_sender),
      TEST(a_descriptor_travels_with_the_request), TEST(the_collectors_error_becomes_the_clients),
      TEST(a_reply_from_another_release_is_refused),
      TEST(a_request_from_another_release_only_asks_for_the_status),
      TEST(no_client_or_half_a_header_is_no_request),
      TEST(a_request_whose_client_gave_up_is_dropped), TEST(a_full_backlog_does_not_block_a_client),
      TEST(the_longest_request_arrives_whole_and_a_longer_one_is_not_sent));
