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

foreach name : ['grids', 'images', 'regions']
	executable(
		'library-' + name,
		name + '.c',
		'loadable.c',
		link_with: fixture,
		include_directories: uapi,
		dependencies: [
			libmfpga,
			libmfpga_image,
			support,
			dependency('cmocka'),
			dependency('zlib'),
		],
		install: true,
		install_dir: test_dir,
	)
endforeach
