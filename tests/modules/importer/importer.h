/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _IMPORTER_H_
#define _IMPORTER_H_

#include <linux/ioctl.h>
#include <linux/types.h>

/* Without either of the first two flags, it attaches as most drivers do. */
#define IMPORTER_PINS 1
#define IMPORTER_FOLLOWS_MOVES 2
#define IMPORTER_PEER_TO_PEER 4

/* Attaches the PCI device in a slot, until the file is closed. */
struct importer_attach {
	__s32 fd;
	__u32 flags;
	char slot[16];
};

/* Maps the buffer if need be, and reads a word from where its DMA address leads. */
struct importer_peek {
	__u64 offset;
	__u32 word;
	__u32 in_bar;
	__u32 invalidations;
	__u32 pad;
};

#define IMPORTER_ATTACH _IOW('i', 0, struct importer_attach)
#define IMPORTER_PEEK _IOWR('i', 1, struct importer_peek)

#endif
