/* SPDX-License-Identifier: MIT */
#ifndef EMU_SETTINGS_H
#define EMU_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <mfpga_description.h>

#define VENDOR_AMD 0x10ee
#define VENDOR_ALTERA 0x1172
#define ROM_SUBSYSTEM(vendor) ((uint32_t)MFPGA_DESC_ROM_SUBSYSTEM << 16 | (vendor))

enum kind { KIND_XDMA, KIND_AMD, KIND_ALTERA, KINDS };
enum direction { H2C, C2H, ON_CARD };
enum irq_kind { IRQ_MSI, IRQ_MSIX };
enum user_irq_wiring { USER_IRQ_SHARED, USER_IRQ_SEPARATE, USER_IRQ_NONE };

/* Sequences that no public driver shows working on silicon. */
enum refusal {
	REFUSE_CREDIT_BLOCKS = 1 << 0,
	REFUSE_RING_IRQ = 1 << 1,
	REFUSE_KEPT_ADDRESS = 1 << 2,
	REFUSE_ERROR_WRITE_BACK = 1 << 3,
	REFUSE_UNMASK_IRQ = 1 << 4,
	REFUSE_IRQ_WRITE_BACK = 1 << 5,
	REFUSE_HBICAP_READBACK = 1 << 6,
	REFUSE_SHUTDOWN_STATUS = 1 << 7,
	REFUSE_MSGDMA_ERRORS = 1 << 8,
	REFUSE_QUEUED_LAUNCH = 1 << 9,
	REFUSE_ALL = (1 << 10) - 1,
};

enum fault { FAULT_NONE, FAULT_STALL, FAULT_STUCK, FAULT_HOST, FAULT_CARD, FAULT_FETCH };
enum load_fault { LOAD_SOUND, LOAD_CORRUPT, LOAD_STALL };

/* settings.c explains each field. */
struct settings {
	enum kind kind;
	uint64_t channels;
	uint64_t irq;
	uint64_t user_irq;
	uint64_t banks;
	uint64_t ddr;
	uint64_t bar;
	uint64_t subsystem;
	uint64_t prefetcher;
	uint64_t response_port;
	uint64_t regions;
	uint64_t loader;
	uint64_t isolator;
	uint64_t idcode;
	uint64_t shell;
	uint64_t iommu;
	uint64_t behind_switch;

	uint64_t pace;
	uint64_t refuse;
	uint64_t small_blocks;
	uint64_t drop_irqs;
	uint64_t fault[3];
	uint64_t fault_after;
	uint64_t load_fault;
	uint64_t trip;
};

extern const char *const kind_names[KINDS];

bool settings_init(struct settings *settings, const char *kind);
const char *settings_apply(struct settings *settings, char *assignment, bool running);
void settings_print_help(FILE *out);

#endif
