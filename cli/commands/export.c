#include "analyzer/export/export.h"

#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/derive/redact.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/otlp.h"
#include "cli/overwrite.h"
#include "cli/reading.h"

#define FORMATS "jsonl|perfetto|chrome|otlp|folded|pprof|csv|clickhouse"

static const struct option_spec options[] = {
	{ "format", 0, FORMATS, "what to write" },
	{ "output", 'o', "FILE", "where to (default: stdout); a folder for csv and clickhouse" },
	{ "weight", 0, CODE_WEIGHTS, "with folded or pprof: user stacks, weighted by this time" },
	{ "no-argv", 0, NULL,
	  "leave out the arguments of commands and calls, paths and addresses" },
	{ "endpoint", 0, "URL", "with otlp: post the spans to /v1/traces under this URL" },
	{ "header", 0, "LINE", "with otlp: add this \"Name: value\" to each request; repeatable" },
	{ 0 },
};

static const struct exporter {
	const char *name;
	int (*to_stream)(struct store *store, FILE *stream, struct error *err);
	int (*to_folder)(struct store *store, struct folder *folder, struct error *err);
	/* Takes the place of to_stream, if there is none or --weight is given. */
	int (*with_stacks)(struct store *store, enum code_weight weight, FILE *stream,
			   struct error *err);
	bool is_binary;
} exporters[] = {
	{ .name = "jsonl" },
	{ "perfetto", .to_stream = export_perfetto, .is_binary = true },
	{ "chrome", .to_stream = export_chrome },
	{ "otlp", .to_stream = otlp_write },
	{ "folded", .to_stream = export_folded, .with_stacks = export_folded_stacks },
	{ "pprof", .with_stacks = export_pprof, .is_binary = true },
	{ "csv", .to_folder = export_csv },
	{ "clickhouse", .to_folder = export_clickhouse },
};

static int print_warnings(struct store *store, bool needs_wall_clock, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(
		store,
		"SELECT text FROM warning JOIN focus USING (recording_id) UNION ALL "
		"SELECT 'This trace has no wall clock, so its spans seem to be from 1970.' "
		"FROM recording JOIN focus USING (recording_id) WHERE :needed AND start_unix_ns IS "
		"NULL",
		&query, err);

	if (rc == 0)
		query_bind_integer(query, ":needed", needs_wall_clock);
	while (rc >= 0 && (rc = query_next(query, err)) > 0)
		message_print("warning: %s", query_text(query, 0));
	return rc;
}

/* The events are read from the trace itself. A window or a selection needs it loaded too. */
static int write_jsonl(const struct args *args, const char *path, FILE *stream, struct error *err)
{
	bool is_part = args_has(args, "from") || args_has(args, "to") || args_has(args, "select");
	AUTO(mem) char *name = NULL;
	AUTO(fd) int fd = input_open_file(path, &name, err);
	AUTO(store) struct store *store = NULL;
	AUTO(source) struct source *source = NULL;
	struct stat status;

	if (fd < 0)
		return fd;
	if (input_is_database(fd)) {
		error_describe(err, false,
			       "%s is a database, which does not keep the events themselves", name);
		return error_remedy(err, -EINVAL, "Export the recording that it was loaded from.");
	}
	if (is_part &&
	    (strcmp(path, "-") == 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))) {
		error_describe(
			err, false,
			"a part of a trace cannot be exported from a pipe: it is read twice");
		return error_remedy(err, -ESPIPE, "Save it to a file first.");
	}

	int rc = is_part ? reading_open_store(args, path, true, &store, err) : 0;

	if (rc == 0)
		rc = source_open(fd, name, &source, err);
	return rc < 0 ? rc
		      : export_jsonl(source, store ? focus_of(store) : NULL,
				     args_has(args, "no-argv"), stream, err);
}

static int write_folder(const struct exporter *exporter, struct store *store, const char *input,
			const char *output, struct error *err)
{
	AUTO(folder) struct folder folder = { .path = output };
	int rc = exporter->to_folder(store, &folder, err);

	ARRAY_EACH(file, folder.files)
		if (rc == 0)
			rc = overwrite_check_trace(input, (*file)->path, err);
	return rc < 0 ? rc : folder_commit(&folder, err);
}

