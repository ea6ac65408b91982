// SPDX-License-Identifier: MIT
/* Reads the JSON file that says what to build for. */
#include <err.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

#include "toolchain.h"

#define SHELL_VERSION 1

static _Noreturn void refuse(const char *name)
{
	errx(EXIT_FAILURE, "the shell's \"%s\" is missing or wrong", name);
}

static struct json_object *member(struct json_object *object, const char *name, enum json_type type)
{
	struct json_object *value = json_object_object_get(object, name);

	if (!json_object_is_type(value, type))
		refuse(name);
	return value;
}

static const char *string(struct json_object *object, const char *name)
{
	const char *text = json_object_get_string(member(object, name, json_type_string));

	if (strlen(text) >= MFPGA_DESC_NAME_SIZE)
		refuse(name);
	return text;
}

static uint64_t below(struct json_object *value, const char *name, int64_t limit)
{
	int64_t number = json_object_get_int64(value);

	if (!json_object_is_type(value, json_type_int) || number < 0 || number >= limit)
		refuse(name);
	return number;
}

static uint64_t number(struct json_object *object, const char *name, int64_t limit)
{
	return below(json_object_object_get(object, name), name, limit);
}

static void read_uuid(struct shell *shell, const char *text)
{
	if (strlen(text) != 2 * sizeof(shell->uuid) || text[strspn(text, "0123456789abcdef")])
		refuse("uuid");
	for (unsigned int i = 0; i < sizeof(shell->uuid); i++, text += 2)
		shell->uuid[i] = strtoul((char[]){ text[0], text[1], 0 }, NULL, 16);
}

static void read_region(struct region *region, struct json_object *object)
{
	struct json_object *banks = member(object, "banks", json_type_array);

	region->index = number(object, "index", MFPGA_DESC_MAX_REGIONS);
	region->size = number(object, "size", INT64_MAX);
	for (size_t i = 0; i < json_object_array_length(banks); i++)
		region->banks |= BIT(
			below(json_object_array_get_idx(banks, i), "banks", MFPGA_DESC_MAX_BANKS));
}

static bool is_altera(const char *loader)
{
	if (!strcmp(loader, "hwicap") || !strcmp(loader, "hbicap"))
		return false;
	if (!strcmp(loader, "pr_arria10") || !strcmp(loader, "pr_stratix10"))
		return true;
	refuse("loader");
}

void shell_read(struct shell *shell, const char *path)
{
	struct json_object *root = json_object_from_file(path), *banks, *regions;

	if (!root)
		errx(EXIT_FAILURE, "%s cannot be read as JSON", path);
	if (number(root, "version", INT64_MAX) != SHELL_VERSION)
		refuse("version");
	shell->altera = is_altera(string(root, "loader"));
	shell->idcode = number(root, "idcode", UINT32_MAX + INT64_C(1));
	shell->part = string(root, "part");
	read_uuid(shell, string(root, "uuid"));

	banks = member(root, "banks", json_type_array);
	for (size_t i = 0; i < json_object_array_length(banks); i++) {
		struct json_object *bank = json_object_array_get_idx(banks, i);

		shell->bank_names[number(bank, "index", MFPGA_DESC_MAX_BANKS)] =
			string(bank, "name");
	}

	regions = member(root, "regions", json_type_array);
	if (json_object_array_length(regions) > MFPGA_DESC_MAX_REGIONS)
		refuse("regions");
	shell->region_count = json_object_array_length(regions);
	for (unsigned int i = 0; i < shell->region_count; i++)
		read_region(&shell->regions[i], json_object_array_get_idx(regions, i));
}

/* A bank goes by its name, or by "bank" and its number. Returns its mask, or 0. */
uint32_t shell_find_bank(const struct shell *shell, const char *name)
{
	for (unsigned int i = 0; i < MFPGA_DESC_MAX_BANKS; i++) {
		char numbered[16];

		snprintf(numbered, sizeof(numbered), "bank%u", i);
		if (shell->bank_names[i] &&
		    (!strcasecmp(name, shell->bank_names[i]) || !strcasecmp(name, numbered)))
			return BIT(i);
	}
	return 0;
}
