/* Puts the findings of thieves.c into words. */
#include "analyzer/analysis/findings/names.h"
#include "analyzer/analysis/findings/thieves.h"
#include "analyzer/timeline/thefts.h"

static void say_interrupts(const struct thief *thief, struct buffer *text, struct sentences *out)
{
	bool is_timer = thief->kind == THIEF_VECTOR && strstr(thief->name, "timer");

	buffer_printf(text, "interrupts; the %s \"%s\"",
		      thief->kind == THIEF_SOFTIRQ ? "softirq" : "interrupt", thief->name);
	out->suggestion = mem_string(
		is_timer ? "Look for programs that set many short timers on those CPUs, or keep "
			   "the threads on other CPUs."
		: thief->kind == THIEF_VECTOR
			? "Other CPUs send these, to wake threads or after a change of mappings: "
			  "wake and unmap less often, or keep the threads on CPUs of their own."
			: "Steer that interrupt to other CPUs (/proc/irq/N/smp_affinity; rps_cpus "
			  "for the network), or keep the threads off its CPUs.");
}

/* `thief` is NULL for major faults. */
static void say_memory(const struct thief *thief, struct buffer *text, struct sentences *out)
{
	bool is_compaction = thief && thief->kind == THIEF_COMPACTION;
	bool is_limit = thief && strcmp(thief->name, "cgroup") == 0;

	buffer_printf(text, "a shortage of memory; %s",
		      !thief	      ? "major faults"
		      : is_compaction ? "compaction"
		      : is_limit      ? "reclaim at a cgroup's limit"
				      : "direct reclaim");
	out->suggestion = mem_string(
		is_compaction
			? "Ask for fewer huge pages, or set transparent_hugepage/defrag to defer."
		: is_limit ? "Raise the limit (memory.max, memory.high, docker --memory, or the "
			     "pod's), or use less memory."
			   : "Use less memory, run less at once, or give the machine or the "
			     "cgroup more.");
}

static char *victims_of(const struct diagnosis *diagnosis, const struct finding *finding,
			const struct name *name)
{
	const struct survey *survey = &diagnosis->survey;
	uint32_t peers = 0;

	if (survey->subject != SUBJECT_JOB) {
		peers = pool_size(
			&diagnosis->blame.pools[survey->threads[finding->cause.utid].role]);
		return peers > 1 ? mem_printf("the pool of %u \"%s\" %s", peers, name->role,
					      name->is_main ? "processes" : "threads")
				 : mem_string(name->title);
	}
	for (uint32_t utid = 0; utid < survey->focus->utid_limit; utid++)
		peers += finding->cure.stolen_shares[utid] > 0 || finding->cure.members[utid];
	return peers > 1 ? mem_printf("its threads, most of all %s,", name->title)
			 : mem_string(name->title);
}

int thieves_say(const struct diagnosis *diagnosis, const struct finding *finding,
		struct store *store, struct sentences *out, struct error *err)
{
	const struct focus *focus = diagnosis->survey.focus;
	AUTO(name) struct name name = { 0 };
	AUTO(thief_list) thief_list thieves = { 0 };
	int rc = name_read(&name, &diagnosis->survey, store, finding->cause.utid, err);

	if (rc == 0)
		rc = thief_list_read(&thieves, store, focus->recording_id, err);
	if (rc != 0)
		return rc;

	AUTO(mem) char *victims = victims_of(diagnosis, finding, &name);
	const struct thief *thief = finding->cause.other && finding->cause.other <= thieves.count
					    ? &thieves.items[finding->cause.other - 1]
					    : NULL;
	struct buffer text = { 0 };

	buffer_printf(&text, "%s lost %s (%.0f%% of wall time) to ", victims,
		      units_duration(finding->cost_ns).text,
		      100 * (double)finding->cost_ns / (double)focus_wall_ns(focus));
	if (finding->kind == KIND_STEAL) {
		buffer_add_text(&text, "the hypervisor, which ran something else on its CPUs");
		out->suggestion =
			mem_string("The host is overcommitted, or this machine is over its "
				   "CPU allowance: move it, or get dedicated CPUs.");
	} else {
		if (finding->kind == KIND_MEMORY)
			say_memory(thief, &text, out);
		else
			say_interrupts(
				thief ?: &(struct thief){ THIEF_HARDIRQ, (char[]){ "unnamed" } },
				&text, out);
		buffer_printf(&text, " took %.0f%% of that",
			      100 * (double)finding->culprit_ns / (double)finding->kind_ns);
	}
	out->text = buffer_take(&text);
	out->evidence = mem_string("percept stolen FILE");
	return 0;
}
