# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Messages and progress. All of it goes to stderr: stdout is the command's.

# As with env(1) and timeout(1), this status means that the wrapper failed.
readonly LAB_FAILED=125

say()
{
	printf 'mfpga-lab: %s\n' "$*" >&2
}

die()
{
	say "$@"
	exit "$LAB_FAILED"
}

# step TITLE COMMAND...
# Hides the command's output unless it fails, and shows that it is alive.
step()
{
	local title=$1 log start=$SECONDS ticker status
	shift

	log=$(mktemp -p "$scratch")
	(
		sleep 2
		say "$title..."
		while sleep 15; do
			say "  $((SECONDS - start)) s: $(tail -n 1 "$log" | cut -c 1-64)"
		done
	) </dev/null >/dev/null &
	ticker=$!

	# In a condition, the command would run with errexit switched off.
	set +e
	(
		set -e
		"$@"
	) </dev/null >"$log" 2>&1
	status=$?
	set -e

	kill "$ticker"
	wait "$ticker" || true
	if ((status)); then
		tail -n 60 "$log" >&2
		die "$title failed"
	fi
}

# locked FILE COMMAND...
locked()
{
	local file=$1 fd
	shift

	exec {fd}>"$file"
	if ! flock --wait 5 "$fd"; then
		say "waiting for another run to finish its set-up"
		flock "$fd"
	fi
	"$@"
	flock --unlock "$fd"
	exec {fd}>&-
}
