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
	{ "parallel", "-j", "--jobs", 0, .valued_letters = "adEIjLnNSs", .interpreter = "perl" },
};

/* A shell's flags may be those of a command that it runs, and join's -j is a field. */
#define ANY_PROGRAM "!(sh|bash|dash|zsh|join)"

static const struct width_flag {
	const char *programs, *flag;
} width_flags[] = {
	{ "@(xz|zstd)", "-T" },
	{ "@(pigz|pbzip2|pixz|pzstd)", "-p" },
	{ "@(lbzip2|plzip|pytest|doit)", "-n" },
	{ ANY_PROGRAM, "-j" },
	{ ANY_PROGRAM, "--jobs" },
	{ ANY_PROGRAM, "--parallel" },
	{ ANY_PROGRAM, "--concurrency" },
	{ ANY_PROGRAM, "--cores" },
	{ ANY_PROGRAM, "--threads" },
	{ ANY_PROGRAM, "-threads" },
	{ ANY_PROGRAM, "--workers" },
	{ ANY_PROGRAM, "--max-workers" },
	{ ANY_PROGRAM, "--processes" },
	{ ANY_PROGRAM, "--num-processes" },
};

const char *runner_flag_of_one(const char *program, const char *cmdline)
{
	for (const struct width_flag *one = width_flags; one < width_flags + LENGTH_OF(width_flags);
	     one++) {
		for (const char *at = cmdline; (at = strstr(at, one->flag)); at++) {
			if (at > cmdline && at[-1] == ' ' &&
			    fnmatch("?([ =])1?( *)", at + strlen(one->flag), FNM_EXTMATCH) == 0 &&
			    fnmatch(one->programs, program, FNM_EXTMATCH) == 0)
				return one->flag;
		}
	}
	return NULL;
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
