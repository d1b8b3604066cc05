#!/usr/bin/env bats
# Cgroups, on a whole machine worked out on paper. In each of ten periods of 100 ms:
#
#	CPU 0	web (10), in a container with a quota of 30 ms, runs for that long, and the CPU then idles
#	CPU 1	web (20), in nginx.service, and hog (30), in a unit of sshd, run for 50 ms each in turn
load ../common
load diagnosis

ID=3f4e5d6c7b8a9f0e1d2c3b4a5f6e7d8c9b0a1f2e3d4c5b6a7f8e9d0c1b2a3f4e
BOX=/system.slice/docker-$ID.scope

task() {
	echo "{\"type\":\"task\",\"tid\":$1,\"pid\":${5:-$1},\"name\":\"$2\",\"state\":\"R\",\"last_cpu\":$3}"
	echo "{\"type\":\"cgroup\",\"tid\":$1,\"path\":\"$4\"}"
}

# switch MS CPU NEXT
switch() {
	echo "{\"ts\":\"$1ms\",\"type\":\"switch\",\"cpu\":$2,\"prev_state\":\"R+\",\"next_tid\":$3}"
}

# reading MS PATH PERIODS THROTTLED_MS
reading() {
	echo "{\"ts\":\"$1ms\",\"type\":\"cgroup_stat\",\"path\":\"$2\",\"quota_ns\":30000000,\"period_ns\":100000000," \
		"\"periods\":$3,\"throttled_periods\":$(($4 ? $3 : 0)),\"throttled_ns\":$(($4 * 1000000))}"
}

# machine NEXT THROTTLED_MS: who gets CPU 0 after web, and what each period adds to the counter.
machine() {
	echo '{"type":"fact","key":"await_start","value":"1"}'
	task 10 web 0 "$BOX/leaf"
	task 20 web 1 /system.slice/nginx.service
	task 30 hog 1 /system.slice/sshd@10.1.2.3:22.service
	[ "$1" = 0 ] || task "$1" batch 0 /batch
	for ((i = 0; i <= 10; i++)); do
		switch $((1000 + 100 * i)) 0 10
		switch $((1000 + 100 * i)) 1 20
		((i)) || echo '{"type":"start"}'
		reading $((1000 + 100 * i)) "$BOX" $i $(($2 * i))
		reading $((1000 + 100 * i)) "$BOX/leaf" $i 0
		((i == 10)) || { switch $((1030 + 100 * i)) 0 "$1" && switch $((1050 + 100 * i)) 1 30; }
	done
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	machine 0 70 >a.jsonl
}

# delays FILE [OPTION]...
delays() {
	report '[.delays[] | "\(.cgroup) \(.cause) \(.culprit) \(.held_ns / 1e6)"] | join(", ")' cgroups "$@"
}

@test "cgroups gives each one's time, its quota, and who delays whom" {
	equal "$(report '.cgroups[] | select(.path == "'$BOX'") | [.cgroup, .cpus, .quota_cpus, .running_ns, .runnable_ns,
		.held_by_quota_ns, .contended_ns, .throttled_ns, .throttled_share + 0]' cgroups a.jsonl)" \
		'["docker 3f4e5d6c7b8a",0.3,0.3,300000000,700000000,700000000,0,700000000,1]'
	equal "$(report '.cgroups[0] | [.path, .threads, .running_ns]' cgroups a.jsonl)" '["/system.slice",3,1300000000]'
	equal "$(delays a.jsonl)" 'docker 3f4e5d6c7b8a/leaf quota docker 3f4e5d6c7b8a 700, nginx.service contention sshd@10.1.2.3:22.service 500, sshd@10.1.2.3:22.service contention nginx.service 500'
	equal "$(query a.jsonl 'SELECT c.throttled_ns, p.path FROM cgroup c JOIN cgroup p ON p.cgroup_id = c.parent_id
		WHERE c.throttled_ns')" 700000000,/system.slice
	contains "$(output_of percept cgroups a.jsonl)" 'Who delays whom'
}

@test "only the threads under the spent quota are throttled, and the finding names it" {
	equal "$(query a.jsonl "SELECT tid, object FROM finding JOIN thread USING (utid) WHERE kind = 'throttled'")" "10,$BOX"
	contains "$(query a.jsonl 'SELECT text FROM finding')" 'the CPU quota of 0.3 CPUs on docker 3f4e5d6c7b8a'
	equal "$(report '.findings[0].kind' why a.jsonl --select cgroup:nginx.service)" starved
}

@test "on a busy CPU, the kernel's count tells the quota from contention" {
	machine 40 55 >a.jsonl
	equal "$(delays a.jsonl --select 'cgroup:docker*')" \
		'docker 3f4e5d6c7b8a/leaf quota docker 3f4e5d6c7b8a 550, docker 3f4e5d6c7b8a/leaf contention /batch 150'
	equal "$(report '[.findings[].kind]' why a.jsonl --select 'cgroup:docker*')" '["throttled"]'
	machine 40 0 >b.jsonl
	equal "$(delays b.jsonl --select 'cgroup:docker*')" 'docker 3f4e5d6c7b8a/leaf contention /batch 700'
	equal "$(report '.findings[0].kind' why b.jsonl --select 'cgroup:docker*')" starved
	holds b.jsonl "count(*) = 0 FROM finding WHERE kind = 'throttled'"
}

