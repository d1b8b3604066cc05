#include "cli/recording.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "cli/message.h"
#include "cli/overwrite.h"
#include "collector/launch.h"
#include "collector/probes/allocators.h"
#include "collector/samples/sampler.h"
#include "collector/spool/output.h"
#include "collector/tracefs/profile.h"
#include "common/base/outfile.h"
#include "common/base/units.h"

#define LEAST_SIZE_LIMIT (64 << 10)
#define LEAST_BUFFER (4 << 10)

const struct option_spec session_options[] = {
	{ "session", 0, "NAME", "one recording runs at a time under each name (default: default)" },
	{ 0 },
};

const struct option_spec capture_options[] = {
	{ "profile", 0, "LIST",
	  "what to record, from procs, io, code, block, scheduler, stacks, timers, irq, memory "
	  "(default: procs,io, and with a scope code); +block adds to the default, and -code takes "
	  "from it" },
	{ "buffer-size", 0, "SIZE", "the kernel's buffer for each CPU (default: up to 8M)" },
	{ "pid", 'p', "PID", "the scope is this process and its descendants; repeatable" },
	{ "cgroup", 0, "PATH", "the scope is the processes of this cgroup" },
	{ "all-argv", 0, NULL, "store every process's arguments, which may hold secrets" },
	{ "as-root", 0, NULL, "under sudo, run the command and own the outputs as root" },
	{ "duration", 'd', "T", "stop after this long" },
	{ "max-events", 0, "N", "stop soon after this many events" },
	{ 0 },
};

const struct option_spec file_options[] = {
	{ "max-size", 0, "SIZE", "stop before the file is larger than this" },
	{ "until-exit", 0, "PID", "stop when this process ends" },
	{ "ring", 0, "SIZE", "keep only the newest SIZE of data; see \"percept snapshot\"" },
	{ "no-argv", 0, NULL,
	  "do not store the arguments of the command and its descendants, nor by default their "
	  "stacks" },
	{ "spans", 0, NULL, "give the command a descriptor for spans, in $" SPANS_VARIABLE },
	{ "html", 0, "FILE", "after the command, write the report as a page too" },
	{ "alloc", 0, "BINARY",
	  "trace this file's malloc, free and the like; or BINARY:SYMBOL=malloc,SYMBOL=free" },
	{ "alloc-min", 0, "SIZE", "keep only the blocks of this size or more" },
	{ 0 },
};

const struct option_spec function_options[] = {
	{ "func", 0, "BINARY:SYMBOL", "trace calls of this function, or of a glob; repeatable" },
	{ "sig", 0, "TYPES", "its arguments and result, such as '(int,str):long'" },
	{ "where", 0, "CONDITION", "keep the calls that pass, such as 'arg1 > 100'" },
	{ "max-calls", 0, "N", "stop tracing calls after this many" },
	{ "max-rate", 0, "N",
	  "turn off a probe that stays above N calls a second (default: 25k; 0: never)" },
	{ 0 },
};

const char *recording_session(const struct args *args)
{
	const char *name = args_value(args, "session");

	return name ? name : SESSION_DEFAULT;
}

static int parse_pid(const struct given_option *option, pid_t *pid, struct error *err)
{
	char *end;
	long number = strtol(option->value, &end, 10);

	if (*end || number <= 0 || number > INT32_MAX)
		return error_misuse(err, "--%s takes a process id, not \"%s\"", option->name,
				    option->value);
	*pid = (pid_t)number;
	return 0;
}

static int read_size(const struct args *args, const char *name, int64_t least, int64_t *out,
		     struct error *err)
{
	int rc = args_size(args, name, out, err);

	if (rc == 0 && args_has(args, name) && *out < least)
		return error_misuse(err, "--%s must be at least %s", name, units_size(least).text);
	return rc;
}

static int read_limits(const struct args *args, struct settings *settings, struct error *err)
{
	int rc = args_duration(args, "duration", &settings->duration_ns, err);

	if (rc == 0)
		rc = args_count(args, "max-events", &settings->max_events, err);
	if (rc == 0 && ((args_has(args, "duration") && !settings->duration_ns) ||
			(args_has(args, "max-events") && !settings->max_events)))
		return error_misuse(err, "a limit of 0 would record nothing");
	if (rc == 0)
		rc = read_size(args, "buffer-size", LEAST_BUFFER, &settings->buffer_bytes, err);
	if (rc == 0)
		rc = read_size(args, "max-size", LEAST_SIZE_LIMIT, &settings->max_bytes, err);
	if (rc == 0)
		rc = read_size(args, "ring", LEAST_SIZE_LIMIT, &settings->ring_bytes, err);
	ARRAY_EACH(option, args->options) {
		if (rc == 0 && strcmp(option->name, "pid") == 0)
			rc = parse_pid(option, ARRAY_PUSH(settings->scope.pids), err);
		else if (rc == 0 && strcmp(option->name, "until-exit") == 0)
			rc = parse_pid(option, &settings->until_exit, err);
	}
	return rc;
}

