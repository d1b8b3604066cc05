#include "common/base/paths.h"

#include "common/base/cleanup.h"
#include "tests/unit/suite.h"

static void only_absolute_paths_lose_their_folders(void)
{
	static const char *const cases[][2] = {
		{ "JS:*f /home/a b/c.js:3", "JS:*f c.js:3" },
		{ "JS:~f file:///home/me/c.mjs:3", "JS:~f file:c.mjs:3" },
		{ "py::f:/srv/a.py", "py::f:a.py" },
		{ "/opt/x/lib.so+0x10", "lib.so+0x10" },
		{ "net/http.Get", "net/http.Get" },
		{ "operator/(a, b)", "operator/(a, b)" },
		{ "", "" },
	};

	for (size_t i = 0; i < LENGTH_OF(cases); i++) {
		AUTO(buffer) struct buffer text = { 0 };

		path_add_without_folders(&text, slice_of(cases[i][0]));
		ASSERT_TEXT(buffer_text(&text), cases[i][1]);
	}
}

SUITE("paths", TEST(only_absolute_paths_lose_their_folders));
