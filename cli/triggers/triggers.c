#include "cli/triggers/triggers.h"

#include "analyzer/analysis/incident.h"
#include "common/base/outfile.h"
#include "common/base/units.h"

#define DEFAULT_HOLDOFF_NS (60 * NS_PER_S)
#define DEFAULT_MAX_FILES 20
#define DEFAULT_MAX_BYTES (1LL << 30)

const struct option_spec trigger_options[] = {
	{ "snapshot-if", 0, "GATE",
	  "with --ring, save the moments around an event as NAME-TIME.dat, and add a line to "
	  "NAME.log: 'delay_max>50ms', 'stall_max>200ms', 'call_max>10ms', 'failed>0' or "
	  "finding:KIND; repeatable" },
	{ "snapshot-holdoff", 0, "T",
	  "after a snapshot, ignore events for this long (default: 1m)" },
	{ "snapshot-keep", 0, "N", "keep the newest N snapshots (default: 20)" },
	{ "snapshot-space", 0, "SIZE", "and only as many as fit in this (default: 1G)" },
	{ 0 },
};

static int read_limits(struct triggers *triggers, const struct args *args, struct error *err)
{
	triggers->holdoff_ns = DEFAULT_HOLDOFF_NS;
	triggers->max_files = DEFAULT_MAX_FILES;
	triggers->max_bytes = DEFAULT_MAX_BYTES;

	int rc = args_duration(args, "snapshot-holdoff", &triggers->holdoff_ns, err);

	if (rc == 0)
		rc = args_count(args, "snapshot-keep", &triggers->max_files, err);
	if (rc == 0)
		rc = args_size(args, "snapshot-space", &triggers->max_bytes, err);
	if (rc == 0 && (!triggers->max_files || !triggers->max_bytes))
		return error_misuse(err, "a limit of 0 would keep no snapshot");
	return rc;
}

static int read_gate(const char *text, struct gate *gate, struct error *err)
{
	int rc = gate_parse(text, gate, err);

	if (rc < 0 && gate->metric >= METRIC_FINDING)
		return rc;
	if (rc == 0)
		rc = incident_check_gate(gate, err);
	/* Elsewhere a bare number is seconds, and here that mistake would go unnoticed. */
	if (rc == 0 && metric_specs[gate->metric].is_duration && gate->limit &&
	    !strpbrk(strchr(text, '>'), "smh"))
		rc = error_misuse(err, "the time in \"%s\" needs a unit", text);
	if (rc == 0)
		return 0;
	return error_remedy(err, rc,
			    "Write it in quotes, like 'delay_max>50ms', 'delay_p99>5ms', "
			    "'stall_max>200ms', 'call_max>10ms', 'failed>0' or finding:throttled.");
}

static int check_settings(const struct settings *settings, struct error *err)
{
	if (outfile_is_stream(settings->path))
		return error_misuse(err, "--snapshot-if saves beside the recording: name a file");
	if (settings->ring_bytes)
		return 0;
	error_describe(err, true, "--snapshot-if needs a flight recorder");
	return error_remedy(err, -EINVAL, "Add --ring 64M.");
}

int triggers_read(struct triggers *triggers, const struct args *args, struct settings *settings,
		  struct error *err)
{
	int rc = read_limits(triggers, args, err);

	ARRAY_EACH(option, args->options) {
		if (rc < 0 || strcmp(option->name, "snapshot-if") != 0)
			continue;
		rc = read_gate(option->value, ARRAY_PUSH(triggers->gates), err);
	}
	for (const struct option_spec *limit = trigger_options + 1; limit->name; limit++)
		if (rc == 0 && !triggers->gates.count && args_has(args, limit->name))
			rc = error_misuse(err, "--%s needs --snapshot-if", limit->name);
	settings->has_short_segments = triggers->gates.count;
	return rc < 0 || !triggers->gates.count ? rc : check_settings(settings, err);
}

void triggers_cleanup(struct triggers *triggers)
{
	free(triggers->gates.items);
}
