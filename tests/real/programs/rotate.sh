#!/bin/bash
# rotate.sh batches|slots N FILE...: compresses logs N at a time, in whole batches or as slots come free.
running=0
for file in "${@:3}"; do
	bzip2 -c "$file" >/dev/null &
	((++running < $2)) && continue
	if [ "$1" = batches ]; then
		wait
		running=0
	else
		wait -n
		running=$((running - 1))
	fi
done
wait
