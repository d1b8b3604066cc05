#include "analyzer/model/runtime.h"

#include <ctype.h>

#include "common/base/glob.h"
#include "common/base/mem.h"

/* A frame is the runtime's if it matches all the globs of a rule. Blanks part a glob's choices. */
static const struct rule {
	const char *module; /* on the file's name, without its folder */
	const char *function;
	const char *file;
} rules[] = {
	/* C and C++, with OpenMP and TBB. */
	{ .module = "libc.so* libc-[0-9]* libc.musl* libm.so* libm-[0-9]* libmvec* libpthread* "
		    "librt.so* librt-* libdl.so* libdl-* ld-*.so* ld64.so* \\[vdso\\] libgcc_s* "
		    "libatomic.so* libstdc++* libc++* libgomp* libomp.so* libomp5* libiomp* "
		    "libtbb*" },
	{ .function = "std::* __gnu_cxx::* __gthread_* __cxxabiv1::* tbb::* _start *@plt" },
	{ .file = "*/include/c++/* */include/*/c++/* /usr/include/*bits/* */lib/gcc/*/include/* "
		  "*/lib/clang/*/include/*" },
	/* The C library, linked statically. */
	{ .function = "__libc_* __GI_* __pthread_* ___pthread_* pthread_* __lll_* __futex_* "
		      "futex_wait _IO_* __syscall_cancel* __internal_syscall_cancel syscall "
		      "start_thread clone clone3 __clone __clone3 GOMP_* gomp_* __kmp*" },
	/* Rust. */
	{ .function = "core::* alloc::* <std::* <core::* <alloc::* __rust_* __rdl_* __rustc::* "
		      "hashbrown::* <hashbrown::* parking_lot* <parking_lot* lock_api::* "
		      "rayon_core::*" },
	{ .file = "/rustc/* /rust/deps/* /usr/src/rustc-* library/std/* library/core/* "
		  "library/alloc/* "
		  "*/library/std/src/* */library/core/src/* */library/alloc/src/*" },
	/* Go. */
	{ .function =
		  "runtime.* runtime/* sync.* sync/* syscall.* os.* os/* internal/* time.* net.* "
		  "io.* bufio.* golang.org/x/sys/*" },
	{ .function = "sort.* slices.* maps.* strings.* strconv.* bytes.* fmt.* reflect.* errors.* "
		      "context.* log.* "
		      "math.* math/* unicode.* unicode/* regexp.* regexp/* encoding/* compress/* "
		      "crypto/* hash/* container/* path.* path/*",
	  .file = "*.go *.s" },
	{ .file = "*/src/runtime/*.s */src/internal/*.s" },
	/* Node. */
	{ .module = "node nodejs libnode* libv8* libuv.so*" },
	{ .module = "\\[jit\\]",
	  .function =
		  "Builtin:* Builtins_* BytecodeHandler:* Stub:* Handler:* *[[:space:]]node:*" },
	/* The JVM. */
	{ .module = "java libjvm.so libjava.so libjli.so libnio.so libnet.so" },
	{ .module = "\\[jit\\]",
	  .function = "Interpreter StubRoutines* call_stub *Blob I2C/C2I* [iv]table?stub* "
		      "*Runtime1?stub _*_Java" },
	/* Ruby. */
	{ .module = "ruby ruby[23].* libruby*" },
	/* CPython. */
	{ .module = "python python[23] python[23].* libpython[23]*" },
	{ .module = "_*.cpython-*.so "
		    "@(select|fcntl|math|zlib|binascii|array|mmap|pyexpat).cpython-*" },
	{ .function = "py::*:*/lib/python3.+([0-9])/!(@(site|dist)-packages/*) py::*:<frozen*" },
};

/* The packages of the JVM's own classes. A method's name there may follow its result's type. */
static const char jvm_packages[] = "java.* jdk.* sun.* Ljava/* Ljdk/* Lsun/*";

/* A program's copy of these has a lambda's code inlined, which only debug data could tell apart. */
static const char callers_of_lambdas[] =
	"std::thread::_State_impl<*::_M_run* std::_Function_handler<*::_M_invoke*";

static bool matches(const char *globs, const char *text)
{
	char glob[80];

	for (const char *at = globs; at && *at; at += *at == ' ') {
		const char *start = at;

		at = strchrnul(at, ' ');
		if (isalnum((unsigned char)*start) && *start != *text)
			continue;
		*(char *)mempcpy(glob, start, at - start) = '\0';
		if (glob_matches(glob, text, FNM_EXTMATCH))
			return true;
	}
	return !globs;
}

/* Passes over a result's type, as in "void std::sort<int>(int*)" or "int
 * java.lang.String.length()". */
static const char *without_result(const char *function)
{
	const char *name = function;
	int depth = 0;

	for (const char *at = function; *at && (depth || *at != '('); at++) {
		depth += (*at == '<') - (*at == '>' && depth);
		if (*at == ' ' && !depth)
			name = at + 1;
	}
	return name;
}

static char *copy_of(struct slice text)
{
	return mem_copy(text.size ? text.data : "", text.size);
}

bool runtime_has_frame(const struct event_frame *frame)
{
	AUTO(mem) char *path = copy_of(frame->module);
	AUTO(mem) char *function = copy_of(frame->function);
	AUTO(mem) char *file = copy_of(frame->file);
	const char *slash = strrchr(path, '/'), *module = slash ? slash + 1 : path;
	bool is_jit = strcmp(module, "[jit]") == 0;
	const char *name = is_jit ? function : without_result(function);

	if (!*file && matches(callers_of_lambdas, name) && !matches(rules->module, module))
		return false;
	for (size_t i = 0; i < LENGTH_OF(rules); i++)
		if (matches(rules[i].module, module) && matches(rules[i].function, name) &&
		    matches(rules[i].file, file))
			return true;
	return is_jit && matches(jvm_packages, without_result(function));
}
