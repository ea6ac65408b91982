# SPDX-License-Identifier: MIT

test_dir = get_option('libexecdir') / 'mfpga'

support = declare_dependency(
	include_directories: [uapi, include_directories('support')],
	link_with: static_library(
		'support',
		'support/lab.c',
		'support/uapi.c',
		include_directories: uapi,
		dependencies: libdrm,
	),
	dependencies: [libdrm, threads],
)

# The harness compares integers of either sign, and no file uses every fixture.
kselftest_args = ['-isystem', get_option('kselftest'), '-Wno-sign-compare', '-Wno-unused-function']

foreach name : [
	'allocations',
	'arguments',
	'bounced',
	'buffers',
	'claims',
	'copies',
	'counts',
	'descriptions',
	'exports',
	'faults',
	'foreign',
	'huge',
	'image_handles',
	'importers',
	'jobs',
	'model',
	'on_board',
	'peers',
	'regions',
	'reset',
	'shell_allocations',
	'shell_records',
	'unbind',
	'vivid',
]
	executable(
		name,
		'kselftest' / name + '.c',
		c_args: kselftest_args,
		dependencies: [support, dependency('zlib')],
		install: true,
		install_dir: test_dir,
	)
endforeach
