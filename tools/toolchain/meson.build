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
