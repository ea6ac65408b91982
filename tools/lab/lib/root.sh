# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The Debian roots. Each is named after what it holds and never changes once it
# has that name, so an interrupted set-up leaves only a ".part" to discard.

readonly SUITE=trixie

digest()
{
	sha256sum | cut -c 1-12
}

root_packages()
{
	grep -v '^#' "$lab/packages" | xargs -n 1
	echo "linux-image-$debian_arch" "linux-headers-$debian_arch"
}

root_backports()
{
	# Debian 13's own libxrt-utils has only the wrapper of xclbinutil.
	echo "$qemu_package" libxrt-utils linux-source "linux-image-$debian_arch" \
		"linux-headers-$debian_arch"
}

root_base_path()
{
	echo "$cache/root-$({
		root_packages
		root_backports
	} | digest)"
}

# root_apt ROOT ARGUMENTS...
root_apt()
{
	local root=$1
	shift

	cp --remove-destination /etc/resolv.conf /etc/hosts "$root/etc/"
	# shellcheck disable=SC2016
	DEBIAN_FRONTEND=noninteractive LC_ALL=C.UTF-8 PATH=/usr/sbin:/usr/bin:$PATH \
		unshare --mount sh -ec '
		mount --rbind /dev "$0/dev"
		mount --rbind /proc "$0/proc"
		exec chroot "$0" apt-get --yes --no-install-recommends "$@"' "$root" "$@"
}

root_bootstrap()
{
	local root=$1 backports

	# The guest boots straight from this root, so an initramfs would be wasted.
	INITRD=No mmdebstrap --mode=root --variant=apt --verbose \
		--include="$(root_packages | xargs)" \
		--aptopt='APT::Sandbox::User "root"' --aptopt='Acquire::Retries "3"' \
		--dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' \
		--dpkgopt='path-exclude=/usr/share/locale/*' "$SUITE" "$root"

	sed -n "s/ $SUITE main\$/ $SUITE-backports main/p" "$root/etc/apt/sources.list" \
		>"$root/etc/apt/sources.list.d/backports.list"
	printf '#!/bin/sh\nexit 101\n' >"$root/usr/sbin/policy-rc.d"
	chmod +x "$root/usr/sbin/policy-rc.d"
	root_apt "$root" update
	read -ra backports < <(root_backports)
	INITRD=No root_apt "$root" install --target-release "$SUITE-backports" "${backports[@]}"
	root_apt "$root" clean
	chroot "$root" /usr/sbin/useradd --uid "$GUEST_UID" --create-home --shell /bin/bash lab
	# The user's folder may be somewhere below it.
	chmod 755 "$root/root"
}

# Hard links make the copy cheap, and dpkg replaces files rather than edit them.
root_extend()
{
	local root=$1

	cp --archive --link "$base_root" "$root"
	rm -r "${root:?}/etc" "${root:?}/var"
	cp --archive "$base_root/etc" "$base_root/var" "$root"
	root_apt "$root" update
	root_apt "$root" install "${extra_packages[@]}"
	root_apt "$root" clean
}

# cache_create PATH TITLE FUNCTION: has FUNCTION fill PATH, unless it exists.
cache_create()
{
	[[ -d $1 ]] && return
	rm -rf --one-file-system "$1.part"
	step "$2" "$3" "$1.part"
	mv "$1.part" "$1"
}

cache_ensure()
{
	[[ -d $1 ]] || locked "$1.lock" cache_create "$@"
}

# Makes the roots if need be, and mounts a throwaway copy of them at $root.
root_mount()
{
	local lower=$base_root dir

	cache_ensure "$base_root" "building the Debian root" root_bootstrap
	if ((${#extra_packages[@]})); then
		lower=$base_root-$(printf '%s\n' "${extra_packages[@]}" | sort -u | digest)
		cache_ensure "$lower" "installing ${extra_packages[*]}" root_extend
	fi

	root=$scratch/root
	mkdir "$root" "$scratch"/{lower,upper,work}
	# Relative names keep commas and colons in the path out of the options.
	mount --bind "$lower" "$scratch/lower"
	(cd "$scratch" && mount -t overlay lab -o lowerdir=lower,upperdir=upper,workdir=work root)
	for dir in dev proc sys; do
		mount --rbind "/$dir" "$root/$dir"
	done
}

# root_bind HOST_PATH PATH_IN_ROOT
root_bind()
{
	mkdir -p "$root$2"
	mount --rbind "$1" "$root$2"
}

# Runs a command of the root on the host's CPU, in a clean environment.
in_root()
{
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin LC_ALL=C.UTF-8 HOME=/root \
		TERM="${TERM:-dumb}" "$(command -v chroot)" "$root" "$@"
}
