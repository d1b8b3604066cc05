#include "tests/support/script.h"

#include <err.h>

#include "common/base/slice.h"
#include "common/base/units.h"
#include "tests/support/script_code.h"

#define DEFAULT_QUEUE_ITEMS 2

/*
 * Each letter is an argument: w a word, r the rest of the step, n a number, t a time, and o a time
 * that may be left out.
 */
static const struct {
	const char *name, *arguments;
} verbs[VERB_COUNT] = {
	[VERB_WORK] = { "work", "t" },
	[VERB_SLEEP] = { "sleep", "t" },
	[VERB_DISK] = { "disk", "t" },
	[VERB_NET] = { "net", "t" },
	[VERB_DEVICE] = { "device", "wt" },
	[VERB_SPAWN] = { "spawn", "r" },
	[VERB_THREAD] = { "thread", "r" },
	[VERB_BACKGROUND] = { "background", "r" },
	[VERB_JOIN] = { "join", "" },
	[VERB_SLOTS] = { "slots", "n" },
	[VERB_POLL] = { "poll", "t" },
	[VERB_LOCK] = { "lock", "r" },
	[VERB_UNLOCK] = { "unlock", "r" },
	[VERB_BARRIER] = { "barrier", "wn" },
	[VERB_SEND] = { "send", "w" },
	[VERB_RECEIVE] = { "receive", "w" },
	[VERB_TIMEOUT] = { "timeout", "t" },
	[VERB_REPEAT] = { "repeat", "n" },
	[VERB_FOREVER] = { "forever", "" },
	[VERB_SHARE] = { "share", "wn" },
	[VERB_END] = { "end", "" },
	[VERB_PIN] = { "pin", "n" },
	[VERB_AFFINITY] = { "affinity", "w" },
	[VERB_MARK] = { "mark", "r" },
	[VERB_ENTER] = { "enter", "r" },
	[VERB_LEAVE] = { "leave", "r" },
	[VERB_EXIT] = { "exit", "n" },
	[VERB_EXIT_GROUP] = { "exit_group", "" },
	[VERB_STACK] = { "stack", "r" },
	[VERB_ON] = { "on", "r" },
	[VERB_SYSTEM] = { "system", "t" },
	[VERB_SPIN] = { "spin", "t" },
	[VERB_SPINNING] = { "spinning", "wo" },
};

static char *take_word(char **text, const char *what)
{
	char *word = strsep(text, " ");

	if (!word || !*word)
		errx(2, "\"%s\" lacks an argument", what);
	return word;
}

static int64_t take_number(char **text, const char *what)
{
	char *end, *word = take_word(text, what);
	int64_t number = strtoll(word, &end, 10);

	if (*end)
		errx(2, "\"%s\" needs a number, not %s", what, word);
	return number;
}

static int64_t take_time(char **text, const char *what)
{
	const char *word = take_word(text, what);
	int64_t ns;

	if (!units_parse_duration(word, &ns))
		errx(2, "\"%s\" needs a time, not %s", what, word);
	return ns;
}

static void take_jittered_time(char **text, struct action *action)
{
	const char *what = verbs[action->verb].name;
	char *jitter = take_word(text, what), *time = strsep(&jitter, "~"), *end;

	action->number = take_time(&time, what);
	if (!jitter)
		return;
	action->jitter_percent = (int)strtol(jitter, &end, 10);
	if (strcmp(end, "%") != 0 || action->jitter_percent < 0 || action->jitter_percent > 100)
		errx(2, "jitter is from 0%% to 100%%, not %s", jitter);
}

static void expect_end(const char *text, const char *what)
{
	if (text && text[strspn(text, " ")])
		errx(2, "\"%s\" has too many arguments: %s", what, text);
}

static struct action parse_action(char *text)
{
	const char *name = strsep(&text, " ");
	struct action action = { .word = "" };

	while (action.verb < VERB_COUNT && strcmp(name, verbs[action.verb].name) != 0)
		action.verb++;
	if (action.verb == VERB_COUNT)
		errx(2, "there is no step \"%s\"", name);
	for (const char *argument = verbs[action.verb].arguments; *argument; argument++) {
		if (*argument == 'w')
			action.word = take_word(&text, name);
		else if (*argument == 'n')
			action.number = take_number(&text, name);
		else if (*argument == 't' || (*argument == 'o' && text))
			take_jittered_time(&text, &action);
		else if (text)
			action.word = MOVE(text);
	}
	expect_end(text, name);
	return action;
}

static void pair_loops(struct role *role)
{
	size_t open[SCRIPT_MAX_DEPTH];
	int depth = 0;

	ARRAY_EACH(action, role->actions) {
		size_t index = action - role->actions.items;

		if (action->verb == VERB_END) {
			if (!depth)
				errx(2, "%s has an \"end\" with no loop", role->command);
			action->depth = --depth;
			action->partner = open[depth];
			role->actions.items[open[depth]].partner = index;
		} else if (action->verb == VERB_REPEAT || action->verb == VERB_FOREVER ||
			   action->verb == VERB_SHARE) {
			if (depth == SCRIPT_MAX_DEPTH)
				errx(2, "%s nests more than %d loops", role->command, depth);
			action->depth = depth;
			open[depth++] = index;
		}
	}
	if (depth)
		errx(2, "%s has a loop with no \"end\"", role->command);
}

