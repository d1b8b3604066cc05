#!/bin/sh
# Profiles the bundled workload; where tracing is not allowed, reports on a bundled recording of it.
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
percept=$(realpath "$1")
folder=$(dirname "$percept")/demo
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
unset MAKEFLAGS MAKELEVEL MFLAGS

if "$percept" doctor >/dev/null; then
	as_root=
elif sudo -n "$percept" doctor >/dev/null 2>&1; then
	as_root=sudo
else
	echo "Tracing is not allowed here (\"$percept doctor\" says why), so this is a bundled recording."
	echo
	cp "$demo/sample.dat" percept.dat
	"$percept" report
	echo
	echo "The recording is $folder/percept.dat."
	exit
fi
cp "$demo/archive.mk" Makefile
$as_root "$percept" run --session "demo-$$" -- make -s -j"$(nproc)"
echo
echo "The recording is $folder/percept.dat."
