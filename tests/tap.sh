# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Runs each function whose name starts with test_, with errexit, and reports in TAP.

run_tests()
{
	local test output number=0 status=0

	set +e
	for test in $(compgen -A function test_); do
		number=$((number + 1))
		output=$(
			exec 2>&1
			set -Eeo pipefail
			trap 'echo "failed: $BASH_COMMAND"' ERR
			"$test"
		)
		# Within a condition, the test would run with errexit switched off.
		# shellcheck disable=SC2181
		if (($? == 0)); then
			echo "ok $number ${test#test_}"
		else
			echo "# ${output//$'\n'/$'\n'# }"
			echo "not ok $number ${test#test_}"
			status=1
		fi
	done
	echo "1..$number"
	return "$status"
}
