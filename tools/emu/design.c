// SPDX-License-Identifier: MIT
/* What all kinds of board are built of. Each step adds blocks, and the records that say so. */
#include <string.h>

#include "core.h"
#include "design.h"
#include "design_parts.h"
#include "rom.h"

#define ROM_SIZE 0x10000
#define KERNEL_SIZE 0x10000
#define TOOLCHAIN "emu"

void design_add_identity(struct board *board, uint16_t vendor, uint16_t device,
			 uint64_t user_bar_size)
{
	pci_init(&board->pci, vendor, device, &board->settings);
	pci_define_bar(&board->pci, USER_BAR, user_bar_size, false);
	describe_board(&board->description, vendor, device, kind_names[board->settings.kind]);
}

void design_add_rom(struct board *board)
{
	board_attach(board, &rom_ops, board, user_window(0, 0, ROM_SIZE), NO_IRQ);
}

void design_add_memory(struct board *board)
{
	const struct settings *settings = &board->settings;
	struct mfpga_desc_aperture record = { .bar = htole32(MEMORY_BAR) };
	uint64_t size = settings->bar;

	for (unsigned int i = 0; i < settings->banks; i++)
		describe_bank(&board->description, i, settings->ddr);

	while (size > settings->ddr)
		size /= 2;
	if (!size)
		return;
	pci_define_bar(&board->pci, MEMORY_BAR, size, true);
	record.size = htole64(size);
	describe(&board->description, MFPGA_DESC_APERTURE, &record);
}

static unsigned int kernel_irq(const struct settings *settings, unsigned int kernel)
{
	if (settings->user_irq == USER_IRQ_NONE)
		return NO_IRQ;
	return settings->user_irq == USER_IRQ_SHARED ? 0 : kernel;
}

void design_add_kernel(struct board *board, const struct kernel *kernel, uint32_t base)
{
	const unsigned int index = board->kernel_count++;
	const struct kernel_port port =
		kernel_port_create(board, core_create_fixed(board, kernel), &kernel->interface);
	const struct block *block = board_attach(board, port.ops, port.self,
						 user_window(base, index, KERNEL_SIZE),
						 kernel_irq(&board->settings, index));

	describe_kernel(&board->description, block, kernel, board->settings.banks);
}

/* The build's number goes into the UUID's first four bytes, which Altera's port compares. */
void design_add_shell(struct board *board, const char *part)
{
	static const uint8_t uuids[KINDS][sizeof(board->shell)] = {
		[KIND_AMD] = { 0xa3, 0xd0, 0x5e, 0x00, 0x6c, 0x1b, 0x4f, 0x72, 0x9a, 0x45, 0x0e,
			       0xd8, 0x27, 0xb1, 0xc6, 0x93 },
		[KIND_ALTERA] = { 0xa1, 0x7e, 0x4a, 0x00, 0xf2, 0x38, 0x4d, 0x09, 0x85, 0xbc, 0x71,
				  0x2a, 0xe4, 0x5f, 0x30, 0xd7 },
	};
	struct mfpga_desc_shell record = {
		.idcode = htole32(board->settings.idcode),
		.toolchain = TOOLCHAIN,
	};

	memcpy(board->shell, uuids[board->settings.kind], sizeof(board->shell));
	board->shell[3] = board->settings.shell;
	for (unsigned int i = 0; i < board->settings.regions; i++)
		board->regions[i] = (struct region){ .board = board, .index = i };

	memcpy(record.uuid, board->shell, sizeof(record.uuid));
	snprintf(record.part, sizeof(record.part), "%s", part);
	describe(&board->description, MFPGA_DESC_SHELL, &record);
}

void design_describe_region(struct board *board, unsigned int index, const struct block *inside,
			    const struct block *isolator, struct window firewall)
{
	struct mfpga_desc_region record = {
		.window = describe_window(inside->window),
		.isolator = describe_window(isolator->window),
		.firewall = describe_window(firewall),
		.isolator_kind = htole16(board->settings.isolator),
		.irq = htole16(inside->irq),
		.banks = htole32(BIT(board->settings.banks) - 1),
	};

	snprintf(record.name, sizeof(record.name), "region%u", index);
	describe(&board->description, MFPGA_DESC_REGION, &record);
}

void design_build(struct board *board)
{
	static void (*const builders[])(struct board *) = {
		[KIND_XDMA] = design_build_xdma,
		[KIND_AMD] = design_build_amd,
		[KIND_ALTERA] = design_build_altera,
	};

	describe_begin(&board->description);
	builders[board->settings.kind](board);
	describe_end(&board->description);
}

/* Whether it has a ROM, and its subsystem ID says so. */
bool design_describes_itself(const struct board *board)
{
	return board->settings.kind != KIND_XDMA &&
	       board->settings.subsystem == ROM_SUBSYSTEM(pci_vendor(&board->pci));
}
