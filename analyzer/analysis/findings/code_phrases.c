#include "analyzer/analysis/findings/code_phrases.h"

#include "analyzer/analysis/findings/culprits.h"
#include "common/base/function_name.h"

static void add_function(struct buffer *out, const char *before, const struct frame *frame)
{
	const char *name = frame->function, *path = strstr(name, ":/");

	buffer_add_text(out, before);
	/* Python's map has the file in the name, as py::load:/srv/app.py. */
	if (slice_starts_with(slice_of(name), PYTHON_PREFIX) && path &&
	    path > name + strlen(PYTHON_PREFIX)) {
		name += strlen(PYTHON_PREFIX);
		buffer_printf(out, "%.*s (%s)", (int)(path - name), name, basename(path));
		return;
	}
	function_name_add_brief(out, slice_of(frame->function));
	if (frame->file && frame->line)
		buffer_printf(out, " (%s:%d)", basename(frame->file), frame->line);
}

static void add_work(struct buffer *out, const struct place *work)
{
	add_function(out, " in ", work->frame);
	if (work->caller)
		add_function(out, ", mostly for ", work->caller);
	if (work->is_in_kernel)
		buffer_add_text(out, ", and most of it in the kernel");
}

static const char *short_name(const struct wait_object *object)
{
	return object->kind == OBJECT_FILE ? basename(object->name) : object->name;
}

char *code_phrase_lock(const struct place *wait)
{
	const struct wait_object *object = wait->is_for_result ? NULL : wait->object;

	/* Of the futexes within that symbol, only this one makes threads take turns. */
	if (object && object->kind == OBJECT_FUTEX &&
	    slice_starts_with(slice_of(object->name), "_PyRuntime+"))
		return mem_printf(" at Python's global lock (%s)", object->name);
	if (object && object->kind == OBJECT_FUTEX)
		return mem_printf(strncmp(object->name, "0x", 2) == 0 ? " at the lock %s"
								      : " at %s",
				  object->name);
	if (object && object->kind == OBJECT_FILE)
		return mem_printf(" at the lock on %s", short_name(object));
	return mem_string("");
}

void code_phrase_add_wait(struct buffer *out, const struct place *wait, bool is_for_disk,
			  const char *plain)
{
	/* An eventfd or the like is a runtime's way to be woken, and no file of the user's. */
	const struct wait_object *object =
		wait->object && strncmp(wait->object->name, "anon_inode:", 11) != 0 ? wait->object
										    : NULL;

	if (object && object->kind == OBJECT_FILE && is_for_disk && wait->call)
		buffer_printf(out, "waited for %s of %s", wait->call, short_name(object));
	else if (object && (object->kind == OBJECT_FILE || object->kind == OBJECT_SOCKET))
		buffer_printf(out, "%s at %s", plain, short_name(object));
	else
		buffer_add_text(out, plain);
	if (frame_has_name(wait->frame))
		add_function(out, wait->share >= SOLE_SHARE ? " in " : ", above all in ",
			     wait->frame);
}

void code_phrase_add_spin(struct buffer *out, const struct place *spin)
{
	if (spin->leaf && spin->leaf != spin->frame) {
		buffer_add_text(out, ", in ");
		function_name_add_brief(out, slice_of(spin->leaf->function));
	}
	if (spin->frame)
		add_function(out, spin->leaf && spin->leaf != spin->frame ? " from " : ", in ",
			     spin->frame);
}

void code_phrase_complete(char **text, const struct places *places, enum kind kind)
{
	const struct place *work = &places->work, *wait = &places->wait;
	struct buffer out = { 0 };

	buffer_add_text(&out, *text);
	if (kind == KIND_LOCK) {
		if (frame_has_name(wait->frame))
			add_function(&out, ". They waited in ", wait->frame);
		if (work->frame) {
			buffer_printf(&out, ". The %s spent %.0f%% of its time",
				      wait->is_for_result ? "one at work" : "holder",
				      100 * work->share);
			add_work(&out, work);
		}
	} else if (kind == KIND_PAUSE && work->frame) {
		AUTO(mem) char *lock = code_phrase_lock(wait);

		buffer_printf(&out, ". %.0f%% of that was", 100 * work->share);
		add_work(&out, work);
		if (*lock || frame_has_name(wait->frame))
			buffer_printf(&out, ". The others waited%s", lock);
		if (frame_has_name(wait->frame))
			add_function(&out, " in ", wait->frame);
	} else if (work->frame && places_main(places, kind) == work) {
		buffer_printf(&out, ". Of all that time, %.0f%% was", 100 * work->share);
		add_work(&out, work);
	} else if (frame_has_name(wait->frame) &&
		   (kind == KIND_PIPELINE || kind == KIND_SATURATED)) {
		add_function(&out, ", in ", wait->frame);
	}
	free(*text);
	*text = buffer_take(&out);
}
