# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the guest finds in its root when it boots.

# Each board has a bus of its own, after the two that a switch takes. A board with
# a ROM has no file.
guest_install_descriptions()
{
	local i first_bus=$((behind_switch ? 3 : 1))

	mkdir -p "$root/usr/lib/firmware/mfpga"
	for i in "${!boards[@]}"; do
		[[ ! -e $root$RUN/$i.bin ]] || cp "$root$RUN/$i.bin" \
			"$root/usr/lib/firmware/mfpga/$(printf '0000:%02x:00.0' $((first_bus + i))).bin"
	done
}

# Unpacking modules takes the guest seconds, and the host no time.
guest_unpack_modules()
{
	local verb file unpacked

	while read -r verb file _; do
		[[ $verb == insmod ]] || continue
		unpacked=$RUN/$(basename "$file" .xz)
		[[ ! -e $root$unpacked ]] || continue
		in_root xz --decompress --stdout --force "$file" >"$root$unpacked"
		modules+=("$unpacked")
	done < <(in_root modprobe --set-version "$release" --show-depends --all ttm drm_exec)
}

# Sets $variables to what the command gets of the environment.
guest_collect_variables()
{
	local name

	variables=()
	for name in TERM "${!MFPGA_@}"; do
		[[ ! -v $name || $name == MFPGA_LAB_* ]] || variables+=("$name=${!name}")
	done
}

guest_prepare()
{
	local modules=() i folder=$PWD

	guest_install_descriptions
	guest_unpack_modules
	for i in "${!shares[@]}"; do
		root_bind "${shares[i]}" "$RUN/shares/$i"
	done

	cp "$lab/guest-init" "$root/init"
	declare -p modules load_driver shares folder guest_user variables command \
		>"$root$RUN/settings"
}