/* Stacks name files and peers, which one who withholds the arguments may not want stored. */
static unsigned default_profile(const struct args *args, const struct settings *settings)
{
	bool suits_code = settings->path && !scope_is_whole_machine(&settings->scope) &&
			  !args_has(args, "no-argv");

	return PROFILE_DEFAULT | (suits_code && sampler_suits_default() ? PROFILE_CODE : 0);
}

/* A live view, which has no path, has no use for user stacks. */
static int read_profile(const struct args *args, struct settings *settings, struct error *err)
{
	const char *list = args_value(args, "profile");

	settings->profile = default_profile(args, settings);
	settings->has_chosen_profile = list != NULL;

	int rc = list ? profile_parse(list, &settings->profile, err) : 0;

	if (rc == 0 && !settings->path && (settings->profile & PROFILE_CODE)) {
		error_describe(err, true, "the live view takes no user stacks");
		return error_remedy(err, -EINVAL,
				    "Record with \"percept start\", for \"percept code\".");
	}
	return rc;
}

static int check_conflicts(const struct args *args, struct error *err)
{
	static const char *const pairs[][2] = { { "all-argv", "no-argv" }, { "ring", "max-size" } };
	static const char *const for_a_command[] = { "spans", "html" }, *const scopes[] = {
		"pid", "cgroup"
	};

	for (size_t i = 0; i < 2; i++) {
		if (args_has(args, pairs[i][0]) && args_has(args, pairs[i][1]))
			return error_misuse(err, "--%s and --%s exclude each other", pairs[i][0],
					    pairs[i][1]);
		if (!args->tail && args_has(args, for_a_command[i]))
			return error_misuse(err, "--%s needs a command to run", for_a_command[i]);
		if (args->tail && args_has(args, scopes[i]))
			return error_misuse(err,
					    "--%s sets the scope, and so does a command: give one",
					    scopes[i]);
	}
	return 0;
}

static void replace(char **text, const char *value)
{
	free(*text);
	*text = mem_string(value);
}

int recording_functions(const struct args *args, const char *program, struct probe_settings *probes,
			struct error *err)
{
	struct probe_request *last =
		probes->requests.count ? &probes->requests.items[probes->requests.count - 1] : NULL;
	const char *signature = "", *where = "";
	int rc = 0;

	ARRAY_EACH(option, args->options) {
		bool is_signature = strcmp(option->name, "sig") == 0;

		if (strcmp(option->name, "func") == 0) {
			rc = probe_settings_add(probes, option->value, program, err);
			if (rc < 0)
				return rc;
			last = &probes->requests.items[probes->requests.count - 1];
			replace(&last->signature, signature);
			replace(&last->where, where);
		} else if (is_signature || strcmp(option->name, "where") == 0) {
			if (last)
				replace(is_signature ? &last->signature : &last->where,
					option->value);
			else
				*(is_signature ? &signature : &where) = option->value;
		}
	}
	if (!last && (*signature || *where))
		return error_misuse(err, "--sig and --where describe a function: add --func");
	ARRAY_EACH(request, probes->requests)
		rc = rc < 0 ? rc : probe_request_check(request, err);
	return rc;
}

static int read_allocators(const struct args *args, struct probe_settings *probes,
			   struct error *err)
{
	int rc = args_size(args, "alloc-min", &probes->alloc_min_bytes, err);

	if (rc == 0 && args_has(args, "alloc-min") && !args_has(args, "alloc"))
		return error_misuse(err, "--alloc-min filters allocations: add --alloc BINARY");
	ARRAY_EACH(option, args->options)
		if (rc == 0 && strcmp(option->name, "alloc") == 0)
			rc = allocators_add(probes, option->value, err);
	return rc < 0 ? rc : allocators_check(probes, err);
}

static void warn(const char *text)
{
	message_print("warning: %s", text);
}

static int protect_program(const char *program, const char *recording, const char *page,
			   struct error *err)
{
	int rc = overwrite_check_recording(program, recording, err);

