#!/bin/sh
# registry.sh TYPE FILE...: prints ENTRY(name) for each "const struct TYPE name = {" in the files.
# The tables of commands, derivations, load parts and test suites are built from these lines.
set -eu
type=$1
shift
grep -h "^const struct $type " "$@" /dev/null |
	sed -n "s/^const struct $type \([a-z0-9_]*\) = {.*/ENTRY(\1)/p" | LC_ALL=C sort
