/*
 * A long command line keeps its program and the words most likely to name its work:
 *
 *	/usr/lib/gcc/cc1 -quiet -I . -MD x.d src/big.c -O2 -o /tmp/ccA.s    cc1 ... src/big.c ...
 */
#include "analyzer/model/label.h"

#include <ctype.h>
#include <fnmatch.h>

#include "analyzer/model/folders.h"

#define WHOLE_LABEL_BYTES 80
#define SHORT_LABEL_BYTES 64
#define MAX_KEPT_WORDS 3
/* Another run of the same program is sought among this many execs on either side. */
#define NEAR_EXECS 8

static const char *base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

static const char *name_of(const struct model *model, const struct process *process)
{
	return model->threads.items[process->main_utid].name;
}

/* Whether the kernel would have made that name from the path. */
static bool is_named_after(const char *name, const char *path)
{
	return name && path && strncmp(name, base_name(path), COMM_BYTES - 1) == 0;
}

void label_add_program(struct buffer *out, const struct model *model, const struct process *process)
{
	const char *name = name_of(model, process), *path = model->execs.items[process->exec].path;
	const char *first_argument = model->execs.items[process->exec].arguments;

	/* A program that runs itself again is called "exe" by the kernel. */
	if (path && first_argument && *first_argument && strcmp(path, "/proc/self/exe") == 0 &&
	    is_named_after(name, path))
		buffer_add_text(out, base_name(first_argument));
	else if (path && (!name || is_named_after(name, path)))
		buffer_add_text(out, base_name(path));
	else if (name)
		buffer_add_text(out, name);
}

static bool is_flag_among(const char *word, const char *const *list)
{
	for (; *word == '-' && *list; list++)
		if (word[1] == (*list)[1] && strcmp(word, *list) == 0)
			return true;
	return false;
}

static bool is_interpreter(const char *program)
{
	return fnmatch("@(python|perl|ruby|node|sh|bash)*([0-9.])", program, FNM_EXTMATCH) == 0;
}

/* How much a word says about the work; 0 for an option. */
static int word_score(const char *program, const char *word, const char *previous)
{
	static const char *const naming[] = { "--crate-name", "-jar", "-c", NULL };
	static const char *const incidental[] = { "-I",
						  "-L",
						  "-D",
						  "-MD",
						  "-MMD",
						  "-MF",
						  "-MT",
						  "-MQ",
						  "-isystem",
						  "-include",
						  "-dumpdir",
						  "-dumpbase",
						  "-x",
						  "-plugin",
						  "-imultiarch",
						  "-dumpbase-ext",
						  "-dynamic-linker",
						  NULL };

	if (*word == '-' || !*word || is_flag_among(previous, incidental))
		return 0;

	const char *dot = strrchr(base_name(word), '.');
	bool has_extension = dot && isalpha((unsigned char)dot[1]) && strlen(dot) <= 6;
	bool is_setting = (!has_extension && slice_starts_with(slice_of(previous), "--") &&
			   strpbrk(word, "@:=,") && !strchr(word, '/')) ||
			  (strcmp(previous, "-c") == 0 && strchr(word, '=') &&
			   !is_interpreter(program) && !strchr(word, ' '));

	if (is_setting)
		return 0;
	if ((previous == program || strcmp(previous, "-m") == 0) && is_interpreter(program))
		return 4;
	if (slice_starts_with(slice_of(word), "/tmp/cc") ||
	    slice_starts_with(slice_of(word), "/usr/"))
		return 1;
	if (strcmp(previous, "-o") == 0)
		return 3;
	return has_extension || is_flag_among(previous, naming) ? 4 : 2;
}

static void add_cut(struct buffer *out, const char *word, size_t room)
{
	size_t size = strlen(word);

	if (size <= room) {
		buffer_add_text(out, word);
	} else if (!strpbrk(word, " \"(|") && strlen(base_name(word)) + 4 <= room) {
		buffer_printf(out, ".../%s", base_name(word));
	} else {
		while (room && (word[room] & 0xc0) == 0x80)
			room--;
		buffer_add(out, word, room);
		buffer_add_text(out, "...");
	}
}

static const char *next_word(const char *word)
{
	return word + strlen(word) + 1;
}

