# SPDX-License-Identifier: MIT

executable(
	'mfpga',
	'decimal.c',
	'lines.c',
	'list.c',
	'main.c',
	'npy.c',
	'npy_columns.c',
	'output.c',
	'saxpy.c',
	'text_columns.c',
	c_args: '-DVERSION="@0@"'.format(meson.project_version()),
	dependencies: [libmfpga, dependency('json-c'), meson.get_compiler('c').find_library('m')],
	install: true,
)
