#include <stdio.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/recording.h"
#include "cli/serve/backend.h"
#include "cli/serve/server.h"
#include "common/base/linkage.h"

static const struct option_spec options[] = {
	{ "listen", 0, "ADDRESS",
	  "HOST:PORT or PORT; port 0 is any (default: " ACCESS_DEFAULT_ADDRESS ")" },
	{ "token-file", 0, "FILE", "take the token from its first line, in place of a random one" },
	{ "allow-probes", 0, NULL,
	  "let the page trace functions of the files that the scope has mapped" },
	{ 0 },
};

static void announce(const struct access *access)
{
	AUTO(buffer) struct buffer url = { 0 };

	access_add_url(&url, access);
	if (!access->is_loopback)
		message_print("warning: other machines can reach this, and the token and the page "
			      "are not encrypted; \"ssh -L\" is safer");
	message_print("serving; Ctrl-C ends it. Open this:");
	puts(buffer_text(&url));
	fflush(stdout);
}

static int run(const struct args *args, struct error *err)
{
	AUTO(settings) struct settings settings = { 0 };
	/* A look at the machine must not stand in the way of a recording. */
	AUTO(mem) char *session = mem_printf("serve-%d", getpid());
	struct access access = { 0 };
	int rc = linkage_check_loading("serving", "libmicrohttpd", err);

	if (rc == 0)
		rc = recording_settings(args, NULL, &settings, err);
	if (rc == 0)
		rc = access_set_token(&access, args_value(args, "token-file"), &settings.invoker,
				      err);

	AUTO(fd)
	int listener =
		rc < 0 ? rc
		       : access_listen(&access,
				       args_value(args, "listen") ?: ACCESS_DEFAULT_ADDRESS, err);

	if (listener < 0)
		return listener;

	AUTO(fd) int signals = recording_catch_signals();
	AUTO(server) struct server server = { 0 };
	AUTO(backend) struct backend *backend = NULL;

	rc = server_start(&server, listener, &access, err);
	fd_cleanup(&listener);
	settings.session = args_has(args, "session") ? settings.session : session;
	settings.helper = server.pid;
	if (rc == 0)
		rc = backend_start(&settings, &server.bridge, args_has(args, "allow-probes"),
				   &backend, err);
	if (rc < 0)
		return rc;
	announce(&access);
	return backend_run(backend, signals, err);
}

const struct command serve_command = {
	.name = "serve",
	.group = GROUP_RECORD,
	.summary = "serve a live page, and metrics for Prometheus",
	.usage = "[--listen ADDRESS] [OPTIONS]",
	.description =
		"Records as \"percept top\" does, and prints a URL with a token. The page shows "
		"the "
		"cores wanted and got, CPUs, findings, pools, cgroups, execs and exits, and traced "
		"functions; it can freeze the last seconds as a full page or a recording. /metrics "
		"is for Prometheus. Every request needs the token, as ?token= or as a bearer "
		"header.\n\n"
		"HTTP is handled by a process with no privilege. From another machine, use ssh -L "
		"7470:127.0.0.1:7470.",
	.examples = "# the whole machine\npercept serve\n"
		    "# one service, whose functions the page may trace\n"
		    "percept serve --pid 4242 --allow-probes\n"
		    "# for Prometheus\npercept serve --token-file /etc/percept.token",
	.options = { options, capture_options, function_options, session_options },
	.run = run,
};
