#!/usr/bin/env bats
# /metrics, as Prometheus's own tools read it.
load ../common
load ../kernel/kernel
load ../kernel/serve

# answers QUERY: whether Prometheus has a result for it.
answers() {
	promtool query instant -o json "$PROMETHEUS" "$1" 2>/dev/null | jq -e 'length > 0'
}

@test "promtool passes the metrics, and Prometheus scrapes them with the docs' settings" {
	cp "$(type -P burn)" $'a"b\\c\n\xff'
	echo secret >token
	start_scope
	serve --pid "$SCOPE" --token-file token
	tell './a?b* 50; burn 200'
	eventually metric_reaches percept_cpu_seconds_total 'program="burn"' 0.1
	ask /metrics | promtool check metrics

	{
		echo 'global: { scrape_interval: 1s }'
		# shellcheck disable=SC2016 # the backquotes are Markdown's
		sed -n '/^```yaml$/,/^```$/{/^```/!p}' "$ROOT/docs/serve.md" | sed "s|/etc/percept.token|$PWD/token|; s|:7470|:${BASE##*:}|"
	} >prometheus.yml
	background prometheus --config.file prometheus.yml --storage.tsdb.path data --web.listen-address 127.0.0.1:0 2>prometheus.log
	eventually grep -q 'msg="Listening on"' prometheus.log
	PROMETHEUS=http://$(sed -n 's/.*msg="Listening on" address=//p' prometheus.log)
	eventually answers 'up == 1'
	answers 'percept_cpu_seconds_total{program="burn"} > 0.1'
	answers 'percept_cpu_seconds_total{program=~"a\"b.*"}'
	answers 'histogram_quantile(0.99, sum by (le) (percept_queue_delay_seconds_bucket)) > 0'
}