static int choose(const struct args *args, const struct exporter **out, struct error *err)
{
	const char *format = args_value(args, "format"), *output = args_value(args, "output");

	for (size_t i = 0; format && i < LENGTH_OF(exporters); i++)
		if (strcmp(format, exporters[i].name) == 0)
			*out = &exporters[i];
	if (!*out)
		return error_misuse(err, "--format takes one of " FORMATS);
	if (args_has(args, "endpoint") && ((*out)->to_stream != otlp_write || output))
		return error_misuse(err, "--endpoint goes with --format otlp, in place of -o");
	if ((*out)->to_folder && (!output || strcmp(output, "-") == 0))
		return error_misuse(err, "%s is a folder of files: name it with -o", format);
	if ((*out)->is_binary && (!output || strcmp(output, "-") == 0) && isatty(STDOUT_FILENO))
		return error_misuse(err, "%s's format is binary: name a file with -o", format);
	if (args_has(args, "weight") && !(*out)->with_stacks)
		return error_misuse(err, "--weight goes with --format folded or pprof");
	return overwrite_check_trace(args_operand(args, 0, DEFAULT_RECORDING), output, err);
}

static int run(const struct args *args, struct error *err)
{
	const char *path = args_operand(args, 0, DEFAULT_RECORDING),
		   *output = args_value(args, "output");
	const struct exporter *exporter = NULL;
	AUTO(store) struct store *store = NULL;
	AUTO(outfile) struct outfile *file = NULL;
	enum code_weight weight;
	int rc = code_weight_parse("weight", args_value(args, "weight"), &weight, err);

	if (rc < 0)
		return rc;
	rc = choose(args, &exporter, err);
	if (rc == 0 && (exporter->to_stream || exporter->to_folder || exporter->with_stacks))
		rc = reading_open_store(args, path, !exporter->to_folder, &store, err);
	if (store && rc == 0 && args_has(args, "no-argv"))
		rc = redact(store, false, true, err);
	if (store && rc == 0)
		rc = print_warnings(store, exporter->to_stream == otlp_write, err);
	if (rc < 0)
		return rc;
	if (exporter->to_folder)
		return write_folder(exporter, store, path, output, err);
	if (exporter->to_stream == otlp_write && otlp_is_posted(args)) {
		rc = otlp_post(args, store, err);
		/* A script that reads the spans from stdout gets them, whatever its environment
		 * has. */
		if (rc < 0 || args_has(args, "endpoint") || isatty(STDOUT_FILENO))
			return rc;
	}
	rc = outfile_open(output ? output : "-", &file, err);
	if (rc == 0 && exporter->with_stacks && (weight || !exporter->to_stream))
		rc = exporter->with_stacks(store, weight, file->stream, err);
	else if (rc == 0)
		rc = exporter->to_stream ? exporter->to_stream(store, file->stream, err)
					 : write_jsonl(args, path, file->stream, err);
	return rc < 0 ? rc : outfile_commit(file, err);
}

const struct command export_command = {
	.name = "export",
	.group = GROUP_DATA,
	.summary = "write a recording in another tool's format",
	.usage = "[FILE] --format FORMAT [-o OUT] [OPTIONS]",
	.description =
		"jsonl is the event stream, which loads back. perfetto is for ui.perfetto.dev; "
		"chrome for speedscope and chrome://tracing; otlp is OpenTelemetry spans, under "
		"TRACEPARENT if that is set; folded is for flame graphs, of the process tree or "
		"with --weight of user stacks; pprof has user stacks with all three weights; csv "
		"has a file for each "
		"table; clickhouse has a file for each table too, and load.sh to load them.\n\n"
		"Without -o, otlp is posted to --endpoint, or to OTEL_EXPORTER_OTLP_ENDPOINT if "
		"that is set. OpenTelemetry's other variables apply too.\n\n"
		"chrome, otlp, folded and pprof cover the scope, unless --all is given. The others "
		"cover the whole machine.",
	.examples = "# for Perfetto\npercept export --format perfetto -o build.pftrace\n"
		    "# a flame graph of the critical path\npercept export --format folded --weight "
		    "critical | flamegraph.pl >path.svg\n"
		    "# one second of one program, as text\npercept export --format jsonl --from 2s "
		    "--to 3s --select cc1\n"
		    "# to a collector on this machine\npercept export --format otlp --endpoint "
		    "http://localhost:4318",
	.options = { options, focus_options },
	.max_operands = 1,
	.run = run,
};
