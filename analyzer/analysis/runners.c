#include "analyzer/analysis/runners.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "common/base/mem.h"

static const struct runner runners[] = {
	{ "make", "-j", "--jobs", 1, .serializer = ".NOTPARALLEL", .has_jobserver = true },
	{ "gmake", "-j", "--jobs", 1, .serializer = ".NOTPARALLEL", .has_jobserver = true },
	{ "ninja", "-j", "--jobs", .default_slots = 0, .serializer = "a pool of one" },
	{ "samu", "-j", "--jobs", .default_slots = 0, .serializer = "a pool of one" },
	{ "scons", "-j", "--jobs", .default_slots = 1 },
	{ "cargo", "-j", "--jobs", .default_slots = 0 },
	{ "ctest", "-j", "--parallel", .default_slots = 1,
	  .serializer = "RESOURCE_LOCK or RUN_SERIAL" },
	{ "prove", "-j", "--jobs", .default_slots = 1, .interpreter = "perl" },
	{ "xargs", "-P", "--max-procs", 1, .valued_letters = "adEILnPs" },
	{ "parallel", "-j", "--jobs", 0, .valued_letters = "adEIjLnNSs", .interpreter = "perl",
	  .serializer = "--delay" },
};

/* A shell's flags may be those of a command that it runs, and join's -j is a field. */
#define ANY_PROGRAM "!(sh|bash|dash|zsh|join)"

/* Such as --jobs, -threads, --test-concurrency and --maxWorkers, but not --io-threads. */
#define LONG_WIDTH_FLAG                                                                         \
	"-?(-)?(@(max|n|num|test)?([-_]))@(jobs|parallel?(ism)|concurrency|cores|cpus|threads|" \
	"workers|procs|processes)"

static const struct width_flag {
	const char *programs, *flag;
	int case_flag;
} width_flags[] = {
	{ "@(xz|zstd)", "-T", 0 },
	{ "@(go|pigz|pbzip2|pixz|pzstd)", "-p", 0 },
	{ "@(lbzip2|plzip|pytest|doit)", "-n", 0 },
	{ ANY_PROGRAM, "-j", 0 },
	{ ANY_PROGRAM, LONG_WIDTH_FLAG, FNM_CASEFOLD },
};

static bool is_width_flag(const char *program, const char *flag)
{
	for (const struct width_flag *one = width_flags; one < width_flags + LENGTH_OF(width_flags);
	     one++)
		if (fnmatch(one->flag, flag, FNM_EXTMATCH | one->case_flag) == 0 &&
		    fnmatch(one->programs, program, FNM_EXTMATCH) == 0)
			return true;
	return false;
}

struct flag runner_width_flag(const char *program, const char *cmdline)
{
	for (const char *word = cmdline; (word = strstr(word, " -"));) {
		size_t size = strcspn(++word, " =0123456789");
		const char *value = word + size + (word[size] == ' ' || word[size] == '=');
		const char *end = value + strspn(value, "0123456789");
		struct flag flag = { "", end > value
						 ? MIN(strtoul(value, NULL, 10), UNLIMITED_SLOTS)
						 : 0 };

		if (size >= sizeof(flag.text) || !flag.count || (*end && *end != ' '))
			continue;
		memcpy(flag.text, word, size);
		if (is_width_flag(program, flag.text))
			return flag;
	}
	return (struct flag){ "", 0 };
}

static bool runs_script(const struct runner *runner, const char *program, const char *cmdline)
{
	if (!runner->interpreter || strcmp(program, runner->interpreter) != 0)
		return false;

	AUTO(mem) char *words = mem_string(cmdline);
	char *rest = words;

	strsep(&rest, " ");
	return rest && strcmp(basename(strsep(&rest, " ")), runner->program) == 0;
}

const struct runner *runner_of(const char *program, const char *cmdline)
{
	for (size_t i = 0; i < LENGTH_OF(runners); i++)
		if (strcmp(program, runners[i].program) == 0 ||
		    runs_script(&runners[i], program, cmdline))
			return &runners[i];
	return NULL;
}

/* What follows the flag in that word, as in -j4, -sj4 or --jobs=4; NULL if it has no such flag. */
static const char *after_flag(const struct runner *runner, const char *word)
{
	size_t size = strlen(runner->long_flag);

	if (strncmp(word, runner->long_flag, size) == 0 && (!word[size] || word[size] == '='))
		return word + size + (word[size] == '=');
	if (word[0] != '-')
		return NULL;

	/* These letters take no value in any of the runners. */
	const char *letter = word + 1 + strspn(word + 1, "0Bkrstv");

	return *letter == runner->short_flag[1] ? letter + 1 : NULL;
}

uint32_t runner_stated_slots(const struct runner *runner, const char *cmdline, uint32_t fallback)
{
	const char *program = strstr(cmdline, runner->program);
	AUTO(mem) char *words = mem_string(program ? strchrnul(program, ' ') : "");
	bool is_value = false;

	for (char *rest = words, *word; (word = strsep(&rest, " "));) {
		const char *value = after_flag(runner, word);

		if (runner->valued_letters && *word && *word != '-' && !is_value)
			break;
		is_value = runner->valued_letters && word[0] == '-' && word[1] &&
			   (word[1] == '-' ? !strchr(word, '=') && value
					   : strchr(runner->valued_letters, word[1]) && !word[2]);
		if (!value)
			continue;
		value = *value ? value : rest ?: "";
		fallback = isdigit((unsigned char)*value) ? strtoul(value, NULL, 10) : 0;
		fallback = fallback ?: UNLIMITED_SLOTS;
	}
	return fallback;
}
