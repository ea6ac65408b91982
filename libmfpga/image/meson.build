# SPDX-License-Identifier: MIT

image_include = include_directories('include')

image_shared = shared_library(
	'mfpga-image',
	'blob.c',
	'compose.c',
	'container.c',
	'context/open.c',
	'describe.c',
	'design.c',
	'error.c',
	'file.c',
	'hwh.c',
	'json_out.c',
	'kernel_xml.c',
	'packer.c',
	'part.c',
	'records.c',
	'shell.c',
	'store.c',
	'toolchain.c',
	'util.c',
	'wiring.c',
	'xclbin.c',
	'xilinx.c',
	'xml.c',
	include_directories: [image_include, uapi],
	implicit_include_directories: false,
	dependencies: [
		dependency('json-c'),
		dependency('libarchive'),
		dependency('libxml-2.0', include_type: 'system'),
		dependency('zlib'),
		libmfpga,
		threads,
	],
	c_args: '-DLIBEXEC_DIR="@0@"'.format(
		get_option('prefix') / get_option('libexecdir') / 'mfpga',
	),
	link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'mfpga-image.map',
	link_depends: 'mfpga-image.map',
	version: '1.0.0',
	install: true,
)

libmfpga_image = declare_dependency(link_with: image_shared, include_directories: image_include)

install_headers('include/mfpga_image.h')
import('pkgconfig').generate(image_shared, description: 'Images for the regions of FPGA boards')
