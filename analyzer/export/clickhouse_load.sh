#!/bin/sh
# Loads this folder into ClickHouse, and makes any table that is missing. The arguments go to
# clickhouse-client:  sh load.sh --host HOST --database NAME
set -eu
folder=$(dirname -- "$0")

clickhouse-client "$@" --multiquery <"$folder/schema.sql"
for file in "$folder"/*.tsv; do
	# ClickHouse takes an insert of no rows for an error.
	[ -s "$file" ] || continue
	table=$(basename -- "$file" .tsv)
	clickhouse-client "$@" --query "INSERT INTO \`$table\` FORMAT TabSeparated" <"$file"
done
