# SPDX-License-Identifier: MIT

executable(
	'circuit-harness',
	'../../tools/emu/util.c',
	'harness.c',
	dependencies: circuit,
	install: true,
	install_dir: test_dir,
)
