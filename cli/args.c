#include "cli/args.h"

#include "cli/suggest.h"
#include "common/base/units.h"

const struct option_spec args_help_option = { "help", 'h', NULL, "show this help" };

static bool spec_matches(const struct option_spec *spec, const char *word)
{
	if (word[1] != '-')
		return spec->letter == word[1];
	size_t size = strcspn(word + 2, "=");

	return strlen(spec->name) == size && memcmp(spec->name, word + 2, size) == 0;
}

/* No abbreviations, unlike getopt_long(): a later option would break the scripts that use one. */
static const struct option_spec *find_spec(const struct option_spec *const *lists, const char *word)
{
	for (size_t i = 0; i < ARGS_MAX_LISTS && lists[i]; i++)
		for (const struct option_spec *spec = lists[i]; spec->name; spec++)
			if (spec_matches(spec, word))
				return spec;
	return spec_matches(&args_help_option, word) ? &args_help_option : NULL;
}

static int refuse_option(const struct option_spec *const *lists, const char *word,
			 struct error *err)
{
	const char *name = word + strspn(word, "-");
	struct suggestion suggestion = { .typed = { name, strcspn(name, "=") } };
	int rc = error_misuse(err, "unknown option %s", word);

	for (size_t i = 0; i < ARGS_MAX_LISTS && lists[i]; i++)
		for (const struct option_spec *spec = lists[i]; spec->name; spec++)
			suggestion_offer(&suggestion, spec->name);
	suggestion_offer(&suggestion, args_help_option.name);
	return suggestion.best ? error_remedy(err, rc, "Did you mean --%s?", suggestion.best) : rc;
}

/* Returns how many words the option took. */
static int parse_option(struct args *args, char **words, const struct option_spec *const *lists,
			struct error *err)
{
	const char *word = words[0];
	const struct option_spec *spec = find_spec(lists, word);
	const char *equals = strchr(word, '=');
	const char *attached = word[2] ? word + 2 : NULL;

	if (word[1] == '-')
		attached = equals ? equals + 1 : NULL;
	if (!spec)
		return refuse_option(lists, word, err);
	if (!spec->value && attached)
		return error_misuse(err, "--%s takes no value", spec->name);
	bool takes_next = spec->value && !attached;

	if (takes_next && !words[1])
		return error_misuse(err, "--%s needs a value (%s)", spec->name, spec->value);
	*ARRAY_PUSH(args->options) =
		(struct given_option){ spec->name, takes_next ? words[1] : attached };
	return 1 + takes_next;
}

int args_parse(struct args *args, char **argv, const struct option_spec *const *lists,
	       enum args_tail tail, struct error *err)
{
	bool options_ended = false;

	for (argv++; *argv;) {
		const char *word = *argv;
		int taken = 1;

		if (!options_ended && strcmp(word, "--") == 0) {
			options_ended = true;
			if (tail != TAIL_NONE) {
				args->tail = argv + 1;
				break;
			}
		} else if (!options_ended && word[0] == '-' && word[1] &&
			   strncmp(word, "-- ", 3) != 0) { /* a query may open with a comment */
			taken = parse_option(args, argv, lists, err);
			if (taken < 0)
				return taken;
		} else if (tail == TAIL_FIRST_OPERAND) {
			args->tail = argv;
			break;
		} else {
			*ARRAY_PUSH(args->operands) = word;
		}
		argv += taken;
	}
	if (args->tail && !args->tail[0])
		return error_misuse(err, "no command follows --");
	return 0;
}

void args_cleanup(struct args *args)
{
	free(args->options.items);
	free(args->operands.items);
}

static const struct given_option *last_given(const struct args *args, const char *name)
{
	for (size_t i = args->options.count; i-- > 0;)
		if (strcmp(args->options.items[i].name, name) == 0)
			return &args->options.items[i];
	return NULL;
}

bool args_has(const struct args *args, const char *name)
{
	return last_given(args, name);
}

const char *args_value(const struct args *args, const char *name)
{
	const struct given_option *option = last_given(args, name);

	return option ? option->value : NULL;
}

const char *args_operand(const struct args *args, size_t index, const char *fallback)
{
	return index < args->operands.count ? args->operands.items[index] : fallback;
}

static int parse_number(const struct args *args, const char *name,
			bool (*parse)(const char *, int64_t *), const char *expected, int64_t *out,
			struct error *err)
{
	const char *value = args_value(args, name);

	if (value && !parse(value, out))
		return error_misuse(err, "--%s takes %s, not \"%s\"", name, expected, value);
	return 0;
}

int args_duration(const struct args *args, const char *name, int64_t *out, struct error *err)
{
	return parse_number(args, name, units_parse_duration, "a duration such as 1.5s or 200ms",
			    out, err);
}

int args_size(const struct args *args, const char *name, int64_t *out, struct error *err)
{
	return parse_number(args, name, units_parse_size, "a size such as 512K or 8M", out, err);
}

int args_count(const struct args *args, const char *name, int64_t *out, struct error *err)
{
	return parse_number(args, name, units_parse_count, "a whole number such as 20 or 10k", out,
			    err);
}
