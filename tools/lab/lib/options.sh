# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# The command line.

usage()
{
	cat <<'END'
Usage: mfpga-lab [OPTION]... [-- COMMAND [ARGUMENT]...]

Builds what is stale, boots a guest with emulated boards and the driver loaded,
and runs COMMAND, or a shell, in the current folder. The exit status is the
command's, or 125 if the lab failed, the kernel warned or a board was misused.

  --boards LIST      boards, each KIND[:NAME=VALUE]... (default xdma,xdma)
  --kernel KIND      stable, newest or debug (default newest)
  --ddr SIZE         bytes in each DDR bank (default 16G)
  --paced            run the boards 16 times slower than a card, not flat out
  --iommu            translate DMA with an IOMMU
  --switch           put all boards behind one PCIe switch
  --cpus N           processors of the guest (default 1)
  --memory SIZE      memory of the guest (default 4G)
  --prealloc         take all of that at the start, so that its first use is not slow
  --append TEXT      add TEXT to the kernel's command line
  --no-driver        leave the driver unloaded
  --root             run COMMAND as root
  --install PACKAGE  add a Debian package to the guest
  --share FOLDER     show one more folder to the guest, at the same path
  --no-guest         run COMMAND in the Debian root, on this machine's kernel
END
}

# The guest cannot do without its own versions of these.
is_system_folder()
{
	[[ $1 =~ ^/(run|var|usr|usr/local)?$ ||
		$1 =~ ^/(boot|dev|etc|proc|run/(lab|build)|sys|usr/(bin|sbin|lib|libexec|include|share))(/|$) ]]
}

options_add_share()
{
	local dir

	[[ -d $1 ]] || die "--share: $1 is not a folder"
	dir=$(realpath "$1")
	! is_system_folder "$dir" || die "the guest has its own $dir; use another folder"
	shares+=("$dir")
}

options_set()
{
	case $1 in
	--boards) IFS=', ' read -ra boards <<<"$2" ;;
	--kernel) kernel=${2,,} ;;
	--ddr) board_defaults+=":ddr=$2" ;;
	--cpus) cpus=$2 ;;
	--memory) memory=$2 ;;
	--append) kernel_arguments+=" $2" ;;
	--install) extra_packages+=("$2") ;;
	--share) options_add_share "$2" ;;
	--paced) board_defaults+=":pace=16" ;;
	--iommu) iommu=1 ;;
	--switch) behind_switch=1 ;;
	--prealloc) prealloc=on ;;
	--no-driver) load_driver=0 ;;
	--root) guest_user=root ;;
	--no-guest) no_guest=1 ;;
	--help)
		usage
		exit
		;;
	esac
}

options_parse()
{
	local -r valued=boards:,kernel:,ddr:,cpus:,memory:,append:,install:,share:
	local parsed

	boards=(xdma xdma) board_defaults='' kernel=newest kernel_arguments=''
	cpus=1 memory=4G prealloc=off iommu=0 behind_switch=0 load_driver=1 guest_user=lab no_guest=0
	extra_packages=() shares=()

	parsed=$(getopt --name mfpga-lab --options + \
		--longoptions "$valued,paced,iommu,switch,prealloc,no-driver,root,no-guest,help" -- "$@") ||
		die "see mfpga-lab --help"
	eval "set -- $parsed"
	while [[ $1 != -- ]]; do
		options_set "$1" "${2:-}"
		[[ ,$valued != *,${1#--}:* ]] || shift
		shift
	done
	command=("${@:2}")
	((${#command[@]})) || command=(bash)

	cd -P . || die "the current folder is gone"
	options_add_share "$checkout"
	options_add_share .
	mapfile -d '' shares < <(printf '%s\0' "${shares[@]}" | LC_ALL=C sort -zu)

	[[ $kernel =~ ^(stable|newest|debug)$ ]] ||
		die "--kernel is stable, newest or debug, not '$kernel'"
	[[ $cpus =~ ^[1-8]$ ]] || die "--cpus is 1 to 8, not '$cpus'"
	[[ $memory =~ ^[0-9]+[MGmg]$ ]] || die "--memory is a size such as 4G, not '$memory'"
	((${#boards[@]} >= 1 && ${#boards[@]} <= 24)) || die "--boards names 1 to 24 boards"
}
