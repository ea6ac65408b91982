# SPDX-License-Identifier: MIT

foreach name : ['buffers', 'commands', 'errors', 'events', 'model']
	executable(
		'library-' + name,
		name + '.c',
		'fixture.c',
		dependencies: [libmfpga, support, dependency('cmocka')],
		install: true,
		install_dir: test_dir,
	)
endforeach
