#!/bin/bash
# Makes the bundled recordings in a guest, so that they name nothing of this machine:
#   tests/fixtures.sh FOLDER
# A fixture of a released format version is never made again: it is the proof that old files open.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
(cd "$here/.." && cc -O2 -g -D_GNU_SOURCE -pthread -fdebug-prefix-map="$PWD=/percept" -o "$work/coded" tests/workloads/coded.c)
# shellcheck disable=SC2016 # for the guest's shell
"$here/guest/boot.sh" -c 2 -o "$1" -a "$here/../demo/archive.mk" -a "$work/coded" -p gzip -p sha256sum -- bash -ec '
	percept run -o recording.dat --profile io,stacks --func callee:handle --sig "(int,str):long" -- \
		sh -c "callee steady 3 2000 | cat; percept mark here --data bytes; exit 3" || true
	percept run -o small.dat --func callee:handle -- callee steady 3 2000
	percept load small.dat -o database.db --full
	percept run -o code.dat --profile +code -- /in/coded locks light
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	setpriv --reuid 65534 --regid 65534 --clear-groups percept run -o - -- pool phases 2 20 >rootless.dat
	percept start spool.dat --pid $$
	sleep 1
	kill -KILL "$(percept status --format json | jq .pid)"
	mkdir /tmp/demo && cd /tmp/demo && cp /in/archive.mk Makefile
	percept run -o /out/sample.dat --session demo -- make -s -j2 LOG_LINES=60000'
