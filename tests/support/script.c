#include "tests/support/script.h"

#include <err.h>

#include "common/base/slice.h"
#include "common/base/units.h"

static struct action parse_action(char *text)
{
	static const char *const verbs[] = {
		"work", "sleep", "disk",   "net",  "pin",     "exit",	"mark", "spawn", "thread",
		"join", "lock",	 "unlock", "send", "receive", "repeat", "end",	"enter", "leave"
	};
	const char *verb = strsep(&text, " ");
	struct action action = { .word = text ? text : "" };

	while (action.verb < LENGTH_OF(verbs) && strcmp(verb, verbs[action.verb]) != 0)
		action.verb++;
	action.number = strtoll(action.word, NULL, 10);
	if (action.verb == LENGTH_OF(verbs) ||
	    (action.verb <= VERB_NET && !units_parse_duration(action.word, &action.number)))
		errx(2, "cannot read the step: %s %s", verb, action.word);
	return action;
}

struct script script_parse(const char *text)
{
	struct script script = { .text = mem_string(text), .cpus = 2 };

	for (char *rest = script.text, *line; (line = strsep(&rest, "\n"));) {
		char *steps = strstr(line, ": ");

		if (slice_starts_with(slice_of(line), "cpus "))
			script.cpus = (int)strtol(line + strlen("cpus "), NULL, 10);
		if (!steps || *line == '#')
			continue;

		struct role *role = ARRAY_PUSH(script.roles);

		*steps++ = '\0';
		role->is_outside = slice_starts_with(slice_of(line), "outside ");
		role->command = line + (role->is_outside ? strlen("outside ") : 0);
		for (char *step; (step = strsep(&steps, ";"));)
			*ARRAY_PUSH(role->actions) = parse_action(step + strspn(step, " "));
		*ARRAY_PUSH(role->actions) = (struct action){ VERB_EXIT, "", 0 };
	}
	if (!script.roles.count)
		errx(2, "the script has no task");
	return script;
}

void script_cleanup(struct script *script)
{
	ARRAY_EACH(role, script->roles)
		free(role->actions.items);
	free(script->roles.items);
	free(script->text);
}

const struct role *script_find(const struct script *script, const char *name)
{
	ARRAY_EACH(role, script->roles)
		if (slice_starts_with(slice_of(role->command), name))
			return role;
	errx(2, "no line starts with: %s", name);
}
