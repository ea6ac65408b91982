# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The guest's kernel: one of Debian's two, or a debug build of the newest.

# Parts of the kernel's source that the tests and the lint use.
kernel_extract_tools()
{
	mkdir "$1"
	tar --extract --file "$root"/usr/src/linux-source-*.tar.xz --directory "$1" \
		--strip-components=1 --no-same-owner --wildcards --no-wildcards-match-slash \
		'*/tools/testing/selftests/kselftest*.h' '*/scripts/checkpatch.pl' \
		'*/scripts/spelling.txt' '*/scripts/const_structs.checkpatch' '*/.clang-format'
}

kernel_build_debug()
{
	mkdir "$1"
	root_bind "$1" /run/build
	in_root "$lab/build-debug-kernel" /run/build
	umount "$root/run/build"
}

kernel_releases()
{
	find "$root/usr/lib/modules" -mindepth 1 -maxdepth 1 -printf '%f\n' | sort --version-sort
}

kernel_mount_tools()
{
	local tools

	tools=$cache/tools-$(kernel_releases | tail -n 1)
	cache_ensure "$tools" "unpacking the kernel's test tools" kernel_extract_tools
	root_bind "$tools" /usr/src/linux-tools
}

# kernel_select KIND: sets $release and $kernel_image, a path within the root.
kernel_select()
{
	local releases debug

	mapfile -t releases < <(kernel_releases)
	release=${releases[-1]}
	[[ $1 != stable ]] || release=${releases[0]}
	kernel_image=/boot/vmlinuz-$release
	[[ $1 == debug ]] || return 0

	debug=$cache/debug-$release-$(cat "$lab/debug.config" "$lab/build-debug-kernel" | digest)
	cache_ensure "$debug" "building the debug kernel (once; several minutes)" \
		kernel_build_debug
	release=$(ls "$debug/lib/modules")
	root_bind "$debug/lib/modules/$release" "/usr/lib/modules/$release"
	kernel_image=/usr/lib/modules/$release/vmlinuz
}
