# SPDX-License-Identifier: MIT

foreach name : ['buffers', 'events', 'platform', 'programs']
	executable(
		'opencl-' + name,
		name + '.c',
		'fixture.c',
		dependencies: [libmfpga, support, dependency('cmocka'), dependency('OpenCL')],
		install: true,
		install_dir: test_dir,
	)
endforeach

executable(
	'opencl-example',
	'../../Documentation/examples/opencl.c',
	dependencies: dependency('OpenCL'),
	install: true,
	install_dir: test_dir,
)
