// SPDX-License-Identifier: MIT
/* What a board's description says of its shell. The driver checks the rest. */
#include <stdlib.h>

#include "blob.h"
#include "error.h"
#include "json_out.h"
#include "records.h"
#include "shell.h"

#define SHELL_JSON_VERSION 1

static const char *const loader_names[] = {
	[MFPGA_DESC_HWICAP] = "hwicap",
	[MFPGA_DESC_HBICAP] = "hbicap",
	[MFPGA_DESC_PR_ARRIA10] = "pr_arria10",
	[MFPGA_DESC_PR_STRATIX10] = "pr_stratix10",
};

static int add_record(struct mfpga_image_shell *shell, int type, const union record *record)
{
	switch (type) {
	case MFPGA_DESC_BOARD:
		shell->board = record->board;
		return 0;
	case MFPGA_DESC_SHELL:
		if (!is_record_name(record->shell.part) || !is_record_name(record->shell.toolchain))
			return fail(-EINVAL, "the shell has a bad part or toolchain name");
		shell->identity = record->shell;
		return 0;
	case MFPGA_DESC_LOADER:
		shell->loader = le32toh(record->loader.kind);
		if (!shell->loader || shell->loader >= ARRAY_SIZE(loader_names))
			return fail(-EOPNOTSUPP,
				    "a configuration port of kind %u needs a newer mfpga",
				    shell->loader);
		return 0;
	case MFPGA_DESC_BANK:
		if (shell->bank_count == MFPGA_DESC_MAX_BANKS)
			return fail(-EINVAL, "more than %d banks", MFPGA_DESC_MAX_BANKS);
		shell->banks[shell->bank_count++] = record->bank;
		return 0;
	case MFPGA_DESC_REGION:
		if (shell->region_count == MFPGA_DESC_MAX_REGIONS)
			return fail(-EINVAL, "more than %d regions", MFPGA_DESC_MAX_REGIONS);
		if ((uint64_t)le32toh(record->region.banks) >> shell->bank_count)
			return fail(-EINVAL, "region %s is wired to a bank that does not exist",
				    record->region.name);
		shell->regions[shell->region_count++] = record->region;
		return 0;
	case MFPGA_DESC_IMAGE:
		return fail(-EINVAL, "a region image, not a board's description");
	default:
		return 0;
	}
}

static int parse(struct mfpga_image_shell *shell, struct span span)
{
	struct span records;
	union record record;
	int type, error = records_open(span, &records);

	while (!error && (type = records_next(&records, &record)))
		error = type < 0 ? type : add_record(shell, type, &record);
	if (error)
		return error;
	if (!*shell->board.name)
		return fail(-EINVAL, "the description names no board");
	if (!shell->region_count)
		return fail(-ENODEV, "the design %s has no regions to load", shell->board.name);
	if (!*shell->identity.part || !shell->loader)
		return fail(-EINVAL, "the description has regions, but no shell or no loader");
	return 0;
}

int mfpga_image_shell_create(const void *description, size_t size,
			     struct mfpga_image_shell **result)
{
	struct mfpga_image_shell *shell = calloc(1, sizeof(*shell));
	int error = shell ? parse(shell, (struct span){ description, size }) : fail_no_memory();

	if (error)
		free(shell);
	else
		*result = shell;
	return error;
}

int mfpga_image_shell_open(const char *path, struct mfpga_image_shell **shell)
{
	struct blob blob;
	int error = blob_load(&blob, path);

	if (error)
		return error;
	error = mfpga_image_shell_create(blob.span.bytes, blob.span.size, shell);
	blob_free(&blob);
	return error ? fail_in(error, "%s", path) : 0;
}

void mfpga_image_shell_free(struct mfpga_image_shell *shell)
{
	free(shell);
}

static void list_name(char list[NAME_LIST_SIZE], unsigned int index, const char *name)
{
	size_t length = strlen(list);

	snprintf(list + length, NAME_LIST_SIZE - length, "%s%s (%u)", length ? ", " : "", name,
		 index);
}

void shell_list_banks(const struct mfpga_image_shell *shell, uint32_t mask,
		      char list[NAME_LIST_SIZE])
{
	snprintf(list, NAME_LIST_SIZE, "%s", mask ? "" : "none");
	for (unsigned int i = 0; i < shell->bank_count; i++)
		if (mask >> i & 1)
			list_name(list, i, shell->banks[i].name);
}

/* Takes a name or a number, and returns -1 if there is no such bank. */
int shell_find_bank(const struct mfpga_image_shell *shell, const char *name)
{
	uint64_t number;

	for (unsigned int i = 0; i < shell->bank_count; i++)
		if (!strcasecmp(name, shell->banks[i].name))
			return (int)i;
	return parse_number(name, &number) && number < shell->bank_count ? (int)number : -1;
}

int mfpga_image_shell_region(const struct mfpga_image_shell *shell, const char *name)
{
	char list[NAME_LIST_SIZE] = "";
	uint64_t number;

	for (unsigned int i = 0; i < shell->region_count; i++) {
		if (name ? !strcasecmp(name, shell->regions[i].name) : shell->region_count == 1)
			return (int)i;
		list_name(list, i, shell->regions[i].name);
	}
	if (!name)
		return fail(-EINVAL, "a region must be named: %s has %s", shell->board.name, list);
	if (!parse_number(name, &number) || number >= shell->region_count)
		return fail(-EINVAL, "no such region: expected one of %s, found '%s'", list, name);
	return (int)number;
}

static void describe_region(struct json_object *out, const struct mfpga_desc_region *region)
{
	struct json_object *banks;

	put_text(out, "name", region->name);
	put_number(out, "bar", le32toh(region->window.bar));
	put_number(out, "offset", le64toh(region->window.offset));
	put_number(out, "size", le32toh(region->window.size));
	banks = put_array(out, "banks");
	for (unsigned int i = 0; i < MFPGA_DESC_MAX_BANKS; i++)
		if (le32toh(region->banks) >> i & 1)
			put_number(banks, NULL, i);
}

/* For the toolchain. */
int shell_describe(const struct mfpga_image_shell *shell, char **json)
{
	struct json_object *out = json_begin(json_type_object), *array, *item;
	char uuid[UUID_TEXT_SIZE];

	format_uuid(uuid, shell->identity.uuid);
	put_number(out, "version", SHELL_JSON_VERSION);
	put_text(out, "board", shell->board.name);
	put_text(out, "uuid", uuid);
	put_number(out, "idcode", le32toh(shell->identity.idcode));
	put_text(out, "part", shell->identity.part);
	put_text(out, "toolchain", shell->identity.toolchain);
	put_text(out, "loader", loader_names[shell->loader]);

	array = put_array(out, "banks");
	for (unsigned int i = 0; i < shell->bank_count; i++) {
		item = put_object(array, NULL);
		put_number(item, "index", i);
		put_text(item, "name", shell->banks[i].name);
		put_number(item, "address", le64toh(shell->banks[i].address));
		put_number(item, "size", le64toh(shell->banks[i].size));
	}
	array = put_array(out, "regions");
	for (unsigned int i = 0; i < shell->region_count; i++) {
		item = put_object(array, NULL);
		put_number(item, "index", i);
		describe_region(item, &shell->regions[i]);
	}
	return json_end(out, json);
}
