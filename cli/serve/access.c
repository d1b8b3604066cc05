#include "cli/serve/access.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "common/base/cleanup.h"
#include "common/base/mem.h"

#define DIGITS "0123456789"
#define BACKLOG 64
/* Small, so that a reader who is slow soon falls behind the broadcast. */
#define SEND_BUFFER_BYTES (64 << 10)
#define RANDOM_BYTES 16
#define BEARER "Bearer "

/* Yields the host without its brackets, and sets *port to what follows the colon, or to "". */
static struct slice split_address(const char *address, const char **port)
{
	bool has_brackets = *address == '[' && strchr(address, ']');
	struct slice host = { address + has_brackets,
			      strcspn(address + has_brackets, has_brackets ? "]" : ":") };

	*port = host.data + host.size + has_brackets;
	*port += **port == ':';
	return host;
}

static bool is_port(const char *text)
{
	return *text && !text[strspn(text, DIGITS)] && strtol(text, NULL, 10) <= UINT16_MAX;
}

/* 1 for a loopback address, 0 for another, and -1 for what is no address. */
static int classify(const char *host)
{
	struct in6_addr six;
	struct in_addr four;

	if (inet_pton(AF_INET, host, &four) == 1)
		return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return inet_pton(AF_INET6, host, &six) == 1 ? IN6_IS_ADDR_LOOPBACK(&six) : -1;
}

static int bind_to(struct access *access, const struct addrinfo *found)
{
	AUTO(fd) int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_storage bound;
	socklen_t size = sizeof(bound);
	char host[NI_MAXHOST], port[NI_MAXSERV];

	setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int));
	setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){ SEND_BUFFER_BYTES }, sizeof(int));
	/* A quiet stream would take minutes to fill even that, for a peer that is stuck or gone. */
	setsockopt(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, &(int){ ACCESS_TIMEOUT_S * 1000 },
		   sizeof(int));
	if (fd < 0 || bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, BACKLOG) < 0 ||
	    getsockname(fd, (struct sockaddr *)&bound, &size) < 0)
		return -errno;
	getnameinfo((struct sockaddr *)&bound, size, host, sizeof(host), port, sizeof(port),
		    NI_NUMERICHOST | NI_NUMERICSERV);
	access->port = (int)strtol(port, NULL, 10);
	access->is_loopback = classify(host) == 1;
	return fd_take(&fd);
}

int access_listen(struct access *access, const char *address, struct error *err)
{
	const char *port, *default_port;
	struct slice default_host = split_address(ACCESS_DEFAULT_ADDRESS, &default_port);
	struct slice host = split_address(address, &port);
	struct addrinfo *found = NULL;

	if (!address[strspn(address, DIGITS)]) {
		port = address;
		host.size = 0;
	}
	host = host.size ? host : default_host;
	port = *port ? port : default_port;
	snprintf(access->host, sizeof(access->host), "%.*s", (int)host.size, host.data);
	if (!is_port(port) ||
	    getaddrinfo(access->host, port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM },
			&found)) {
		error_describe(err, true, "\"%s\" is no address to listen on", address);
		return error_remedy(err, -EINVAL,
				    "Write it like 127.0.0.1:7470, [::1]:7470 or 7470.");
	}

	int fd = bind_to(access, found);

	freeaddrinfo(found);
	if (fd >= 0)
		return fd;
	error_describe(err, false, "cannot listen on %s: %s", address, strerror(-fd));
	return error_remedy(err, fd, "Choose another with --listen; port 0 takes a free one.");
}

static int make_token(struct access *access, struct error *err)
{
	unsigned char bytes[RANDOM_BYTES];

	if (getrandom(bytes, sizeof(bytes), 0) != sizeof(bytes))
		return error_errno(err, "cannot make a token");
	for (size_t i = 0; i < sizeof(bytes); i++)
		snprintf(&access->token[2 * i], 3, "%02x", bytes[i]);
	return 0;
}

int access_set_token(struct access *access, const char *path, const struct invoker *invoker,
		     struct error *err)
{
	char line[sizeof(access->token) + 2] = "";

	if (!path)
		return make_token(access, err);
	invoker_begin_acting(invoker);

	FILE *file = fopen(path, "re");
	int rc = file ? 0 : error_errno(err, "cannot read the token in %s", path);

	invoker_end_acting(invoker);
	if (file) {
		(void)!fgets(line, sizeof(line), file);
		fclose(file);
	}

	const char *token = line + strspn(line, " \t");
	size_t size = 0;

	while (isgraph((unsigned char)token[size]))
		size++;
	if (rc == 0 && (!size || size >= sizeof(access->token) ||
			token[size + strspn(token + size, " \t\r\n")]))
		rc = error_set(err, -EINVAL,
			       "the first line of %s is not one word of up to %zu bytes", path,
			       sizeof(access->token) - 1);
	if (rc < 0)
		return error_remedy(err, rc, "Make one: (umask 077; openssl rand -hex 16 >FILE)");
	snprintf(access->token, sizeof(access->token), "%.*s", (int)size, token);
	return 0;
}

void access_add_url(struct buffer *out, const struct access *access)
{
	buffer_printf(out,
		      strchr(access->host, ':') ? "http://[%s]:%d/?token=" : "http://%s:%d/?token=",
		      access->host, access->port);
	for (const char *at = access->token; *at; at++)
		buffer_printf(out,
			      isalnum((unsigned char)*at) || strchr("-._~", *at) ? "%c" : "%%%02X",
			      *at);
}

/*
 * Another site can point a name of its own at this address, so only known names pass. Any port
 * does, because `ssh -L` may change it.
 */
bool access_allows_site(const struct access *access, const char *host, const char *origin)
{
	char own_name[256] = "";
	const char *port;

	if (!host)
		return false;

	struct slice part = split_address(host, &port);
	AUTO(mem) char *name = mem_copy(part.data, part.size);
	const char *site = origin ? strstr(origin, "://") : NULL;

	if ((*port && !is_port(port)) ||
	    (origin && (!site || strcasecmp(site + strlen("://"), host) != 0)))
		return false;
	if (classify(name) == 1 || strcasecmp(name, "localhost") == 0 ||
	    strcasecmp(name, access->host) == 0)
		return true;
	gethostname(own_name, sizeof(own_name) - 1);
	return !access->is_loopback && (classify(name) == 0 || strcasecmp(name, own_name) == 0);
}

/* Its time does not depend on where the first difference is. */
static bool is_token(const struct access *access, const char *text)
{
	size_t size = strlen(access->token);
	volatile unsigned char difference = 0;

	if (!text || strlen(text) != size)
		return false;
	for (size_t i = 0; i < size; i++)
		difference |= text[i] ^ access->token[i];
	return !difference;
}

bool access_allows_token(const struct access *access, const char *token, const char *authorization)
{
	return is_token(access, token) ||
	       (authorization && strncasecmp(authorization, BEARER, strlen(BEARER)) == 0 &&
		is_token(access, authorization + strlen(BEARER)));
}
