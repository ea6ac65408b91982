# SPDX-License-Identifier: MIT

fixture = static_library(
	'fixture',
	'fixture.c',
	'sharing.c',
	dependencies: [libmfpga, libdrm, support, dependency('cmocka')],
)

foreach name : [
	'buffers',
	'commands',
	'dmabufs',
	'errors',
	'events',
	'fences',
	'model',
	'processes',
	'routes',
]
	executable(
		'library-' + name,
		name + '.c',
		link_with: fixture,
		dependencies: [libmfpga, libdrm, support, threads, dependency('cmocka')],
		install: true,
		install_dir: test_dir,
	)
endforeach
