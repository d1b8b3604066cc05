/*
 * pprof's profile.proto, in gzip. A sample has a value for each weight. The strings, mappings,
 * functions and locations that samples refer to are each written once, when they are first needed.
 */
#include <zlib.h>

#include "analyzer/export/export.h"
#include "analyzer/export/protobuf.h"
#include "analyzer/export/stack_rows.h"
#include "common/base/interner.h"
#include "common/base/text.h"

/* Added to zlib's window bits, it asks for gzip's header. */
#define GZIP_HEADER 16

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_DEFAULT_TYPE = 14 };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
/* A mapping, a location and a function each have this. */
enum { FIELD_ID = 1 };
enum { MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_FILES, MAPPING_HAS_LINES,
       MAPPING_HAS_INLINED };
enum { LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_FILE = 4 };
/* clang-format on */

struct profile {
	struct buffer out;
	enum code_weight first_weight;		   /* a service has no critical time */
	struct interner known[PROFILE_STRING + 1]; /* by the field that they are written in */
	/* A quick way from frames to their location, by the addresses of their texts. */
	struct buffer place;
	struct interner places;
	ARRAY(int64_t) location_ids;
};

static void profile_cleanup(struct profile *profile)
{
	buffer_cleanup(&profile->out);
	buffer_cleanup(&profile->place);
	interner_cleanup(&profile->places);
	free(profile->location_ids.items);
	for (size_t i = 0; i < LENGTH_OF(profile->known); i++)
		interner_cleanup(&profile->known[i]);
}

/* pprof prints these as they are, on a terminal too. */
static int64_t string_index(struct profile *profile, const char *text)
{
	AUTO(buffer) struct buffer safe = { 0 };
	size_t count = profile->known[PROFILE_STRING].texts.count;

	text_add_printable(&safe, slice_of(text));

	uint32_t number = interner_add(&profile->known[PROFILE_STRING], buffer_slice(&safe));

	if (number > count)
		protobuf_bytes(&profile->out, PROFILE_STRING, buffer_slice(&safe));
	return number - 1;
}

/* `body` is a message but for its id. */
static int64_t id_of(struct profile *profile, uint32_t field, const struct buffer *body)
{
	size_t count = profile->known[field].texts.count;
	uint32_t id = interner_add(&profile->known[field], buffer_slice(body));

	if (id > count) {
		size_t start = protobuf_begin(&profile->out, field);

		protobuf_integer(&profile->out, FIELD_ID, id);
		buffer_add(&profile->out, body->data, body->size);
		protobuf_end(&profile->out, start);
	}
	return id;
}

/* Its flags tell pprof not to look for the file. */
static int64_t mapping_id(struct profile *profile, const char *module)
{
	AUTO(buffer) struct buffer body = { 0 };

	protobuf_integer(&body, MAPPING_FILE, string_index(profile, module));
	for (uint32_t flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINED; flag++)
		protobuf_integer(&body, flag, true);
	return id_of(profile, PROFILE_MAPPING, &body);
}

static int64_t function_id(struct profile *profile, const struct stack_row_frame *frame)
{
	AUTO(buffer) struct buffer body = { 0 };

	protobuf_integer(&body, FUNCTION_NAME, string_index(profile, frame->function));
	protobuf_integer(&body, FUNCTION_FILE, string_index(profile, frame->file));
	return id_of(profile, PROFILE_FUNCTION, &body);
}

static int64_t add_location(struct profile *profile, const struct stack_row_frame *frames,
			    size_t count)
{
	AUTO(buffer) struct buffer body = { 0 };

	if (*frames->module)
		protobuf_integer(&body, LOCATION_MAPPING, mapping_id(profile, frames->module));
	for (const struct stack_row_frame *frame = frames; frame < frames + count; frame++) {
		size_t start = protobuf_begin(&body, LOCATION_LINE);

		protobuf_integer(&body, LINE_FUNCTION, function_id(profile, frame));
		protobuf_integer(&body, LINE_NUMBER, frame->line);
		protobuf_end(&body, start);
	}
	return id_of(profile, PROFILE_LOCATION, &body);
}

/* A location is a frame, with those that were inlined into it. This moves *depth past them. */
static int64_t location_id(struct profile *profile, const struct stack_row *row, size_t *depth)
{
	const struct stack_row_frame *first = &row->frames[*depth], *frame;

	buffer_truncate(&profile->place, 0);
	do {
		frame = &row->frames[(*depth)++];

		const uint64_t key[] = { (uintptr_t)frame->function, (uintptr_t)frame->module,
					 (uintptr_t)frame->file, frame->line };

		buffer_add(&profile->place, key, sizeof(key));
	} while (frame->is_inlined && *depth < row->count);

	uint32_t number = interner_add(&profile->places, buffer_slice(&profile->place));

	if (number > profile->location_ids.count) {
		int64_t id = add_location(profile, first, frame + 1 - first);

		*ARRAY_PUSH(profile->location_ids) = id;
	}
	return profile->location_ids.items[number - 1];
}

