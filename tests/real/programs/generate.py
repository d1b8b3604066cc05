"""generate.py text MEGABYTES | generate.py KIND FOLDER: seeded inputs for the real programs."""
import gzip
import json
import os
import random
import subprocess
import sys

random.seed(1)
WORDS = ["".join(random.choices("etaoinshrdlcumwfgypbvk", k=random.randint(2, 9))) for _ in range(20000)]


def lines(count):
    return "".join(" ".join(random.choices(WORDS, k=10)) + "\n" for _ in range(count))


def write(path, text):
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    with open(path, "w") as file:
        file.write(text)


def c_source(name, functions):
    return "".join(
        f"int {name}_{n}(int *v, int k) {{ int s = {n}; for (int i = 0; i < k; i++) "
        f"for (int j = 0; j < i; j++) s += v[i] * v[j] % {random.randint(3, 999)}; return s; }}\n"
        for n in range(functions))


def project():
    names = [f"unit{n}" for n in range(28)]
    for name in names:
        write(f"{name}.c", c_source(name, random.randint(4, 7)))
    write("big.c", c_source("big", 120))
    write("half1.c", c_source("half1", 60))
    write("half2.c", c_source("half2", 60))
    objects = [f"{name}.o" for name in names]
    write("Makefile", f"""CFLAGS = -O2
all: {' '.join(objects)}
few: {' '.join(objects[:8])}
late: few big.o
split: few half1.o half2.o
lost: ; env -u MAKEFLAGS make -sB all
shared: ; $(MAKE) all
plugins: {' '.join(f'{name}.so' for name in names[:20])}
%.so: %.o ; $(CC) -shared $< -o $@
""")
    write("build.ninja", "rule cc\n  command = gcc -O2 -c $in -o $out\n"
          + "".join(f"build {name}.o: cc {name}.c\n" for name in names))


def crates():
    names = [f"part{n}" for n in range(10)]
    write("Cargo.toml", f"[workspace]\nmembers = {names}\n[profile.release]\ncodegen-units = 1\n")
    for name in names:
        write(f"{name}/Cargo.toml", f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n')
        write(f"{name}/src/lib.rs", "".join(
            f"pub fn f{n}(v: &[u64]) -> u64 {{ v.iter().map(|x| x * x % {random.randint(3, 999)}).sum() }}\n"
            for n in range(12)))


def configure():
    write("configure.ac", """AC_INIT([probe], [1])
AC_PROG_CC
AC_CHECK_HEADERS([poll.h windows.h sys/epoll.h sys/event.h])
AC_CHECK_FUNCS([strlcpy pipe2 kqueue getrandom pledge])
AC_OUTPUT
""")
    subprocess.run("autoconf && mkdir a b", shell=True, check=True)


def repository():
    git = ["git", "-c", "user.name=percept", "-c", "user.email=", "-c", "gc.auto=0"]
    subprocess.run(git + ["init", "-q"], check=True)
    files = {f"file{n}": lines(600).splitlines(True) for n in range(60)}
    for version in range(9):
        for name, text in files.items():
            for _ in range(30):
                text[random.randrange(len(text))] = lines(1)
            write(name, "".join(text))
        subprocess.run(git + ["add", "."], check=True)
        subprocess.run(git + ["commit", "-qm", f"Version {version}"], check=True)


def library():
    names = [f"table{n}" for n in range(6)]
    for name in names:
        write(f"{name}.cpp", f"#include <vector>\nvoid {name}(std::vector<int> &v, int k) {{ v.push_back(k); }}\n")
    write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.13)
project(tables CXX)
add_library(tables STATIC {' '.join(f'{name}.cpp' for name in names)})
""")


def lto():
    for n in range(12):
        write(f"module{n}.c", c_source(f"module{n}", 11))


def modules():
    write("go.mod", "module example.com/modules\n\ngo 1.19\n")
    for package in range(20):
        write(f"part{package}/part.go", f"package part{package}\n" + "".join(
            f"func F{n}(v []int) (s int) {{ for i := range v {{ for _, x := range v[:i] "
            f"{{ s += x * v[i] % {random.randint(3, 999)} }} }}; return }}\n" for n in range(200)))


def logs():
    for day in range(10):
        write(f"{day}-access.log", lines(18000))
        write(f"{day}-error.log", lines(1500))


def events():
    for part in (1, 2):
        with gzip.open(f"{part}.gz", "wt", compresslevel=1) as file:
            for n in range(150000):
                event = {"id": n, "path": "/" + random.choice(WORDS), "status": 503 if n % 200 == 0 else 200,
                         "tags": random.choices(WORDS, k=4)}
                print(json.dumps(event), file=file)


if sys.argv[1] == "text":
    sys.stdout.write(lines(int(sys.argv[2]) * 16000))
else:
    os.makedirs(sys.argv[2])
    os.chdir(sys.argv[2])
    globals()[sys.argv[1]]()