@test "a window has its own part of the throttling, even where it cuts a throttle" {
	equal "$(report '.cgroups[] | select(.path == "'$BOX'") | [.held_by_quota_ns, .throttled_ns]' \
		cgroups a.jsonl --from 200ms --to 450ms)" '[160000000,175000000]'
}

@test "--select cgroup: takes a glob on a path or a name, with the cgroups below" {
	for case in "$BOX=10" 'docker 3f4e*=10' 'nginx.service=20' 'system.slice=10 20 30' '*.service=20 30'; do
		equal "$(report '[.threads[].tid] | sort | join(" ")' threads a.jsonl --select "cgroup:${case%=*}")" "${case#*=}"
	done
	fails 1 nginx.service percept threads a.jsonl --select cgroup:none
	story plain.jsonl 'app: work 1ms'
	fails 1 'does not tell cgroups' percept threads plain.jsonl --select 'cgroup:*'
	contains "$(output_of percept cgroups plain.jsonl)" 'No thread that ran is in a known cgroup'
}

@test "a move takes a whole process along, and children inherit where they are not seen elsewhere" {
	{
		task 10 app 0 /a
		task 11 helper 1 /a 10
		switch 1000 0 10
		cat <<-'END'
			{"ts":"+10ms","type":"fork","child_tid":12,"name":"early"}
			{"ts":"+10ms","type":"cgroup","tid":10,"path":"/b","moved":true}
			{"ts":"+10ms","type":"fork","child_tid":13,"name":"late"}
			{"type":"fork","child_tid":14,"name":"placed"}
			{"ts":"+10ms","type":"fork","parent_tid":14,"child_tid":15,"name":"its_child"}
			{"ts":"+10ms","type":"cgroup","tid":14,"path":"/c"}
			{"type":"cgroup","tid":11,"path":"/b/threaded","moved":true}
			{"type":"cgroup","tid":13,"path":"not a path"}
			{"ts":"+20ms","type":"switch","next_tid":0}
		END
	} >a.jsonl
	equal "$(query a.jsonl 'SELECT pid, path FROM process JOIN cgroup USING (cgroup_id) ORDER BY 1' | xargs)" '10,/b 12,/a 13,/b 14,/c 15,/c'
	equal "$(query a.jsonl 'SELECT tid, ts / 1000000, path FROM cgroup_stay JOIN thread USING (utid) JOIN cgroup USING (cgroup_id)
		ORDER BY 1, 2' | xargs)" '10,1000,/a 10,1020,/b 11,1000,/a 11,1020,/b 11,1050,/b/threaded'
	equal "$(query a.jsonl 'SELECT path, running_ns / 1000000 FROM cgroup_summary JOIN cgroup USING (cgroup_id) WHERE running_ns' | xargs)" '/,70 /a,20 /b,50'
}

@test "JSON Lines keep the cgroups, of a window too, and a database keeps each recording's apart" {
	percept export a.jsonl --format jsonl -o whole.jsonl
	equal "$(delays whole.jsonl)" "$(delays a.jsonl)"
	percept export a.jsonl --format jsonl --from 210ms -o part.jsonl
	contains "$(delays part.jsonl)" 'quota docker 3f4e5d6c7b8a 560'
	percept load part.jsonl a.jsonl -o both.db
	equal "$(delays both.db --recording 2)" "$(delays a.jsonl)"
	equal "$(delays both.db --recording 1)" "$(delays part.jsonl)"
}

@test "--no-argv leaves out the instances of units" {
	percept export a.jsonl --format jsonl --no-argv -o clean.jsonl
	lacks "$(cat clean.jsonl)" 10.1.2.3
	contains "$(delays clean.jsonl)" 'nginx.service contention sshd@1.service 500'
	percept export a.jsonl --format csv --no-argv -o tables
	lacks "$(cat tables/*.csv)" 10.1.2.3
	contains "$(cat tables/cgroup.csv)" '/system.slice/sshd@.service,sshd@.service'
}

@test "a database from before cgroups has none, whether or not it can be upgraded" {
	for mode in 444 644; do
		install -m $mode "$ROOT/tests/fixtures/database-2.db" $mode.db
		holds $mode.db 'count(*) > 0 AND count(cgroup_id) = 0 FROM process'
		equal "$(report .cgroups cgroups $mode.db --recording 1)" '[]'
	done
	equal "$(sqlite3 644.db 'SELECT count(cgroup_id) FROM process')" 0
}

@test "a page names the scope's quota, and no cgroup of outsiders" {
	{ cat a.jsonl && echo '{"type":"scope","pid":10,"role":"member"}'; } >scoped.jsonl
	percept html scoped.jsonl -o a.html
	contains "$(cat a.html)" 'docker 3f4e5d6c7b8a'
	lacks "$(cat a.html)" nginx.service
}