static void parse_role(struct script *script, char *head, char *steps)
{
	struct role *role = ARRAY_PUSH(script->roles);
	char *label_end = strstr(head, "] ");

	role->is_outside = slice_starts_with(slice_of(head), "outside ");
	head += role->is_outside ? strlen("outside ") : 0;
	role->label = "";
	if (*head == '[' && label_end) {
		*label_end = '\0';
		role->label = head + 1;
		head = label_end + 2;
	}
	role->command = head;
	while (strcmp(script->roles.items[role->namesake].command, head) != 0)
		role->namesake++;
	for (char *step; (step = strsep(&steps, ";"));)
		*ARRAY_PUSH(role->actions) = parse_action(step + strspn(step, " "));
	*ARRAY_PUSH(role->actions) = (struct action){ .verb = VERB_EXIT, .word = "" };
	pair_loops(role);
}

/* An object comes to be when it is first named. */
static size_t find_object(struct script *script, enum verb verb, const char *name)
{
	ARRAY_EACH(object, script->objects)
		if (object->verb == verb && strcmp(object->name, name) == 0)
			return object - script->objects.items;
	*ARRAY_PUSH(script->objects) =
		(struct object){ verb, name, .capacity = DEFAULT_QUEUE_ITEMS };
	return script->objects.count - 1;
}

static size_t find_role(const struct script *script, const char *name)
{
	ARRAY_EACH(role, script->roles)
		if (*role->label ? strcmp(role->label, name) == 0
				 : slice_starts_with(slice_of(role->command), name))
			return role - script->roles.items;
	errx(2, "no line starts with: %s", name);
}

static size_t find_target(struct script *script, const struct action *action)
{
	switch (action->verb) {
	case VERB_SPAWN:
	case VERB_THREAD:
	case VERB_BACKGROUND:
		return find_role(script, action->word);
	case VERB_LOCK:
	case VERB_UNLOCK:
		return find_object(script, VERB_LOCK, action->word);
	case VERB_SEND:
	case VERB_RECEIVE:
		return find_object(script, VERB_SEND, action->word);
	case VERB_BARRIER:
	case VERB_SHARE:
		return find_object(script, action->verb, action->word);
	case VERB_STACK:
		return script_add_stack(script, action->word);
	case VERB_ON:
		return script_add_wait(script, action->word);
	case VERB_SPINNING:
		return script_find_spinning(action->word);
	default:
		return 0;
	}
}

static int64_t positive(int64_t number, const char *what)
{
	if (number <= 0)
		errx(2, "\"%s\" needs more than 0", what);
	return number;
}

static void parse_requests(struct script *script, char **text)
{
	const char *what = "requests";
	struct requests *requests = ARRAY_PUSH(script->requests);

	requests->queue = find_object(script, VERB_SEND, take_word(text, what));
	requests->gap_ns = positive(take_time(text, what), what);
	if (*text) {
		requests->from_ns = take_time(text, what);
		requests->to_ns = positive(take_time(text, what), what);
	}
}

static void parse_setting(struct script *script, char *text)
{
	const char *name = strsep(&text, " ");

	if (strcmp(name, "cpus") == 0) {
		int64_t cpus = take_number(&text, name);

		if (cpus < 1 || cpus > SCRIPT_MAX_CPUS)
			errx(2, "the simulator has from 1 to %d CPUs, not %lld", SCRIPT_MAX_CPUS,
			     (long long)cpus);
		script->cpus = (int)cpus;
	} else if (strcmp(name, "seed") == 0) {
		script->seed = take_number(&text, name);
	} else if (strcmp(name, "scheduler") == 0) {
		script->has_cpu_queues = strcmp(take_word(&text, name), "per-cpu") == 0;
		if (!script->has_cpu_queues)
			errx(2, "the only scheduler to choose is per-cpu");
	} else if (strcmp(name, "taskset") == 0) {
		script->taskset = take_word(&text, name);
	} else if (strcmp(name, "quota") == 0) {
		script->quota_ns = positive(take_time(&text, name), name);
		script->period_ns = positive(take_time(&text, name), name);
	} else if (strcmp(name, "queue") == 0) {
		size_t queue = find_object(script, VERB_SEND, take_word(&text, name));

		script->objects.items[queue].capacity = positive(take_number(&text, name), name);
	} else if (strcmp(name, "loopback") == 0) {
		size_t queue = find_object(script, VERB_SEND, take_word(&text, name));

		script->objects.items[queue].is_loopback = true;
	} else if (strcmp(name, "requests") == 0) {
		parse_requests(script, &text);
	} else if (strcmp(name, "attach") == 0 || strcmp(name, "machine") == 0) {
		script->duration_ns = positive(take_time(&text, name), name);
		script->is_whole_machine = strcmp(name, "machine") == 0;
	} else {
		errx(2, "there is no setting \"%s\"", name);
	}
	expect_end(text, name);
}

struct script script_parse(const char *text)
{
	struct script script = { .text = mem_string(text), .cpus = 2 };

	for (char *rest = script.text, *line; (line = strsep(&rest, "\n"));) {
		char *steps = strstr(line, ": ");

		if (!*line || *line == '#')
			continue;
		if (steps) {
			*steps = '\0';
			parse_role(&script, line, steps + 1);
		} else {
			parse_setting(&script, line);
		}
	}
	if (!script.roles.count)
		errx(2, "the script has no task");
	ARRAY_EACH(role, script.roles)
		ARRAY_EACH(action, role->actions)
			action->target = find_target(&script, action);
	return script;
}

void script_cleanup(struct script *script)
{
	ARRAY_EACH(role, script->roles)
		free(role->actions.items);
	ARRAY_EACH(stack, script->stacks)
		free(stack->frames.items);
	free(script->stacks.items);
	free(script->waits.items);
	free(script->roles.items);
	free(script->objects.items);
	free(script->requests.items);
	free(script->text);
}
