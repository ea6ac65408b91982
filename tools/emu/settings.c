// SPDX-License-Identifier: MIT
/* A board's settings, as the command line and the control socket spell them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "region.h"
#include "settings.h"
#include "util.h"

struct word {
	const char *name;
	uint64_t value;
};

struct setting {
	const char *name;
	size_t offset;
	const char *help;
	/* Either one of these words, or a number from min to max. */
	const struct word *words;
	uint64_t min, max, multiple;
	/* Part of the design, so fixed while the board runs. */
	bool built_in;
	bool power_of_two;
	/* A mask of the kinds of board that have it, or 0 for all. */
	unsigned int kinds;
};

const char *const kind_names[KINDS] = { "xdma", "amd", "altera" };

static const struct word irq_words[] = { { "msi", IRQ_MSI }, { "msix", IRQ_MSIX }, {} };

static const struct word wiring_words[] = {
	{ "shared", USER_IRQ_SHARED },
	{ "separate", USER_IRQ_SEPARATE },
	{ "none", USER_IRQ_NONE },
	{},
};

static const struct word refusal_words[] = {
	{ "none", 0 },
	{ "all", REFUSE_ALL },
	{ "credit-blocks", REFUSE_CREDIT_BLOCKS },
	{ "ring-irq", REFUSE_RING_IRQ },
	{ "irq-write-back", REFUSE_IRQ_WRITE_BACK },
	{ "kept-address", REFUSE_KEPT_ADDRESS },
	{ "error-write-back", REFUSE_ERROR_WRITE_BACK },
	{ "unmask-irq", REFUSE_UNMASK_IRQ },
	{ "hbicap-readback", REFUSE_HBICAP_READBACK },
	{ "shutdown-status", REFUSE_SHUTDOWN_STATUS },
	{ "msgdma-errors", REFUSE_MSGDMA_ERRORS },
	{ "queued-launch", REFUSE_QUEUED_LAUNCH },
	{},
};

static const struct word fault_words[] = {
	{ "none", FAULT_NONE },
	{ "stall", FAULT_STALL },
	{ "stuck", FAULT_STUCK },
	{ "host-error", FAULT_HOST },
	{ "card-error", FAULT_CARD },
	{ "fetch-error", FAULT_FETCH },
	{},
};

static const struct word icap_words[] = {
	{ "hbicap", MFPGA_DESC_HBICAP },
	{ "hwicap", MFPGA_DESC_HWICAP },
	{},
};

static const struct word pr_words[] = {
	{ "arria10", MFPGA_DESC_PR_ARRIA10 },
	{ "stratix10", MFPGA_DESC_PR_STRATIX10 },
	{},
};

static const struct word isolator_words[] = {
	{ "decoupler", MFPGA_DESC_DECOUPLER },
	{ "shutdown", MFPGA_DESC_SHUTDOWN_MANAGER },
	{},
};

static const struct word load_fault_words[] = {
	{ "none", LOAD_SOUND },
	{ "corrupt", LOAD_CORRUPT },
	{ "stall", LOAD_STALL },
	{},
};

#define WITH_XDMA (BIT(KIND_XDMA) | BIT(KIND_AMD))
#define SHELLS (BIT(KIND_AMD) | BIT(KIND_ALTERA))
#define AT(field) offsetof(struct settings, field)

static const struct setting table[] = {
	{ "channels", AT(channels), "DMA channels each way", .min = 1, .max = 4, .built_in = true,
	  .kinds = WITH_XDMA },
	{ "channels", AT(channels), "mSGDMAs each way", .min = 1, .max = 2, .built_in = true,
	  .kinds = BIT(KIND_ALTERA) },
	{ "prefetcher", AT(prefetcher), "the mSGDMAs fetch their descriptors", .max = 1,
	  .built_in = true, .kinds = BIT(KIND_ALTERA) },
	{ "response-port", AT(response_port), "mSGDMAs without a prefetcher have one", .max = 1,
	  .built_in = true, .kinds = BIT(KIND_ALTERA) },
	{ "irq", AT(irq), "one MSI vector, or MSI-X", irq_words, .built_in = true,
	  .kinds = WITH_XDMA },
	{ "user-irq", AT(user_irq), "the kernels' interrupt lines", wiring_words,
	  .built_in = true },
	{ "banks", AT(banks), "DDR banks", .min = 1, .max = 4, .built_in = true },
	{ "ddr", AT(ddr), "bytes in a bank, in whole MiB", .min = MIB, .max = 64 * GIB,
	  .multiple = MIB, .built_in = true },
	{ "bar", AT(bar), "bytes in the memory BAR: a power of two from 4K, or 0 for none",
	  .max = 64 * GIB, .multiple = 4 * KIB, .power_of_two = true, .built_in = true,
	  .kinds = SHELLS },
	{ "subsystem", AT(subsystem), "PCI subsystem ID << 16 | vendor", .max = UINT32_MAX,
	  .built_in = true },
	{ "regions", AT(regions), "regions that can be loaded", .max = MAX_REGIONS,
	  .built_in = true, .kinds = SHELLS },
	{ "loader", AT(loader), "the configuration port", icap_words, .built_in = true,
	  .kinds = BIT(KIND_AMD) },
	{ "loader", AT(loader), "the PR controller's status field", pr_words, .built_in = true,
	  .kinds = BIT(KIND_ALTERA) },
	{ "isolator", AT(isolator), "what cuts a region off", isolator_words, .built_in = true,
	  .kinds = BIT(KIND_AMD) },
	{ "idcode", AT(idcode), "the FPGA's JTAG IDCODE", .max = UINT32_MAX, .built_in = true,
	  .kinds = SHELLS },
	{ "shell", AT(shell), "which build of the shell, each with its own UUID", .max = UINT8_MAX,
	  .built_in = true, .kinds = SHELLS },
	{ "iommu", AT(iommu), "the machine has an IOMMU", .max = 1, .built_in = true },
	{ "switch", AT(behind_switch), "a switch without ACS leads to the other boards", .max = 1,
	  .built_in = true },
	{ "pace", AT(pace), "run this many times slower than a card; 0 is unpaced", .max = 1024 },
	{ "refuse", AT(refuse), "sequences that do not work", refusal_words },
	{ "small-blocks", AT(small_blocks), "enforce the reported limits on descriptor blocks",
	  .max = 1, .kinds = WITH_XDMA },
	{ "drop-irqs", AT(drop_irqs), "lose every interrupt message", .max = 1 },
	{ "h2c-fault", AT(fault[H2C]), "what befalls a host-to-card descriptor", fault_words },
	{ "c2h-fault", AT(fault[C2H]), "what befalls a card-to-host descriptor", fault_words },
	{ "copy-fault", AT(fault[ON_CARD]), "what befalls a copy on the card", fault_words,
	  .kinds = SHELLS },
	{ "fault-after", AT(fault_after), "descriptors that succeed first", .max = UINT32_MAX },
	{ "load-fault", AT(load_fault), "what befalls the next load, midway", load_fault_words,
	  .kinds = SHELLS },
	{ "trip", AT(trip), "mask of regions whose registers stop answering",
	  .max = BIT(MAX_REGIONS) - 1, .kinds = BIT(KIND_AMD) },
};

