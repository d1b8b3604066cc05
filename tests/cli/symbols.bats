#!/usr/bin/env bats
# Finding the functions of a stripped program in its separate debug file.
# shellcheck disable=SC2016 # single quotes are for the inner shell
load ../common

BUILD_ID=c0ffee0123456789

teardown() {
	[ -z "${SERVER:-}" ] || kill "$SERVER"
}

# stripped NAME FUNCTION: the program NAME, and NAME.debug, which alone names its FUNCTION.
stripped() {
	echo "static int $2(void) { return 0; } int main(void) { return $2(); }" >source.c
	cc -g -O0 -rdynamic "-Wl,--build-id=0x$BUILD_ID" -o "$1" source.c
	objcopy --only-keep-debug "$1" "$1.debug"
	strip "$1"
}

linked() {
	stripped "$@"
	objcopy "--add-gnu-debuglink=$1.debug" "$1"
}

# listed PROGRAM [WRAPPER...]: those of the tests' own functions that percept finds there.
listed() {
	local list
	list=$("${@:2}" timeout 60 percept calls --list "$1") || return
	grep -owE 'main|hidden|other' <<<"$list" | sort | xargs
}

# Runs a command for which ./system is /usr/lib/debug.
with_system_folder() {
	unshare --map-root-user --mount sh -c 'mount --bind system /usr/lib/debug && exec "$@"' - "$@"
}

@test "a debug link is followed beside the program and into .debug, by any name for the program" {
	mkdir -p bin/.debug
	linked bin/app hidden
	ln -s bin/app alias
	equal "$(listed bin/app)" 'hidden main'
	equal "$(listed alias)" 'hidden main'
	equal "$(PATH=$PWD/bin:$PATH listed app)" 'hidden main'
	mv bin/app.debug bin/.debug
	equal "$(listed bin/app)" 'hidden main'
	rm bin/.debug/app.debug
	equal "$(listed bin/app)" main
}

@test "a debug link to another build, or to a pipe, is not followed" {
	linked app hidden
	stripped newer other
	mv newer.debug app.debug
	equal "$(listed app)" main
	rm app.debug
	mkfifo app.debug
	equal "$(listed app)" main
}

@test "the system's debug files are found by build id and by debug link" {
	mkdir -p "system/.build-id/${BUILD_ID:0:2}" "system$(pwd -P)"
	with_system_folder true || skip 'this user cannot mount over /usr/lib/debug in a namespace'
	linked by-link other
	mv by-link.debug "system$(pwd -P)"
	equal "$(listed by-link with_system_folder)" 'main other'
	stripped by-id hidden
	mv by-id.debug "system/.build-id/${BUILD_ID:0:2}/${BUILD_ID:2}.debug"
	equal "$(listed by-id with_system_folder)" 'hidden main'
	equal "$(listed by-id)" main
}

@test "the compressed symbols in .gnu_debugdata are read" {
	stripped app hidden
	objcopy --strip-all --keep-symbol=hidden app.debug mini
	xz mini
	objcopy --add-section .gnu_debugdata=mini.xz app
	equal "$(listed app)" 'hidden main'
	linked both other
	objcopy --add-section .gnu_debugdata=mini.xz both
	equal "$(listed both)" 'main other'
}

@test "a debug link is followed from a program that kept some of its symbols" {
	stripped app hidden
	cc -g -O0 "-Wl,--build-id=0x$BUILD_ID" -rdynamic -o app source.c
	objcopy --discard-all --strip-debug --add-gnu-debuglink=app.debug app
	lacks "$(readelf --symbols app)" hidden
	equal "$(listed app)" 'hidden main'
}

@test "no debuginfod server is asked, even by a user who has named one" {
	stripped bare hidden
	linked app hidden
	mkdir -p "site/buildid/$BUILD_ID"
	rm bare.debug
	mv app.debug "site/buildid/$BUILD_ID/debuginfo"
	python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >banner 2>requests 3>&- &
	SERVER=$!
	eventually grep -q 'http://' banner
	DEBUGINFOD_URLS=$(grep -o 'http://[0-9.:]*' banner)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
	equal "$(listed bare)" main
	equal "$(listed app)" main
	equal "$(cat requests)" ''
	# The server would have answered, and would have told.
	curl --silent --fail --output fetched "$DEBUGINFOD_URLS/buildid/$BUILD_ID/debuginfo"
	eventually grep -q "GET /buildid/$BUILD_ID" requests
}
