# SPDX-License-Identifier: MIT

public_include = include_directories('include')

shared = shared_library(
	'mfpga',
	'batch.c',
	'board.c',
	'buffer.c',
	'context.c',
	'copy.c',
	'design.c',
	'discovery.c',
	'dispatch.c',
	'enqueue.c',
	'error.c',
	'event.c',
	'failure.c',
	'graph.c',
	'grid.c',
	'image.c',
	'kernel.c',
	'lane.c',
	'launch.c',
	'marker.c',
	'memory.c',
	'part.c',
	'queue.c',
	'ranges.c',
	'region.c',
	'relay.c',
	'route.c',
	'share.c',
	'stand_in.c',
	'syncobj.c',
	'threads.c',
	'wait.c',
	'work.c',
	include_directories: [public_include, uapi],
	implicit_include_directories: false,
	dependencies: [libdrm, threads],
	# A command passes through most of these files, and calls are most of its cost.
	override_options: ['b_lto=true'],
	c_args: ['-fno-plt', '-fno-semantic-interposition'],
	link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'mfpga.map',
	link_depends: 'mfpga.map',
	version: '1.0.0',
	install: true,
)

libmfpga = declare_dependency(link_with: shared, include_directories: public_include)

install_headers(
	'../uapi/mfpga_accel.h',
	'../uapi/mfpga_description.h',
	'include/mfpga.h',
	'include/mfpga_kernel.h',
)
import('pkgconfig').generate(shared, description: 'FPGA boards as one machine')
