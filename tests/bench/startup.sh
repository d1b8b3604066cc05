#!/bin/bash
# what it costs to start the program
source "$(dirname "$0")/lib/harness.bash"
starts=$(sized 200 10)

# repeat NAME COMMAND...
repeat() {
	# shellcheck disable=SC2016 # for the inner shell
	measure "$1" bash -c 'for ((i = 0; i < $0; i++)); do "$@" || exit; done' "$starts" "${@:2}"
}
ours() { repeat ours percept --version; }
nothing() { repeat nothing "$(type -P true)"; }

alternate ours nothing
figure 'percept --version, beyond starting "true"' \
	"$(calc "($(median ours.s) - $(median nothing.s)) * 1000 / $starts")" ms