static const struct settings defaults[KINDS] = {
	[KIND_XDMA] = {
		.channels = 1,
		.banks = 1,
		.ddr = 16 * GIB,
		.subsystem = 0x0007 << 16 | VENDOR_AMD,
	},
	[KIND_AMD] = {
		.channels = 4,
		.irq = IRQ_MSIX,
		.user_irq = USER_IRQ_SEPARATE,
		.banks = 2,
		.ddr = 16 * GIB,
		.bar = 256 * MIB,
		.subsystem = ROM_SUBSYSTEM(VENDOR_AMD),
		.regions = 2,
		.loader = MFPGA_DESC_HBICAP,
		.isolator = MFPGA_DESC_DECOUPLER,
		.idcode = 0x04b31093,
	},
	[KIND_ALTERA] = {
		.channels = 1,
		.prefetcher = true,
		.response_port = true,
		.user_irq = USER_IRQ_SEPARATE,
		.banks = 2,
		.ddr = 16 * GIB,
		.bar = 256 * MIB,
		.subsystem = ROM_SUBSYSTEM(VENDOR_ALTERA),
		.regions = 2,
		.loader = MFPGA_DESC_PR_ARRIA10,
		.isolator = MFPGA_DESC_FREEZE_CONTROLLER,
		.idcode = 0x02e660dd,
	},
};

/* Returns whether there is such a kind of board. */
bool settings_init(struct settings *settings, const char *kind)
{
	for (enum kind i = 0; i < KINDS; i++) {
		if (strcasecmp(kind, kind_names[i]) != 0)
			continue;
		*settings = defaults[i];
		settings->kind = i;
		return true;
	}
	return false;
}

static bool parse_word(const struct word *word, const char *text, uint64_t *value)
{
	while (word->name && strcasecmp(word->name, text) != 0)
		word++;
	*value = word->value;
	return word->name;
}

/* Takes 4096, 0x1000, 4K, 4k, 4KB and 4KiB. */
static bool parse_number(const char *text, uint64_t *value)
{
	static const char units[] = "KMG";
	const char *unit;
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	if (errno || !isdigit((unsigned char)*text))
		return false;
	if (!*end)
		return true;

	unit = strchr(units, toupper((unsigned char)*end++));
	if (!unit || (*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(*value, KIB << (10 * (unit - units)), value);
}

static bool parse_value(const struct setting *setting, const char *text, uint64_t *value)
{
	if (setting->words)
		return parse_word(setting->words, text, value);
	return parse_number(text, value) && *value >= setting->min && *value <= setting->max &&
	       !(setting->multiple && *value % setting->multiple) &&
	       (!setting->power_of_two || powerof2(*value));
}

/* Applies NAME=VALUE. Returns NULL, or why it could not. */
const char *settings_apply(struct settings *settings, char *assignment, bool running)
{
	size_t length = strcspn(assignment, "=");
	uint64_t value;

	if (!assignment[length])
		return "expected NAME=VALUE";

	for (const struct setting *s = table; s < table + ARRAY_SIZE(table); s++) {
		if (strlen(s->name) != length || strncasecmp(s->name, assignment, length) != 0)
			continue;
		if (s->kinds && !(s->kinds & BIT(settings->kind)))
			continue;
		if (running && s->built_in)
			return "cannot change on a running board";
		if (!parse_value(s, assignment + length + 1, &value))
			return "not a value that this setting takes";
		memcpy((char *)settings + s->offset, &value, sizeof(value));
		return NULL;
	}
	return "this kind of board has no such setting";
}

void settings_print_help(FILE *out)
{
	for (const struct setting *s = table; s < table + ARRAY_SIZE(table); s++) {
		fprintf(out, "  %s", s->name);
		if (!s->words)
			fprintf(out, "=%ju..%ju", (uintmax_t)s->min, (uintmax_t)s->max);
		for (const struct word *word = s->words; word && word->name; word++)
			fprintf(out, "%c%s", word == s->words ? '=' : '|', word->name);
		for (enum kind kind = 0; kind < KINDS; kind++)
			if (s->kinds & BIT(kind))
				fprintf(out, " [%s]", kind_names[kind]);
		fprintf(out, "\n      %s\n", s->help);
	}
}
