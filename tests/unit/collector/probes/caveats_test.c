#include "collector/probes/caveats.h"
#include "tests/unit/collector/fixture.h"

static void many_functions_share_one_warning(void)
{
	char names[][2] = { "a", "b", "c", "d", "e", "f" };
	struct traced_function functions[LENGTH_OF(names)];
	AUTO(note_buffer) struct note_buffer notes = { 0 };
	AUTO(buffer) struct buffer text = { 0 };

	for (size_t i = 0; i < LENGTH_OF(names); i++)
		functions[i] = (struct traced_function){ .name = names[i], .is_unreadable = i > 0 };
	caveats_warn(functions, 1, &notes);
	ASSERT_INT(notes.permanent.size, 0);
	caveats_warn(functions, LENGTH_OF(functions), &notes);
	notes_text(buffer_slice(&notes.permanent), &text);
	CU_ASSERT_PTR_NOT_NULL(strstr(text.data, "Calls of b, c, d and others have no duration"));
	CU_ASSERT(strchr(text.data, ';') == strrchr(text.data, ';'));
}

SUITE("caveats", TEST(many_functions_share_one_warning));
