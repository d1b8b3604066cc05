#!/bin/bash
# turns.sh CONTENDER WORKLOAD...: what workloads.sh runs under each recorder, which is its parent.
# It runs each WORKLOAD.turn once, and adds to the series WORKLOAD.CONTENDER.*:
#
#   wall      microseconds
#   cpu       microseconds of CPU time in $CGROUP, which holds the workload and the recorder
#   own       the part of that in the recorder's threads
#   switches  on the whole machine
#   bytes     added to the recorder's file
#
# A recorder reads its buffers late. So after each turn it is made to catch up, and that counts too.
# percept then also scans the cgroups, which does not count, and which puts off its next scan.
set -euo pipefail
contender=$1

# read_own [THREAD]: sets $own_us, from the recorder's threads with that name, or from all.
read_own() {
	local task name ns
	own_us=0
	[[ $contender == @(percept|no-argv|perf) ]] || return 0
	for task in /proc/"$PPID"/task/*; do
		read -r name <"$task/comm"
		read -r ns _ <"$task/schedstat"
		[ "$name" != "${1:-$name}" ] || own_us=$((own_us + ns / 1000))
	done
}

switches() {
	awk '$1 == "ctxt" { print $2 }' /proc/stat
}

case $contender in
percept | no-argv)
	reader=percept-drain file=a.dat.part
	catch_up() { percept snapshot --session "$SESSION" snapshot.dat 2>/dev/null; }
	;;
perf)
	reader='' file=perf.data
	# perf answers before it reads its buffers, so it takes a second answer to know that it has.
	ping_perf() { echo ping >perf.control && read -r <perf.answer; }
	catch_up() { ping_perf && ping_perf; }
	;;
*)
	reader='' file=/dev/null
	catch_up() { :; }
	;;
esac

turn() {
	local name own_us unread_us cpu_before cpu_after start end
	local -A change=([bytes]=$((-$(stat -c %s "$file"))) [switches]=$((-$(switches))))

	read_own
	change[own]=$((-own_us))
	read -r _ cpu_before <"$CGROUP/cpu.stat"
	start=${EPOCHREALTIME/./}
	# shellcheck source=/dev/null
	source "./$1.turn" >"$1.out"
	end=${EPOCHREALTIME/./}
	read -r _ cpu_after <"$CGROUP/cpu.stat"
	read_own
	change[own]=$((change[own] + own_us))
	read_own "$reader"
	unread_us=$((-own_us))
	change[switches]=$((change[switches] + $(switches)))
	catch_up
	read_own "$reader"
	unread_us=$((unread_us + own_us))
	change[bytes]=$((change[bytes] + $(stat -c %s "$file")))
	change[own]=$((change[own] + unread_us))
	change[cpu]=$((cpu_after - cpu_before + unread_us))
	change[wall]=$((end - start))
	for name in "${!change[@]}"; do
		echo "${change[$name]}" >>".samples/$1.$contender.$name"
	done
}

catch_up
for workload in "${@:2}"; do
	turn "$workload"
done
