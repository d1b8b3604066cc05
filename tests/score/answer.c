#include "tests/score/answer.h"

#include <err.h>
#include <json.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "analyzer/ingest/jsonl/writer.h"

static const char query[] =
	"SELECT kind, cost_ns, tid, text FROM finding LEFT JOIN thread USING (utid) ORDER BY rank";

struct output {
	FILE *file;
	struct buffer line;
	int64_t sequence;
};

static void write_event(void *context, const struct event *event)
{
	struct output *output = context;

	buffer_truncate(&output->line, 0);
	jsonl_add_event(&output->line, output->sequence++, event);
	fputs(output->line.data, output->file);
}

static FILE *create(const char *path)
{
	FILE *file = fopen(path, "we");

	if (!file)
		err(2, "cannot write %s", path);
	return file;
}

static void finish(FILE *file, const char *path)
{
	if (ferror(file) | fclose(file))
		err(2, "cannot write %s", path);
}

static void write_recording(const char *path, const char *script)
{
	struct output output = { .file = create(path) };
	AUTO(array) simulated_list accounts = { 0 };

	simulate(script, write_event, &output, &accounts);
	buffer_cleanup(&output.line);
	finish(output.file, path);
}

/* Whether percept succeeded. */
static bool run_query(const char *percept, int input, int output)
{
	const char *arguments[] = { percept, "sql", "--no-cache", "--format",
				    "json",  "-",   query,	  NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid;
	int status;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);

	int rc = posix_spawn(&pid, percept, &actions, NULL, (char *const *)arguments, environ);

	posix_spawn_file_actions_destroy(&actions);
	if (rc)
		errx(2, "cannot run %s: %s", percept, strerror(rc));
	return waitpid(pid, &status, 0) == pid && status == 0;
}

static const char *text_of(const struct json_object *row, const char *key)
{
	const char *text = json_object_get_string(json_object_object_get(row, key));

	return text ? text : "";
}

void answer_get(const char *percept, const struct trial *trial, finding_list *out)
{
	AUTO(fd) int input = memfd_create("recording", MFD_CLOEXEC);
	AUTO(fd) int output = memfd_create("findings", MFD_CLOEXEC);
	AUTO(mem) char *path = mem_printf("/proc/self/fd/%d", input);
	AUTO(mem) char *script = trial_script(trial, 0);
	struct json_object *rows = NULL;

	write_recording(path, script);
	if (run_query(percept, input, output) && lseek(output, 0, SEEK_SET) == 0)
		rows = json_object_from_fd(output);
	if (!json_object_is_type(rows, json_type_array))
		errx(2, "%s failed on %s, seed %d", percept, trial->kind->name, trial->seed);
	for (size_t i = 0; i < json_object_array_length(rows); i++) {
		const struct json_object *row = json_object_array_get_idx(rows, i);
		struct finding *finding = ARRAY_PUSH(*out);

		snprintf(finding->kind, sizeof(finding->kind), "%s", text_of(row, "kind"));
		snprintf(finding->text, sizeof(finding->text), "%s", text_of(row, "text"));
		finding->cost_ns = json_object_get_int64(json_object_object_get(row, "cost_ns"));
		finding->tid = json_object_get_int(json_object_object_get(row, "tid"));
	}
	json_object_put(rows);
}

static void save_program(const char *stem, const struct trial *trial, uint32_t cures)
{
	AUTO(mem) char *script = trial_script(trial, cures);
	AUTO(mem) char *script_path = mem_printf("%s.script", stem);
	AUTO(mem) char *recording_path = mem_printf("%s.jsonl", stem);
	FILE *file = create(script_path);

	fputs(script, file);
	finish(file, script_path);
	write_recording(recording_path, script);
}

void answer_save_case(const char *folder, const struct trial *trial)
{
	AUTO(mem) char *stem = mem_printf("%s/%s-%d", folder, trial->kind->name, trial->seed);

	save_program(stem, trial, 0);
	for (int i = 0; i < trial->cause_count && !trial->is_service; i++) {
		AUTO(mem) char *cured_stem = mem_printf("%s-cure%d", stem, i + 1);

		save_program(cured_stem, trial, trial->cures[i]);
	}
}
