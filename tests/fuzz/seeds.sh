#!/bin/bash
# seeds.sh TARGET FOLDER: writes a target's seeds, from the generators and the fixtures.
set -euo pipefail
fixtures=$(cd "$(dirname "$0")/../fixtures" && pwd)
export PATH=$BUILD:$BUILD/tests/tools:$PATH
cd "$2"

case $1 in
dat)
	flood 2 4 30 >ours
	flood -6 -p 512 2 4 12 >six
	flood -6 -B -w 4 -p 512 1 2 12 >big-endian
	flood -7 zlib -p 512 2 4 12 >deflated
	flood -7 none -p 512 2 4 12 >plain
	head -c 16000 "$fixtures/unfinished-1.part" >unfinished
	;;
pages) unpack pages "$fixtures/recording-1.dat" | split -b 16384 - pages- ;;
notes)
	unpack notes "$fixtures/recording-1.dat" | split -b 16384 - notes-
	{ unpack samples "$fixtures/code-1.dat" && unpack notes "$fixtures/code-1.dat"; } >stacks
	;;
jsonl)
	printf '%s\n' 'make: mark a; spawn cc; thread cc; join' 'cc a.c: enter f; lock; work 5ms; unlock; disk 1ms; net 1ms; leave f' | simulate >story
	printf '%s\n' 'app: stack main@a.c:1; thread w; thread w; join' 'w: stack ... > f > libc.so.6!g; lock m; work 6ms; unlock m; on file sync /x; disk 1ms' | simulate >samples
	percept export --no-cache "$fixtures/recording-1.dat" --format jsonl | awk -F '"' 'seen[$8]++ < 2' >kinds
	;;
perfetto)
	protoc --encode Trace -I "$fixtures/../cli" perfetto.proto <"$fixtures/android.textproto" >android
	printf '%s\n' 'make: spawn cc; thread cc; join' 'cc a.c: work 5ms; disk 1ms' | simulate | percept export --no-cache - --format perfetto >ours
	for packer in 'compressed_packets gzip' 'zstd_compressed_packets zstd'; do
		echo "packet { ${packer% *}: \"$("${packer#* }" -c <android | od -An -v -tx1 | tr -d '\n' | sed 's/ /\\x/g')\" }" |
			protoc --encode Trace -I "$fixtures/../cli" perfetto.proto >"${packer% *}"
	done
	;;
systrace_json)
	trace-cmd report -N -i "$fixtures/recording-1.dat" 2>/dev/null | awk '/sched_/ && n++ < 12 { print $0 } END { print "é😀" }' |
		jq -Rsa '{ traceEvents: [{ name: "a\"}" }], systemTraceEvents: ., metadata: {} }' >chrome
	;;
text)
	for options in '' -N '-R -t' -l; do
		# shellcheck disable=SC2086 # several words
		trace-cmd report $options -i "$fixtures/recording-1.dat" 2>/dev/null | awk '!/^ *=>/ && seen[$4 $5]++ < 1 && n++ < 60' >"report${options// /}"
	done
	gzip -c report-N >packed
	;;
esac
