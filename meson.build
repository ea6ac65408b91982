# SPDX-License-Identifier: MIT

project(
	'mfpga',
	'c',
	version: '0.1.0',
	license: 'MIT',
	meson_version: '>= 1.0',
	default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

add_project_arguments(
	'-D_GNU_SOURCE',
	'-Wmissing-prototypes',
	'-Wshadow',
	'-Wno-missing-field-initializers',
	'-Wno-unused-parameter',
	language: 'c',
)

uapi = include_directories('uapi')
threads = dependency('threads')
libdrm = dependency('libdrm')

subdir('libmfpga')
subdir('libmfpga/image')
subdir('libmfpga/opencl')
subdir('tools/mfpga')

if get_option('lab')
	subdir('tools/toolchain')
	subdir('tools/emu')
	subdir('tools/lab')
	subdir('tests')
	subdir('tests/library')
	subdir('tests/opencl')
	subdir('tests/images')
	subdir('tests/toolchain')
	subdir('tools/bench')
endif
