# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Builds the checkout with the root's compilers and installs it in the root.

build_programs()
{
	[[ -e $build/programs/build.ninja ]] ||
		in_root meson setup --prefix=/usr --libdir=lib -Dwerror=true -Dlab=true \
			-Dkselftest=/usr/src/linux-tools/tools/testing/selftests \
			"$build/programs" "$checkout"
	in_root ninja -k 0 -C "$build/programs"
	in_root meson install --no-rebuild --quiet -C "$build/programs"
}

# Linux 6.12 can build a module only beside its source, so this builds in a copy.
# Debugging information would only slow it down.
build_modules()
{
	local tree=$build/modules-$release sources=(Kbuild driver uapi tests/modules)

	mkdir -p "$tree"
	if ! (cd "$checkout" && find "${sources[@]}" -type f -printf '%p %T@\n') |
		cmp -s - "$tree/built-from"; then
		(cd "$checkout" && find "${sources[@]}" -type f -printf '%p %T@\n') >"$scratch/sources"
		(cd "$checkout" && cp --archive --parents "${sources[@]}" "$tree")
		# Kbuild cannot cope with a space in the path.
		root_bind "$tree" /run/build
		in_root make -j"$(nproc)" -C "/usr/lib/modules/$release/build" M=/run/build \
			MFPGA_TESTS=m KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES= modules
		umount "$root/run/build"
		cp "$scratch/sources" "$tree/built-from"
	fi
	mkdir -p "$root/usr/lib/mfpga/modules"
	find "$tree" -name '*.ko' -exec cp --target-directory "$root/usr/lib/mfpga/modules" {} +
}

build_locked()
{
	# Meson and Kbuild remember where their compilers and sources were.
	if [[ $(cat "$build/built-with" 2>/dev/null) != "$base_root $checkout" ]]; then
		rm -rf "$build"
		mkdir "$build"
		echo "$base_root $checkout" >"$build/built-with"
	fi
	step "building the programs" build_programs
	step "building the driver for Linux $release" build_modules
}

build_all()
{
	build=$checkout/build/lab
	mkdir -p "$checkout/build" || die "the lab builds in the checkout, so it must be writable"
	locked "$build.lock" build_locked
}
