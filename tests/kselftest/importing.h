/* SPDX-License-Identifier: GPL-2.0-only */
/* Has the module in tests/modules/importer import a dma-buf, for the fourth board's device. */
#ifndef KSELFTEST_IMPORTING_H
#define KSELFTEST_IMPORTING_H

#include "../modules/importer/importer.h"
#include "shells.h"

static inline int try_attach(int dmabuf, uint32_t flags)
{
	struct importer_attach args = { dmabuf, flags };
	int importer, ret;

	run("test -e /dev/importer || insmod /usr/lib/mfpga/modules/importer.ko");
	importer = open("/dev/importer", O_RDWR);
	must(importer >= 0);
	snprintf(args.slot, sizeof(args.slot), "%s", lab_slot(PLAIN));
	if (!ioctl(importer, IMPORTER_ATTACH, &args))
		return importer;
	ret = -errno;
	close(importer);
	return ret;
}

#endif
