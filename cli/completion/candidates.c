#include "cli/completion/completion.h"

#include <ctype.h>

static const char *const path_names[] = { "FILE", "PATH", "DIR", "DB",	   "OUT",
					  "PAGE", "OLD",  "NEW", "BINARY", "PROGRAM" };

static void add_word(struct candidates *candidates, const char *word)
{
	buffer_printf(&candidates->words, "%s%s", candidates->words.size ? " " : "", word);
}

/* A word in lower case stands for itself; one in capitals stands for a kind of thing. */
static void add_placeholder(struct candidates *candidates, const char *word, bool literal_allowed)
{
	if (islower((unsigned char)word[0]) && literal_allowed)
		add_word(candidates, word);
	for (size_t i = 0; i < LENGTH_OF(path_names); i++)
		candidates->files |= strcmp(word, path_names[i]) == 0;
}

/* In "add|remove [FILE]", only the first word's alternatives are offered as they stand. */
static void add_form(struct candidates *candidates, char *form)
{
	for (bool first = true; form; first = false)
		for (char *rest = strsep(&form, " "); rest;)
			add_placeholder(candidates, strsep(&rest, "|[].:,"), first);
}

void candidates_cleanup(struct candidates *candidates)
{
	buffer_cleanup(&candidates->words);
}

struct candidates candidates_for_value(const struct option_spec *option)
{
	struct candidates candidates = { 0 };
	AUTO(mem) char *form = mem_string(option->value ?: "");

	add_form(&candidates, form);
	return candidates;
}

struct candidates candidates_for_operands(const struct command *command)
{
	struct candidates candidates = { 0 };
	AUTO(mem) char *forms = mem_string(command->max_operands ? command->usage : "");

	if (strcmp(command->name, "help") == 0)
		EACH_COMMAND(c)
			add_word(&candidates, c->name);
	for (char *rest = forms; rest;)
		add_form(&candidates, strsep(&rest, "\n"));
	return candidates;
}
