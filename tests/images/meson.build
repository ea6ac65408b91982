# SPDX-License-Identifier: MIT

# The tests compile these themselves. Here they meet the project's warnings and clang-tidy.
static_library(
	'image-tests',
	'fuzz_common.c',
	'fuzz_packets.c',
	'fuzz_records.c',
	'fuzz_vendor_files.c',
	'library_user.c',
	include_directories: [image_include, uapi, include_directories('../../tools/emu')],
	dependencies: [dependency('json-c'), dependency('zlib')],
)
