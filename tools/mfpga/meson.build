# SPDX-License-Identifier: MIT

executable(
	'mfpga',
	'decimal.c',
	'image.c',
	'image_info.c',
	'image_make.c',
	'image_store.c',
	'lines.c',
	'list.c',
	'load.c',
	'main.c',
	'npy.c',
	'npy_columns.c',
	'output.c',
	'saxpy.c',
	'text_columns.c',
	'topo.c',
	c_args: '-DVERSION="@0@"'.format(meson.project_version()),
	dependencies: [
		libmfpga,
		libmfpga_image,
		dependency('json-c'),
		meson.get_compiler('c').find_library('m'),
	],
	install: true,
)
