#include "tests/unit/analyzer/stories.h"

#include "analyzer/ingest/jsonl/writer.h"

const char build_story[] =
	"{'type':'fact','key':'scoped','value':'1'}\n"
	"{'type':'fact','key':'await_start','value':'1'}\n"
	"{'type':'fact','key':'online_cpus','value':'0-1'}\n"
	"{'type':'fact','key':'hostname','value':'box'}\n"
	"{'ts':1000,'type':'task','tid':10,'pid':10,'name':'make','state':'R','last_cpu':0}\n"
	"{'type':'task','tid':20,'pid':20,'name':'hog','last_cpu':0}\n"
	"{'type':'argv','pid':10,'arguments':['make','all']}\n"
	"{'type':'scope','pid':10}\n"
	"{'type':'other','cpu':0,'tid':10}\n"
	"{'type':'other','cpu':1,'tid':0}\n"
	"{'type':'start'}\n"
	"{'ts':1005,'tid':10,'type':'fork','child_tid':11,'name':'make'}\n"
	"{'tid':10,'type':'wakeup_new','target_tid':11,'target_cpu':0}\n"
	"{'ts':1010,'type':'switch','prev_tid':10,'prev_state':'S','next_tid':11}\n"
	"{'ts':1011,'type':'exec','path':'/bin/cc'}\n"
	"{'type':'rename','name':'cc'}\n"
	"{'type':'argv','pid':11,'arguments':['cc','a.c']}\n"
	"{'ts':1012,'type':'call_enter','function':'compile','args':'7','stack_pointer':900}\n"
	"{'ts':1028,'type':'timer_enter','context':'hardirq'}\n"
	"{'type':'waking','target_tid':20,'target_cpu':0,'context':'hardirq'}\n"
	"{'type':'timer_exit','context':'hardirq'}\n"
	"{'ts':1030,'type':'switch','prev_state':'R+','next_tid':20,'next_priority':100}\n"
	"{'ts':1040,'type':'switch','prev_state':'S','prev_priority':100,'next_tid':11}\n"
	"{'ts':1045,'type':'call_enter','function':'load','stack_pointer':800}\n"
	"{'ts':1050,'type':'mark','text':'half','target_tid':11}\n"
	"{'type':'switch','prev_state':'D','next_tid':0}\n"
	"{'ts':1070,'cpu':1,'type':'softirq_enter','vector':4,'context':'softirq'}\n"
	"{'cpu':1,'type':'waking','target_tid':11,'target_cpu':0,'context':'softirq'}\n"
	"{'cpu':1,'type':'migrate','target_tid':11,'from_cpu':0,'to_cpu':1,'context':'softirq'}\n"
	"{'cpu':1,'type':'softirq_exit','vector':4,'context':'softirq'}\n"
	"{'ts':1074,'cpu':1,'type':'switch','next_tid':11}\n"
	"{'ts':1080,'cpu':1,'type':'call_exit','function':'load','stack_pointer':800}\n"
	"{'ts':1085,'cpu':1,'type':'call_exit','function':'compile','result':'-1','stack_pointer':"
	"900}\n"
	"{'ts':1090,'cpu':1,'type':'exit_call','code':1}\n"
	"{'cpu':1,'type':'exit'}\n"
	"{'cpu':1,'type':'waking','target_tid':10,'target_cpu':0}\n"
	"{'cpu':1,'type':'switch','prev_state':'Z','next_tid':0}\n"
	"{'ts':1093,'type':'switch','next_tid':10}\n"
	"{'ts':1100,'type':'other'}\n"
	"{'cpu':1,'type':'other'}\n"
	"{'type':'stop'}\n";

#define ROLES 5

struct lossy_writer {
	struct buffer lines;
	uint64_t seed;
	unsigned drop_percent;
};

static void write_event(void *context, const struct event *event)
{
	struct lossy_writer *writer = context;

	if (event->cpu < 0 || random_below(&writer->seed, 100) >= writer->drop_percent)
		jsonl_add_event(&writer->lines, 0, event);
	else if (random_below(&writer->seed, 3) == 0)
		jsonl_add_event(&writer->lines, 0,
				&(struct event){ .ts = event->ts,
						 .type = EVENT_LOST,
						 .cpu = event->cpu,
						 .tid = -1,
						 .pid = -1,
						 .lost.count = 1 });
}

/* A role starts only later ones, so the script ends. */
static void add_role(struct buffer *script, uint64_t *seed, int role)
{
	static const char *const timed[] = { "work", "work", "sleep", "disk", "net" };

	buffer_printf(script, "%sr%d: repeat %d", role == ROLES - 1 ? "outside " : "", role,
		      role == ROLES - 1 ? 40 : 1 + (int)random_below(seed, 2));
	for (uint64_t steps = 2 + random_below(seed, 5); steps; steps--) {
		uint64_t kind = random_below(seed, 10);
		int us = 1 + (int)random_below(seed, 6000);

		if (kind < LENGTH_OF(timed))
			buffer_printf(script, "; %s %dus", timed[kind], us);
		else if (kind == 5)
			buffer_printf(script, "; lock; work %dus; unlock", us);
		else if (kind == 6 || role >= ROLES - 2)
			buffer_printf(script, "; pin %d; work %dus", us, us);
		else
			buffer_printf(script, "; %s r%d", kind == 7 ? "thread" : "spawn",
				      role + 1 + us % (ROLES - 2 - role));
	}
	buffer_add_text(script, "; end; work 1ms; join\n");
}

char *random_story(uint64_t seed, unsigned drop_percent, simulated_list *accounts)
{
	struct lossy_writer writer = { .seed = seed, .drop_percent = drop_percent };
	AUTO(buffer) struct buffer script = { 0 };

	buffer_printf(&script, "cpus %d\n", 1 + (int)random_below(&seed, 4));
	for (int role = 0; role < ROLES; role++)
		add_role(&script, &seed, role);
	simulate(script.data, write_event, &writer, accounts);
	return writer.lines.data;
}

char *simulated_story(const char *script)
{
	struct lossy_writer writer = { 0 };
	AUTO(array) simulated_list accounts = { 0 };

	simulate(script, write_event, &writer, &accounts);
	return writer.lines.data;
}

struct store *simulated_load(const char *script)
{
	AUTO(mem) char *story = simulated_story(script);

	return story_load(story, NULL);
}
