#!/usr/bin/env bats
# Help, misuse and completion.
load ../common

commands() {
	percept help | awk '/^  [a-z]+  / { print $1 }'
}

@test "every command has help with examples, and they use options that it has" {
	(($(commands | wc -l) >= 28))
	for name in $(commands); do
		help=$(percept "$name" --help)
		examples=$(sed -n '/^Example/,$p' <<<"$help" | grep "^ *percept $name\b")
		while read -r option; do
			contains "$(sed '/^Example/,$d' <<<"$help")" "$option"
		done < <(grep -o -- ' --[a-z][a-z-]*' <<<"$examples")
	done
}

@test "misuse exits with 2, and suggests" {
	[[ $(percept --version) =~ ^percept\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
	fails 2 'percept latency' percept latancy
	fails 2 --format percept threads --fromat json
	fails 2 'no command' percept run
	fails 2 'use percept start' percept run --pid 1
	fails 2 --duration percept start a.dat --duration soon
	fails 2 'cannot name a session' percept stop --session ../x
}

@test "completion offers commands, options and their words" {
	for shell in bash zsh fish; do
		output_of percept completion "$shell" >"completion.$shell"
	done
	# shellcheck disable=SC2016 # for the inner shell
	offer() {
		bash -c 'source completion.bash; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
			"$(complete -p percept | sed "s/.*-F \([^ ]*\).*/\1/")"; echo "${COMPREPLY[*]}"' _ "$@"
	}
	equal "$(offer percept wha)" whatif
	equal "$(offer percept latency --wor)" --worst
	equal "$(offer percept export --format perf)" perfetto
	{ command -v zsh && command -v fish; } || skip_unless_ci 'bash was checked, but zsh or fish is missing'
	zsh -n completion.zsh
	contains "$(fish -c 'source completion.fish; complete -C "percept wha"')" whatif
}

@test "the demo's bundled recording has its finding" {
	contains "$(percept report --no-cache "$ROOT/demo/sample.dat")" '1 SERIAL'
}