	return rc < 0 ? rc : overwrite_check_input(program, page, err);
}

static int check_outputs(const struct settings *settings, const char *page, struct error *err)
{
	char *const *command = settings->scope.command;
	int rc = overwrite_check_outputs(settings->path, page, err);

	/* A name with no slash is looked for in PATH, and is not the file of that name here. */
	if (rc == 0 && command && strchr(command[0], '/'))
		rc = protect_program(command[0], settings->path, page, err);
	ARRAY_EACH(request, settings->probes.requests)
		if (rc == 0)
			rc = protect_program(request->binary, settings->path, page, err);
	return rc;
}

int recording_settings(const struct args *args, const char *path, struct settings *settings,
		       struct error *err)
{
	settings->session = recording_session(args);
	settings->path = path;
	settings->invoker = args_has(args, "as-root")
				    ? (struct invoker){ .uid = geteuid(), .gid = getegid() }
				    : invoker_find();
	settings->scope.command = args->tail;
	settings->scope.cgroup = args_value(args, "cgroup");
	settings->scope.argv = args_has(args, "all-argv")		  ? ARGV_OF_ALL
			       : args->tail && !args_has(args, "no-argv") ? ARGV_OF_COMMAND
									  : ARGV_NONE;
	settings->needs_tracefs = args_has(args, "spans");
	settings->probes.max_rate = PROBES_DEFAULT_MAX_RATE;
	/* After a command, the summary gives the warnings. */
	settings->warn = args->tail ? NULL : warn;

	int rc = check_conflicts(args, err);

	if (rc == 0 && path && !*path)
		return error_misuse(err, "the recording's name is empty");
	if (rc == 0)
		rc = read_limits(args, settings, err);
	if (rc == 0)
		rc = read_profile(args, settings, err);
	if (rc == 0)
		rc = args_count(args, "max-calls", &settings->probes.max_calls, err);
	if (rc == 0)
		rc = args_count(args, "max-rate", &settings->probes.max_rate, err);
	if (rc == 0)
		rc = recording_functions(args, args->tail ? args->tail[0] : NULL, &settings->probes,
					 err);
	if (rc == 0)
		rc = read_allocators(args, &settings->probes, err);
	return rc < 0 || !path ? rc : check_outputs(settings, args_value(args, "html"), err);
}

int recording_catch_signals(void)
{
	static const int caught[] = { SIGINT,  SIGTERM, SIGHUP,	 SIGQUIT,
				      SIGUSR1, SIGUSR2, SIGCHLD, SIGWINCH };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < LENGTH_OF(caught); i++)
		sigaddset(&signals, caught[i]);

	int fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);

	sigaddset(&signals, SIGXFSZ);
	sigaddset(&signals, SIGPIPE);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return fd;
}

bool recording_signal_stops(int number)
{
	return number == SIGINT || number == SIGTERM || number == SIGHUP || number == SIGQUIT;
}

int recording_snapshot(struct session_location session, const struct excerpt *excerpt,
		       const char *path, const struct invoker *invoker,
		       struct tracefile_finished *finished, struct error *err)
{
	struct slice bytes = { (const char *)excerpt, excerpt ? sizeof(*excerpt) : 0 };
	struct session_state reply;

	invoker_begin_acting(invoker);

	AUTO(fd) int spool = output_scratch(outfile_is_stream(path) ? NULL : path, err);

	invoker_end_acting(invoker);

	int rc = spool < 0
			 ? spool
			 : control_ask(session, &(struct request){ REQUEST_SNAPSHOT, bytes, spool },
				       &reply, err);
	AUTO(mem) char *part = rc < 0 ? NULL : mem_printf("%s.part", reply.file);

	if (rc >= 0)
		rc = overwrite_check_input(part, path, err);
	return rc < 0 ? rc : output_finish_as(invoker, spool, path, finished, err);
}

int recording_print_outcome(const struct session_state *outcome, struct error *err)
{
	if (outcome->rc < 0) {
		*err = outcome->err;
		return outcome->rc;
	}
	message_print("recorded %s to %s: %s events, %s lost, %s (stop reason: %s)",
		      units_duration(outcome->elapsed_ns).text,
		      strcmp(outcome->file, "-") == 0 ? "stdout" : outcome->file,
		      units_count(outcome->events).text,
		      outcome->lost ? units_count(outcome->lost).text : "none",
		      units_size(outcome->bytes).text, outcome->stop_reason);
	if (outcome->lost)
		message_print("warning: to lose no events, record with a larger --buffer-size");
	return 0;
}
