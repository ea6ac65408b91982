# SPDX-License-Identifier: MIT

circuit_format = declare_dependency(
	sources: files('../emu/circuit.c'),
	include_directories: [uapi, include_directories('../emu')],
	dependencies: dependency('zlib'),
)

# Its user supplies the emulator's util.c.
circuit = declare_dependency(
	sources: files(
		'../emu/circuit_opencl.c',
		'../emu/circuit_process.c',
		'../emu/circuit_runner.c',
	),
	dependencies: [circuit_format, threads, dependency('OpenCL')],
)

# LLVM has no pkg-config file, but libclang is installed beside its compiler.
clang_resources = run_command('clang', '-print-resource-dir', check: true).stdout().strip()
llvm = clang_resources / '../../..'
libclang = declare_dependency(
	include_directories: include_directories(llvm / 'include', is_system: true),
	dependencies: meson.get_compiler('c').find_library('clang', dirs: llvm / 'lib'),
)

hls_headers = get_option('prefix') / get_option('datadir') / 'mfpga/hls'
install_data('hls_stream.hpp', rename: 'hls_stream.h', install_dir: hls_headers)

extensions = [
	'cl_khr_byte_addressable_store',
	'cl_khr_fp64',
	'cl_khr_global_int32_base_atomics',
	'cl_khr_global_int32_extended_atomics',
	'cl_khr_int64_base_atomics',
	'cl_khr_int64_extended_atomics',
	'cl_khr_local_int32_base_atomics',
	'cl_khr_local_int32_extended_atomics',
]

limits = {'extensions': ' '.join(extensions)}
foreach name : ['CIRCUIT_GROUP_ITEMS', 'CIRCUIT_LOCAL_MEMORY']
	limits += {
		name: meson.get_compiler('c').get_define(
			name,
			prefix: '#include "circuit.h"',
			include_directories: [uapi, include_directories('../emu')],
		),
	}
endforeach

configure_file(
	input: 'limits.json.in',
	output: 'mfpga-toolchain-emu.json',
	configuration: limits,
	install_dir: get_option('libexecdir') / 'mfpga',
)

executable(
	'mfpga-toolchain-emu',
	'../emu/util.c',
	'altera.c',
	'amd.c',
	'assemble.c',
	'files.c',
	'hls.c',
	'kernel.c',
	'layout.c',
	'main.c',
	'opencl.c',
	'pragma.c',
	'shell.c',
	'source.c',
	'symbols.c',
	'xml.c',
	c_args: [
		'-DCLANG="@0@"'.format(llvm / 'bin/clang'),
		'-DCLANG_EXTENSIONS="+__opencl_c_fp64,+__opencl_c_int64,+@0@"'.format(
			',+'.join(extensions),
		),
		'-DCLANG_RESOURCES="@0@"'.format(clang_resources),
		'-DHLS_HEADERS="@0@"'.format(hls_headers),
	],
	dependencies: [
		circuit_format,
		libclang,
		threads,
		dependency('json-c'),
		dependency('libxml-2.0', include_type: 'system'),
	],
	install: true,
	install_dir: get_option('libexecdir') / 'mfpga',
)
