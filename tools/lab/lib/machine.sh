# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Starts the emulator, the file servers and QEMU, and judges how the run ended.

# Within the root, which all of them run in.
readonly RUN=/run/lab
readonly KERNEL_TROUBLE='WARNING:|BUG:|Oops|Kernel panic|UBSAN:|Call [Tt]race:|DMAR:.*fault'

# await_socket NAME PID
await_socket()
{
	until [[ -S $root$RUN/$1 ]]; do
		kill -0 "$2" 2>/dev/null || exit "$LAB_FAILED"
		sleep 0.01
	done
}

# A board's own settings come last, and so override the lab's.
start_emulator()
{
	local board specs=() defaults=":iommu=$iommu:switch=$behind_switch$board_defaults"

	for board in "${boards[@]}"; do
		specs+=("${board%%:*}$defaults${board#"${board%%:*}"}")
	done
	in_root mfpga-emu "$RUN" "${specs[@]}" >&2 &
	emulator=$!
	await_socket control.sock "$emulator"
}

# start_file_server TAG FOLDER OPTIONS...
start_file_server()
{
	in_root /usr/libexec/virtiofsd --socket-path "$RUN/$1.sock" --shared-dir "$2" \
		--sandbox none --inode-file-handles=never --rlimit-nofile "$(ulimit -Hn)" \
		--log-level error "${@:3}" >&2 &
	await_socket "$1.sock" $!
	qemu+=(-chardev "socket,id=$1,path=$RUN/$1.sock"
		-device "vhost-user-fs-pci,chardev=$1,tag=$1")
}

# In the guest the user's files belong to its user, and new ones to the real user.
start_file_servers()
{
	local -r all=4294967295
	local kind owners=()

	for kind in uid gid; do
		owners+=("--translate-$kind=squash-guest:0:0:$all"
			"--translate-$kind=squash-host:0:$GUEST_UID:$all")
	done
	start_file_server root / --cache always --no-announce-submounts
	start_file_server shares "$RUN/shares" --cache auto --allow-mmap "${owners[@]}"
}

add_platform_x86_64()
{
	qemu+=(-machine q35)
	kernel_line+=" console=ttyS0 tsc=reliable no_timer_check"
	((iommu)) || return 0
	# Caching mode makes the guest report each mapping, which vfio-user needs.
	qemu+=(-device "intel-iommu,caching-mode=on,intremap=off")
	kernel_line+=" intel_iommu=on"
}

add_platform_aarch64()
{
	qemu+=(-machine "virt,gic-version=max")
	kernel_line+=" console=ttyAMA0"
	((!iommu)) || die "--iommu needs an x86-64 host: QEMU's SMMU does not report mappings"
}

# The switch's ports have no ACS, so Linux allows peer-to-peer DMA even with an IOMMU.
add_boards()
{
	local i port=pcie-root-port,io-reserve=0

	if ((behind_switch)); then
		qemu+=(-device "$port,id=uplink,chassis=0" -device "x3130-upstream,id=switch,bus=uplink")
		port=xio3130-downstream,bus=switch
	fi
	for i in "${!boards[@]}"; do
		qemu+=(-device "$port,id=port$i,chassis=$((i + 1))"
			-device "{\"driver\": \"vfio-user-pci\", \"bus\": \"port$i\",
				  \"x-msg-timeout\": 60000,
				  \"socket\": {\"type\": \"unix\", \"path\": \"$RUN/$i.sock\"}}")
	done
}

start_qemu()
{
	local kernel_line="root=root rootfstype=virtiofs rw init=/init"
	local qemu=("qemu-system-$machine" -nodefaults -no-user-config -display none -no-reboot)

	kernel_line+=" loglevel=5 panic=-1 oops=panic mitigations=off"
	if host_has_kvm; then
		qemu+=(-accel kvm -cpu host)
	else
		qemu+=(-accel tcg -cpu max)
	fi
	"add_platform_$machine"
	add_boards
	start_file_servers

	in_root "${qemu[@]}" -smp "$cpus" -m "$memory" -machine memory-backend=ram \
		-object "memory-backend-memfd,id=ram,size=$memory,share=on,prealloc=$prealloc" \
		-kernel "$kernel_image" -append "$kernel_line$kernel_arguments" \
		-serial "file:$RUN/console" -device virtio-serial-pci \
		-chardev "socket,id=streams,path=$RUN/streams.sock,server=on" \
		-device virtserialport,chardev=streams,name=streams \
		-chardev "socket,id=emulator,path=$RUN/control.sock" \
		-device virtserialport,chardev=emulator,name=emulator 2>"$root$RUN/qemu.log" &
	qemu_pid=$!
}

machine_fail()
{
	grep -v 'waiting for connection' "$root$RUN/qemu.log" >&2 || true
	grep -sE -m 1 -B 10 -A 100 "$KERNEL_TROUBLE" "$root$RUN/console" >&2 ||
		tail -n 20 "$root$RUN/console" >&2 2>/dev/null || true
	die "$@"
}

machine_run()
{
	local emulator qemu_pid relay ended status=0

	mkdir -p "$root$RUN"
	start_emulator
	guest_prepare
	start_qemu
	in_root mfpga-lab-relay host "$RUN/streams.sock" "$RUN/status" <&0 &
	relay=$!

	wait -n -p ended "$emulator" "$qemu_pid" || status=$?
	[[ $ended != "$emulator" ]] || machine_fail "the emulator stopped the run"
	((status == 0)) || machine_fail "QEMU failed"
	wait "$relay" || true

	! grep -qE "$KERNEL_TROUBLE" "$root$RUN/console" || machine_fail "the kernel warned"
	[[ -s $root$RUN/status ]] || machine_fail "the guest stopped before its command ended"
	exit "$(<"$root$RUN/status")"
}
