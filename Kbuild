# SPDX-License-Identifier: GPL-2.0-only

obj-m += driver/
obj-$(MFPGA_TESTS) += tests/modules/ tests/modules/importer/
