# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the lab needs from the machine it runs on.

host_identify()
{
	machine=$(uname -m)
	case $(uname -s)/$machine in
	Linux/x86_64) debian_arch=amd64 qemu_package=qemu-system-x86 ;;
	Linux/aarch64) debian_arch=arm64 qemu_package=qemu-system-arm ;;
	*) die "the lab needs Linux on x86-64 or arm64, not $(uname -sm)" ;;
	esac
}

host_as_root()
{
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "there is no sudo here; have the administrator run: $*"
	fi
}

host_missing_packages()
{
	command -v mmdebstrap >/dev/null || echo mmdebstrap
	[[ -e /usr/share/keyrings/debian-archive-keyring.gpg ]] ||
		echo debian-archive-keyring
	((EUID == 0)) || command -v newuidmap >/dev/null || echo uidmap
}

# Debian's packages hold files of several owners, so one id is not enough.
host_lacks_subordinate_ids()
{
	((EUID != 0)) && ! grep -qsE "^($(id -un)|$EUID):" /etc/subuid
}

host_add_subordinate_ids()
{
	local first range

	first=$(cat /etc/subuid /etc/subgid 2>/dev/null |
		awk -F: -v top=100000 '$2 + $3 > top { top = $2 + $3 } END { print top }')
	range=$first-$((first + 65535))
	host_as_root usermod --add-subuids "$range" --add-subgids "$range" "$(id -un)"
}

host_check_namespaces()
{
	local -r advice="run as root instead"

	((EUID != 0)) || return 0
	[[ $(unshare --help) == *--map-auto* ]] ||
		die "an ordinary user needs util-linux 2.38 or later; $advice"
	unshare --map-root-user --mount true ||
		die "this machine forbids unprivileged user namespaces (on Ubuntu, by the sysctl" \
			"kernel.apparmor_restrict_unprivileged_userns); allow them, or $advice"
}

# Runs before the first download: announces the work, then readies the host.
host_prepare()
{
	local -r needed_gib=8
	local missing needs=() free_gib

	host_check_namespaces
	free_gib=$(df --block-size=1G --output=avail "$cache" | tail -n 1)
	((free_gib >= needed_gib)) ||
		die "$cache has $((free_gib)) GiB free and the lab needs $needed_gib;" \
			"MFPGA_LAB_CACHE names another place"

	mapfile -t missing < <(host_missing_packages)
	if ((${#missing[@]})); then
		command -v apt-get >/dev/null || die "install these first: ${missing[*]}"
		needs+=("to install ${missing[*]}")
	fi
	if host_lacks_subordinate_ids; then
		needs+=("to give $(id -un) subordinate user ids")
	fi

	say "first run: downloading about 800 MB of Debian 13 packages (QEMU, two"
	say "kernels and their source, compilers) into $cache"
	if ((${#needs[@]} == 0)); then
		say "this needs no sudo"
	elif ((EUID == 0)); then
		say "this needs no sudo, and uses root's rights ${needs[*]}"
	else
		printf 'mfpga-lab: this needs sudo once, %s\n' "${needs[@]}" >&2
	fi

	if ((${#missing[@]})); then
		host_as_root apt-get update -qq >&2
		host_as_root env DEBIAN_FRONTEND=noninteractive \
			apt-get install -qq --no-install-recommends "${missing[@]}" >&2
	fi
	if host_lacks_subordinate_ids; then
		host_add_subordinate_ids
	fi
}

# Runs a command in private mount and PID namespaces that die with this shell.
# However the run ends, the kernel then removes every mount and process in them.
host_run_confined()
{
	local unshare=(unshare --mount --pid --mount-proc --kill-child)

	((EUID == 0)) || unshare+=(--map-root-user --map-auto)
	"${unshare[@]}" true ||
		die "cannot create namespaces; in a container, that needs CAP_SYS_ADMIN"
	setpriv --pdeathsig KILL "${unshare[@]}" "$@"
}

# /dev/kvm can exist where it cannot work, and QEMU then hangs.
host_has_kvm()
{
	[[ -w /dev/kvm ]] && { [[ $machine == aarch64 ]] || grep -qwE 'vmx|svm' /proc/cpuinfo; }
}
