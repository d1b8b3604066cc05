#!/bin/bash
# In a tree from tree.sh: builds percept with that release's compiler and libraries, runs the unit
# and command-line tests, and records on this machine's kernel.
set -euo pipefail

make deps
make -j"$(nproc)" all test-all-programs
make test-unit
make test-cli
# With CI set, a test that cannot trace fails and does not skip.
CI=1 bats --print-output-on-failure tests/distros
