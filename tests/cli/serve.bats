#!/usr/bin/env bats
# What `percept serve` refuses before it records.
load ../common

@test "a bad address or token file is refused with its remedy" {
	fails 2 '127.0.0.1:7470' percept serve --listen 127.0.0.1:70000
	fails 2 'no address' percept serve --listen 127.0.0.1:http
	fails 1 'openssl rand' percept serve --listen 0 --token-file missing
	for text in '' 'two words' "$(printf %0300d 1)"; do
		echo "$text" >token
		fails 1 'is not one word' percept serve --listen 0 --token-file token
	done
}