/* The nearest other run of the program with other arguments, or NULL. */
static const struct exec *find_like_exec(const struct model *model, const struct exec *exec)
{
	size_t index = exec - model->execs.items;

	for (size_t i = 2; i < 2 * (size_t)(NEAR_EXECS + 1); i++) {
		size_t at = i % 2 ? index + i / 2 : index - i / 2;
		const struct exec *other = at < model->execs.count ? &model->execs.items[at] : exec;

		if (other->arguments && strcmp(other->arguments, exec->arguments) == 0 &&
		    (other->arguments_size != exec->arguments_size ||
		     memcmp(other->arguments, exec->arguments, exec->arguments_size) != 0))
			return other;
	}
	return NULL;
}

/* Of the words that say nothing by their form, those that tell it from its like say most. */
static int score_among(const struct exec *like, const char *program, const char *word,
		       const char *previous)
{
	int score = word_score(program, word, previous);

	return score + (score == 2 && like &&
			!memmem(like->arguments, like->arguments_size, word - 1, strlen(word) + 2));
}

static void add_best_words(struct buffer *out, const struct exec *like, const char *program,
			   const char *end)
{
	size_t limit = out->size + SHORT_LABEL_BYTES, kept = 0;
	bool has_skipped = false, is_cut = false;
	int best = 1;

	for (const char *before = program, *word; (word = next_word(before)) < end; before = word)
		best = MAX(best, score_among(like, program, word, before));
	for (const char *before = program, *word; (word = next_word(before)) < end; before = word) {
		bool fits = !kept || (kept < MAX_KEPT_WORDS && out->size + strlen(word) < limit);

		bool is_best = score_among(like, program, word, before) == best;

		if (!is_best || !fits) {
			is_cut |= is_best;
			has_skipped = true;
			continue;
		}
		if (has_skipped && before == next_word(program) && strlen(before) < 4)
			buffer_printf(out, " %s", before);
		else if (has_skipped)
			buffer_add_text(out, strcmp(before, "-o") == 0 ? " ... -o" : " ...");
		buffer_add_char(out, ' ');
		add_cut(out, word, SHORT_LABEL_BYTES);
		has_skipped = false;
		kept++;
	}
	if (has_skipped && (!kept || is_cut))
		buffer_add_text(out, " ...");
}

static void add_command_line(struct buffer *out, const struct model *model, const struct exec *exec)
{
	const char *first = exec->arguments, *end = first + exec->arguments_size;
	/* A program that has rewritten its arguments has put them all in the first. */
	const char *program = strchr(first, ' ') ? first : base_name(first);

	while (end - first > 1 && !end[-2])
		end--;
	add_cut(out, program, WHOLE_LABEL_BYTES);
	if (end - program > WHOLE_LABEL_BYTES)
		add_best_words(out, find_like_exec(model, exec), program, end);
	else
		for (const char *word = next_word(program); word < end; word = next_word(word))
			buffer_printf(out, " %s", word);
}

void label_add_process(struct buffer *out, const struct model *model, const struct process *process)
{
	const struct exec *exec = &model->execs.items[process->exec];
	const char *name = name_of(model, process), *folder = folders_label(model, exec);
	size_t start = out->size;

	if (exec->arguments && *exec->arguments) {
		add_command_line(out, model, exec);
		if (name && !is_named_after(name, exec->path) &&
		    !is_named_after(name, exec->arguments))
			buffer_printf(out, " [%s]", name);
		if (exec->has_twin && folder) {
			buffer_add_text(out, " (in ");
			add_cut(out, folder, SHORT_LABEL_BYTES);
			buffer_add_char(out, ')');
		}
	} else {
		label_add_program(out, model, process);
	}
	if (out->size == start)
		buffer_printf(out, "task %d", model->threads.items[process->main_utid].tid);
}

bool label_is_process_s(const struct model *model, uint32_t utid)
{
	const struct process *process = &model->processes.items[model_upid(model, utid)];
	const char *name = model->threads.items[utid].name, *main_name = name_of(model, process);

	return process->main_utid == utid || !name || !main_name || strcmp(name, main_name) == 0;
}

void label_add_thread(struct buffer *out, const struct model *model, uint32_t utid)
{
	const struct process *process = &model->processes.items[model_upid(model, utid)];

	if (label_is_process_s(model, utid)) {
		label_add_process(out, model, process);
		return;
	}
	buffer_printf(out, "%s (", model->threads.items[utid].name);
	label_add_program(out, model, process);
	buffer_add_char(out, ')');
}
