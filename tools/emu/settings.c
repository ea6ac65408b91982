// SPDX-License-Identifier: MIT
/* A board's settings, as the command line and the control socket spell them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
	/* A mask of the kinds of board that lack it. */
	unsigned int not_on;
};

const char *const kind_names[KINDS] = { "xdma", "amd" };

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

#define AT(field) offsetof(struct settings, field)

static const struct setting table[] = {
	{ "channels", AT(channels), "DMA channels each way", .min = 1, .max = 4, .built_in = true },
	{ "irq", AT(irq), "one MSI vector, or MSI-X", irq_words, .built_in = true },
	{ "user-irq", AT(user_irq), "the kernels' interrupt lines", wiring_words,
	  .built_in = true },
	{ "banks", AT(banks), "DDR banks", .min = 1, .max = 4, .built_in = true },
	{ "ddr", AT(ddr), "bytes in a bank, in whole MiB", .min = MIB, .max = 64 * GIB,
	  .multiple = MIB, .built_in = true },
	{ "bar", AT(bar), "bytes in the memory BAR: a power of two from 4K, or 0 for none",
	  .max = 64 * GIB, .multiple = 4 * KIB, .power_of_two = true, .built_in = true,
	  .not_on = BIT(KIND_XDMA) },
	{ "subsystem", AT(subsystem), "PCI subsystem ID << 16 | vendor", .max = UINT32_MAX,
	  .built_in = true },
	{ "iommu", AT(iommu), "the machine has an IOMMU", .max = 1, .built_in = true },
	{ "switch", AT(behind_switch), "a switch without ACS leads to the other boards", .max = 1,
	  .built_in = true },
	{ "pace", AT(pace), "run this many times slower than a card; 0 is unpaced", .max = 256 },
	{ "refuse", AT(refuse), "sequences that do not work", refusal_words },
	{ "small-blocks", AT(small_blocks), "enforce the reported limits on descriptor blocks",
	  .max = 1 },
	{ "drop-irqs", AT(drop_irqs), "lose every interrupt message", .max = 1 },
	{ "h2c-fault", AT(fault[H2C]), "what befalls a host-to-card descriptor", fault_words },
	{ "c2h-fault", AT(fault[C2H]), "what befalls a card-to-host descriptor", fault_words },
	{ "copy-fault", AT(fault[ON_CARD]), "what befalls a copy on the card", fault_words,
	  .not_on = BIT(KIND_XDMA) },
	{ "fault-after", AT(fault_after), "descriptors that succeed first", .max = UINT32_MAX },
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
		if (s->not_on & BIT(settings->kind))
			return "this kind of board has no such setting";
		if (running && s->built_in)
			return "cannot change on a running board";
		if (!parse_value(s, assignment + length + 1, &value))
			return "not a value that this setting takes";
		memcpy((char *)settings + s->offset, &value, sizeof(value));
		return NULL;
	}
	return "no such setting";
}

void settings_print_help(FILE *out)
{
	for (const struct setting *s = table; s < table + ARRAY_SIZE(table); s++) {
		fprintf(out, "  %s", s->name);
		if (!s->words)
			fprintf(out, "=%ju..%ju", (uintmax_t)s->min, (uintmax_t)s->max);
		for (const struct word *word = s->words; word && word->name; word++)
			fprintf(out, "%c%s", word == s->words ? '=' : '|', word->name);
		fprintf(out, "\n      %s\n", s->help);
	}
}