static void add_label(struct profile *profile, struct buffer *sample, const char *key,
		      const char *text, int64_t number)
{
	if (!*text && !number)
		return;

	size_t start = protobuf_begin(sample, SAMPLE_LABEL);

	protobuf_integer(sample, LABEL_KEY, string_index(profile, key));
	protobuf_integer(sample, *text ? LABEL_TEXT : LABEL_NUMBER,
			 *text ? string_index(profile, text) : number);
	protobuf_end(sample, start);
}

static void add_sample(void *context, const struct stack_row *row)
{
	struct profile *profile = context;
	AUTO(buffer) struct buffer sample = { 0 };
	bool is_running = strcmp(row->state, "running") == 0;

	for (size_t depth = 0; depth < row->count;)
		protobuf_integer(&sample, SAMPLE_LOCATION, location_id(profile, row, &depth));
	for (enum code_weight weight = profile->first_weight; weight <= WEIGHT_BLOCKED; weight++)
		protobuf_integer(&sample, SAMPLE_VALUE, row->ns[weight]);
	add_label(profile, &sample, "program", row->program, 0);
	add_label(profile, &sample, "thread", row->thread, 0);
	add_label(profile, &sample, "pid", "", row->pid);
	add_label(profile, &sample, "tid", "", row->tid);
	add_label(profile, &sample, "state", is_running && row->in_kernel ? "system" : row->state,
		  0);
	add_label(profile, &sample, "call", row->call, 0);
	add_label(profile, &sample, "object_kind", row->object_kind, 0);
	add_label(profile, &sample, "object", row->object, 0);
	protobuf_bytes(&profile->out, PROFILE_SAMPLE, buffer_slice(&sample));
}

static int add_head(struct profile *profile, struct store *store, enum code_weight chosen,
		    struct error *err)
{
	const struct focus *focus = focus_of(store);
	int64_t unix_ns;
	int rc = query_number(store,
			      "SELECT start_unix_ns + f.start_ts - r.start_ts FROM focus f JOIN "
			      "recording r USING (recording_id)",
			      &unix_ns, err);

	string_index(profile, "");
	for (enum code_weight weight = profile->first_weight; weight <= WEIGHT_BLOCKED; weight++) {
		AUTO(buffer) struct buffer type = { 0 };

		protobuf_integer(&type, TYPE_NAME, string_index(profile, code_weight_name(weight)));
		protobuf_integer(&type, TYPE_UNIT, string_index(profile, "nanoseconds"));
		protobuf_bytes(&profile->out, PROFILE_SAMPLE_TYPE, buffer_slice(&type));
	}
	protobuf_integer(&profile->out, PROFILE_DEFAULT_TYPE,
			 string_index(profile, code_weight_name(chosen)));
	protobuf_integer(&profile->out, PROFILE_TIME, rc < 0 ? 0 : unix_ns);
	protobuf_integer(&profile->out, PROFILE_DURATION, focus_wall_ns(focus));
	return rc;
}

/* pprof takes the first mapping for the program. */
static int add_program(struct profile *profile, struct store *store, struct error *err)
{
	AUTO(query) struct query *query = NULL;
	int rc = query_open(
		store,
		"SELECT module FROM function_summary JOIN focus USING (recording_id) "
		"WHERE module IS NOT NULL ORDER BY is_runtime, total_running_ns DESC LIMIT 1",
		&query, err);

	if (rc == 0)
		rc = query_next(query, err);
	if (rc > 0)
		mapping_id(profile, query_text(query, 0));
	return MIN(rc, 0);
}

static int write_gzip(const struct buffer *plain, FILE *stream, struct error *err)
{
	z_stream zlib = { .next_in = (Bytef *)plain->data, .avail_in = plain->size };
	Bytef packed[16384];
	int rc;

	if (plain->size > INT32_MAX) {
		error_describe(err, false, "the profile is over pprof's limit of 2 GB");
		return error_remedy(err, -EFBIG, "Export a part, with --from, --to or --select.");
	}
	if (deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_HEADER,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return error_set(err, -ENOMEM, "no memory to compress the profile");
	do {
		zlib.next_out = packed;
		zlib.avail_out = sizeof(packed);
		rc = deflate(&zlib, Z_FINISH);
		fwrite(packed, 1, sizeof(packed) - zlib.avail_out, stream);
	} while (rc == Z_OK);
	deflateEnd(&zlib);
	return rc == Z_STREAM_END ? 0 : error_set(err, -EIO, "cannot compress the profile");
}

int export_pprof(struct store *store, enum code_weight weight, FILE *stream, struct error *err)
{
	AUTO(profile) struct profile profile = { 0 };
	int rc = code_weight_check(store, &weight, err);

	if (rc == 0)
		rc = code_weight_check(store, &profile.first_weight, err);
	if (rc == 0)
		rc = add_head(&profile, store, weight, err);
	if (rc == 0)
		rc = add_program(&profile, store, err);
	if (rc == 0)
		rc = stack_rows_each(store, add_sample, &profile, err);
	return rc < 0 ? rc : write_gzip(&profile.out, stream, err);
}
