#include "analyzer/model/runtime.h"

#include "tests/unit/suite.h"

static void expect(bool is_runtime, const char *module, const char *function, const char *file)
{
	struct event_frame frame = { slice_of(function), slice_of(module), slice_of(file),
				     .line = 0 };

	ASSERT_TEXT(runtime_has_frame(&frame) == is_runtime ? function : "misjudged", function);
}

static void libraries_and_runtimes_are_known(void)
{
	expect(true, "/usr/lib/x86_64-linux-gnu/libc.so.6", "read", NULL);
	expect(true, "/lib64/ld-linux-x86-64.so.2", "_dl_start", NULL);
	expect(true, "[vdso]", "__vdso_clock_gettime", NULL);
	expect(true, "/app", "lock", "/usr/include/c++/12/bits/std_mutex.h");
	expect(true, "/app", "void std::sort<a b>(int*, int*)", NULL);
	expect(true, "/app", "std::thread::_State_impl<A>::_M_run",
	       "/usr/include/c++/12/bits/std_thread.h");
	expect(true, "/app", "std::sys::unix::futex::futex_wait", NULL);
	expect(true, "/app", "<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop", NULL);
	expect(true, "/app", "sync.(*Mutex).Lock", NULL);
	expect(true, "/app", "internal/poll.(*FD).Fsync", NULL);
	expect(true, "/usr/bin/node", "uv_run", NULL);
	expect(true, "[jit]", "JS:*readFileSync node:fs:441:22", NULL);
	expect(true, "[jit]", "monitorenter_nofpu Runtime1 stub", NULL);
	expect(true, "[jit]", "_complete_monitor_locking_Java", NULL);
	expect(true, "/usr/lib/libruby-3.1.so.3.1.2", "rb_thread_sleep", NULL);
	expect(true, "[jit]", "int java.lang.String.hashCode()", NULL);
	expect(true, "/usr/bin/python3.12", "_PyEval_EvalFrameDefault", NULL);
	expect(true, "/usr/lib/fcntl.cpython-312-x86_64-linux-gnu.so", "fcntl_flock", NULL);
	expect(true, "[jit]", "py::loads:/usr/lib/python3.12/json/__init__.py", NULL);
	expect(false, "[jit]", "py::get:/venv/lib/python3.12/site-packages/app/api.py", NULL);
	expect(false, "[jit]", "py::get:/usr/lib/python3/dist-packages/app/api.py", NULL);
}

static void a_users_code_is_not_taken_for_them(void)
{
	expect(false, "/usr/lib/libcrypto.so.3", "SHA256_Update", NULL);
	expect(false, "/usr/lib/libcurl.so.4", "curl_easy_perform", NULL);
	expect(false, "/app", "std::vector<int> parse<a b>(std::string)", "/src/parse.cc");
	expect(false, "/app", "<app::Cache as core::ops::drop::Drop>::drop", "src/main.rs");
	expect(false, "/app", "main.(*Cache).Insert", "/src/runtime/cache.go");
	expect(false, "/app", "example.com/x/internal/db.Open", NULL);
	expect(false, "[jit]", "JS:*hash /srv/app.js:3:14", NULL);
	expect(false, "[jit]", "java.lang.String Shop.price(int)", NULL);
	expect(false, "[jit]", "py::work:/srv/app.py", NULL);
	expect(false, "/app", "std::thread::_State_impl<std::thread::_Invoker<A> >::_M_run", NULL);
	expect(false, NULL, "", NULL);
}

SUITE("runtime", TEST(libraries_and_runtimes_are_known), TEST(a_users_code_is_not_taken_for_them));
