#!/usr/bin/env bats
# Spans posted to a receiver of the test's own, under OpenTelemetry's environment variables.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	story a.jsonl 'make all: spawn cc; join' 'cc a.c: enter f; work 9ms; leave f; exit 3'
	export no_proxy=127.0.0.1
}

teardown() {
	stop_serving
	no_deferred_failures
}

stop_serving() {
	[ -z "${SERVER:-}" ] || { kill "$SERVER" 2>/dev/null && wait "$SERVER"; } || true
}

# serve ANSWER...
serve() {
	stop_serving
	rm -f port head-* body-*
	python3 "$BATS_TEST_DIRNAME/receiver.py" "$@" >port 3>&- &
	SERVER=$!
	eventually test -s port
	URL=http://127.0.0.1:$(cat port)
}

otlp() {
	percept export a.jsonl --format otlp "$@"
}

proto() {
	protoc "$@" -I "$BATS_TEST_DIRNAME" otlp.proto
}

@test "spans are posted in batches, again after 503 and not after 400" {
	story a.jsonl 'sh: repeat 600; spawn x; join; end' 'x: work 1ms'
	serve 503 200 200
	otlp --endpoint "$URL" --header 'X-Team: a'
	cmp body-1 body-2
	grep -qx 'X-Team: a' head-1
	equal "$(jq '[.resourceSpans[].scopeSpans[].spans[]] | length' body-2 body-3 | xargs)" '512 89'
	serve 400 200
	fails 1 'status 400' otlp --endpoint "$URL"
	[ ! -e head-2 ]
}

@test "a base URL gets /v1/traces after its path, and the traces' own URL is used as it is" {
	serve 200 200 200 200 200
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL/base otlp
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL/base OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=$URL otlp
	OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=$URL/other otlp --endpoint "$URL/flag/"
	otlp --endpoint "$URL/whole/v1/traces"
	otlp --endpoint "$URL"
	equal "$(awk 'FNR == 1 { print $2 }' head-? | xargs)" '/base/v1/traces / /flag/v1/traces /whole/v1/traces /v1/traces'
}

@test "with -o, or in another format, nothing is posted; a pipe gets the spans in any case" {
	serve 200 200
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL otlp -o - >printed
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL percept export a.jsonl --format folded | grep -q running
	[ ! -e head-1 ]
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL run -0 otlp
	contains "$output" 'posted the spans to OTEL_EXPORTER_OTLP_ENDPOINT'
	cmp printed body-1
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL otlp | cmp printed -
}

@test "headers and the resource come from the environment, and a bad value is a warning" {
	resource='.resourceSpans[].resource.attributes | map(select(.key != "os.version") | "\(.key)=\(.value.stringValue)") | sort | join(" ")'
	serve 200
	OTEL_EXPORTER_OTLP_HEADERS='Authorization=Basic%20eA==, X-Team=a' OTEL_SERVICE_NAME=ci OTEL_RESOURCE_ATTRIBUTES='service.name=x,host.name=a%2Cb,job=7' \
		otlp --endpoint "$URL" --header 'x-team: b'
	equal "$(grep -i -e ^authorization -e ^x-team head-1 | xargs)" 'Authorization: Basic eA== X-Team: b'
	equal "$(jq -r "$resource" body-1)" 'host.name=a,b job=7 os.type=linux service.name=ci'
	OTEL_SERVICE_NAME='' OTEL_RESOURCE_ATTRIBUTES='job=7,secret' run -0 otlp -o spans.json
	contains "$output" 'warning: OTEL_RESOURCE_ATTRIBUTES is ignored'
	equal "$(jq -r "$resource" spans.json)" 'host.name=simulator os.type=linux service.name=make'
}

@test "protobuf under gzip holds what the JSON does" {
	serve 200
	TRACEPARENT=00-4142434445464748494a4b4c4d4e4f50-6162636465666768-01 OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf OTEL_EXPORTER_OTLP_COMPRESSION=gzip \
		otlp --endpoint "$URL"
	equal "$(grep -e ^Content-Type -e ^Content-Encoding head-1 | xargs)" 'Content-Type: application/x-protobuf Content-Encoding: gzip'
	gunzip <body-1 | proto --decode Request >request.txt
	equal "$(grep -c 'trace_id: "ABCDEFGHIJKLMNOP"' request.txt) $(grep -c 'parent_span_id: "abcdefgh"' request.txt)" '3 1'
	equal "$(awk '$1 ~ /:$/ && $1 !~ /_id:$/ { $1 = ""; print }' request.txt | tr -d '" ' | sort)" \
		"$(otlp | jq -r 'del(.. | objects | .traceId, .spanId, .parentSpanId) | .. | scalars' | tr -d ' ' | sort)"
}

@test "spans that the receiver rejects are a failure, in either encoding" {
	serve 200 200 200
	echo '{"partialSuccess":{"rejectedSpans":"2","errorMessage":"too old"}}' >reply
	fails 1 'too old' otlp --endpoint "$URL"
	echo 'partial_success { rejected_spans: 2 error_message: "too new" }' | proto --encode Response >reply
	OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf fails 1 'too new' otlp --endpoint "$URL"
	echo 'partial_success { error_message: "only advice" }' | proto --encode Response >reply
	OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf otlp --endpoint "$URL"
}

@test "the timeout covers all of a batch's tries" {
	serve silence 200 200
	OTEL_EXPORTER_OTLP_TIMEOUT=1000 fails 1 'timed out' otlp --endpoint "$URL"
	[ ! -e head-2 ]
}

@test "gRPC is refused, with what to do" {
	serve 200
	OTEL_EXPORTER_OTLP_ENDPOINT=$URL OTEL_EXPORTER_OTLP_PROTOCOL=grpc fails 1 "receiver's HTTP address" otlp
	[ ! -e head-1 ]
}

@test "TLS takes the server's certificate and the client's from the environment" {
	for side in server client; do
		openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "/CN=$side" -addext subjectAltName=IP:127.0.0.1 \
			-keyout "$side.key" -out "$side.crt" 2>/dev/null
	done
	cat server.key server.crt >server.pem
	serve 200
	export OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE=client.crt OTEL_EXPORTER_OTLP_CLIENT_KEY=client.key
	fails 1 certificate otlp --endpoint "${URL/http/https}"
	OTEL_EXPORTER_OTLP_CERTIFICATE=server.crt otlp --endpoint "${URL/http/https}"
	grep -q resourceSpans body-1
}
