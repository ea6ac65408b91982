# SPDX-License-Identifier: MIT

executable(
	'mfpga-emu',
	'board.c',
	'control.c',
	'ddr.c',
	'describe.c',
	'hls.c',
	'host_memory.c',
	'kernel_process.c',
	'kernels.c',
	'main.c',
	'pace.c',
	'pci.c',
	'settings.c',
	'util.c',
	'vfio_user.c',
	'xdma.c',
	'xdma_channel.c',
	include_directories: uapi,
	dependencies: [threads, dependency('zlib')],
	install: true,
)
