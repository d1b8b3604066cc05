#include "cli/serve/http.h"

#include "cli/serve/endpoints.h"
#include "collector/os/lock.h"
#include "common/base/clock.h"
#include "common/base/mem.h"
#include "common/base/text.h"

#define MAX_HEAD_BYTES (32 << 10)
#define MAX_BODY_BYTES 4096
#define STREAM_BLOCK_BYTES (32 << 10)
#define STATUS_TOO_LARGE 413

static void forget_stranger(struct http_server *server, const struct MHD_Connection *connection)
{
	LOCKED(server);

	for (size_t i = 0; i < HTTP_MAX_STRANGERS; i++)
		if (server->strangers[i].connection == connection)
			server->strangers[i].connection = NULL;
}

static void note_connection(void *context, struct MHD_Connection *connection, void **state UNUSED,
			    enum MHD_ConnectionNotificationCode code)
{
	struct http_server *server = context;

	if (code != MHD_CONNECTION_NOTIFY_STARTED) {
		forget_stranger(server, connection);
		return;
	}

	int fd = server->mhd->get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)
			 ->connect_fd;
	struct stranger *slot = server->strangers;
	LOCKED(server);

	/* With no slot free the oldest goes, so that strangers cannot keep a scrape out. */
	for (size_t i = 1; i < HTTP_MAX_STRANGERS && slot->connection; i++)
		if (!server->strangers[i].connection ||
		    server->strangers[i].since_ts < slot->since_ts)
			slot = &server->strangers[i];
	if (slot->connection)
		shutdown(slot->fd, SHUT_RDWR);
	*slot = (struct stranger){ connection, fd, clock_now_ns() };
}

void http_server_tick(struct http_server *server)
{
	LOCKED(server);

	for (size_t i = 0; i < HTTP_MAX_STRANGERS; i++) {
		struct stranger *stranger = &server->strangers[i];

		if (stranger->connection &&
		    clock_now_ns() - stranger->since_ts > ACCESS_TIMEOUT_S * NS_PER_S) {
			shutdown(stranger->fd, SHUT_RDWR);
			stranger->connection = NULL;
		}
	}
}

struct client {
	struct http_server *server;
	const struct mhd *mhd;
	struct MHD_Connection *connection;
};

static const char *header(const struct client *client, const char *name)
{
	return client->mhd->lookup_connection_value(client->connection, MHD_HEADER_KIND, name);
}

static const char *parameter(void *context, const char *name)
{
	const struct client *client = context;

	return client->mhd->lookup_connection_value(client->connection, MHD_GET_ARGUMENT_KIND,
						    name);
}

static enum MHD_Result send_response(const struct client *client, unsigned status, const char *type,
				     struct MHD_Response *response)
{
	const char *const headers[][2] = {
		{ "Content-Type", type },
		{ "Cache-Control", "no-store" },
		/* The token is in the URL. */
		{ "Referrer-Policy", "same-origin" },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Content-Security-Policy", "frame-ancestors 'none'" },
	};

	if (!response)
		return MHD_NO;
	for (size_t i = 0; i < LENGTH_OF(headers); i++)
		client->mhd->add_response_header(response, headers[i][0], headers[i][1]);
	if (status == MHD_HTTP_UNAUTHORIZED)
		client->mhd->add_response_header(response, "WWW-Authenticate", "Bearer");

	enum MHD_Result result = client->mhd->queue_response(client->connection, status, response);

	client->mhd->destroy_response(response);
	return result;
}

static struct MHD_Response *response_of(const struct client *client, struct buffer *body)
{
	size_t size = body->size;

	return client->mhd->create_response_from_buffer(size, buffer_take(body),
							MHD_RESPMEM_MUST_FREE);
}

static enum MHD_Result refuse(const struct client *client, unsigned status, const char *text)
{
	struct buffer body = { 0 };

	text_add_printable(&body, slice_of(text));
	buffer_add_char(&body, '\n');
	return send_response(client, status, "text/plain; charset=utf-8",
			     response_of(client, &body));
}

