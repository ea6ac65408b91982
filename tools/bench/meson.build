# SPDX-License-Identifier: MIT

executable(
	'mfpga-bench',
	'amd_modes.c',
	'copies.c',
	'counts.c',
	'load.c',
	'main.c',
	'measure.c',
	'opencl.c',
	'own_modes.c',
	'paced.c',
	'saxpy.c',
	'transfers.c',
	dependencies: [libmfpga, libmfpga_image, support, dependency('OpenCL')],
	install: true,
)