static ssize_t read_events(void *viewer, uint64_t position UNUSED, char *bytes, size_t room)
{
	ssize_t size = viewer_read(viewer, bytes, room);

	return size < 0 ? (ssize_t)MHD_CONTENT_READER_END_WITH_ERROR : size;
}

static void end_events(void *viewer)
{
	viewer_free(viewer);
}

static enum MHD_Result stream_events(const struct client *client, const struct endpoint *endpoint)
{
	struct viewer *viewer = viewer_new(client->server->analyst->broadcast);

	if (!viewer)
		return refuse(client, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "there are too many viewers. Close one.");
	return send_response(
		client, MHD_HTTP_OK, endpoint->type,
		client->mhd->create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES,
							   read_events, viewer, end_events));
}

static enum MHD_Result run_endpoint(struct client *client, const struct endpoint *endpoint)
{
	struct exchange exchange = { client->server->analyst, parameter, client, { 0 } };
	struct error err = { 0 };
	int rc = endpoint->run(&exchange, &err);

	if (rc < 0) {
		AUTO(mem) char *text = mem_printf("%s. %s", err.text, err.remedy);

		buffer_cleanup(&exchange.body);
		return refuse(client,
			      rc == -EPERM   ? MHD_HTTP_FORBIDDEN
			      : rc == -EPIPE ? MHD_HTTP_SERVICE_UNAVAILABLE
					     : MHD_HTTP_BAD_REQUEST,
			      text);
	}

	struct MHD_Response *response = response_of(client, &exchange.body);
	AUTO(mem)
	char *disposition = endpoint->file_name
				    ? mem_printf("attachment; filename=%s", endpoint->file_name)
				    : NULL;

	if (response && disposition)
		client->mhd->add_response_header(response, "Content-Disposition", disposition);
	return send_response(client, MHD_HTTP_OK, endpoint->type, response);
}

/* No path reads a body, so each request is answered as soon as its head has come. */
static enum MHD_Result
handle(void *context, struct MHD_Connection *connection, const char *path, const char *method,
       const char *version UNUSED, const char *body UNUSED,
       size_t *body_size UNUSED, /* NOLINT(readability-non-const-parameter) */
       void **state UNUSED)
{
	struct http_server *server = context;
	struct client client = { server, server->mhd, connection };
	const struct endpoint *endpoint = endpoint_find(path);

	if (!access_allows_site(server->access, header(&client, "Host"), header(&client, "Origin")))
		return refuse(&client, MHD_HTTP_FORBIDDEN,
			      "the Host or the Origin is not this server's. Use the URL that "
			      "percept printed.");
	if (!access_allows_token(server->access, parameter(&client, "token"),
				 header(&client, "Authorization")))
		return refuse(&client, MHD_HTTP_UNAUTHORIZED,
			      "the token is missing or wrong. Use the URL that percept printed.");
	if (header(&client, "Transfer-Encoding") ||
	    strtoull(header(&client, "Content-Length") ?: "0", NULL, 10) > MAX_BODY_BYTES)
		return refuse(&client, STATUS_TOO_LARGE,
			      "the body is too large. Parameters go in the URL.");
	forget_stranger(server, connection);
	if (!endpoint)
		return refuse(&client, MHD_HTTP_NOT_FOUND, "there is no such page.");
	if (strcmp(method, endpoint->method) != 0)
		return refuse(&client, MHD_HTTP_METHOD_NOT_ALLOWED,
			      "this page takes another method.");
	return endpoint->run ? run_endpoint(&client, endpoint) : stream_events(&client, endpoint);
}

int http_server_start(struct http_server *server, int listener, struct error *err)
{
	lock_init(&server->lock);
	if (server->mhd->start_daemon(
		    MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
		    NULL, NULL, handle, server, MHD_OPTION_LISTEN_SOCKET, listener,
		    MHD_OPTION_CONNECTION_LIMIT, (unsigned)HTTP_MAX_CLIENTS,
		    MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)ACCESS_TIMEOUT_S,
		    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEAD_BYTES,
		    MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_END))
		return 0;
	return error_set(err, -EIO, "libmicrohttpd does not start");
}
