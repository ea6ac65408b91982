// SPDX-License-Identifier: MIT
/* Finds the boards that the driver has, and those that MFPGA_BOARDS names. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"

#define DRIVER_DIR "/sys/bus/pci/drivers/mfpga/"
#define SEPARATORS ",; \t"

struct place {
	char slot[32];
	char node[32];
};

struct selection {
	glob_t found;
	struct mfpga_board **boards;
	int count;
};

static struct place place_of(const struct selection *selection, size_t index)
{
	const char *slot = selection->found.gl_pathv[index] + strlen(DRIVER_DIR);
	struct place place;

	snprintf(place.slot, sizeof(place.slot), "%.*s", (int)strcspn(slot, "/"), slot);
	snprintf(place.node, sizeof(place.node), "/dev/accel/%s", basename(slot));
	return place;
}

static int select_board(struct selection *selection, const struct place *place)
{
	int ret;

	for (int i = 0; selection->boards[i]; i++)
		if (!strcmp(selection->boards[i]->slot, place->slot))
			return 0;
	ret = board_open(place->slot, place->node, &selection->boards[selection->count]);
	selection->count += !ret;
	return ret;
}

/* A board that the user may not open is someone else's, unless that leaves none. */
static int select_all(struct selection *selection)
{
	int ret = 0;

	for (size_t i = 0; i < selection->found.gl_pathc; i++) {
		struct place place = place_of(selection, i);

		ret = select_board(selection, &place);
		if (ret && ret != -EACCES && ret != -EPERM && ret != -ENOENT && ret != -ENODEV)
			return ret;
	}
	return selection->count ? 0 : ret;
}

static bool is_called(const struct place *place, size_t index, const char *name)
{
	char *end;

	return (strtoul(name, &end, 10) == index && !*end) || !strcasecmp(name, place->slot) ||
	       (!strncmp(place->slot, "0000:", 5) && !strcasecmp(name, place->slot + 5)) ||
	       !strcmp(name, place->node) || !strcasecmp(name, basename(place->node));
}

static int select_named(struct selection *selection, const char *name)
{
	for (size_t i = 0; i < selection->found.gl_pathc; i++) {
		struct place place = place_of(selection, i);

		if (is_called(&place, i, name))
			return select_board(selection, &place);
	}
	return fail(-ENODEV, "MFPGA_BOARDS names '%s', which is none of the %zu boards", name,
		    selection->found.gl_pathc);
}

static int select_boards(struct selection *selection)
{
	const char *wanted = secure_getenv("MFPGA_BOARDS");
	char *names, *rest, *name;
	int ret = 0;

	if (!wanted || !wanted[strspn(wanted, SEPARATORS)])
		return select_all(selection);

	names = strdup(wanted);
	if (!names)
		return fail_no_memory();
	for (rest = names; !ret && (name = strtok_r(rest, SEPARATORS, &rest));)
		ret = select_named(selection, name);
	free(names);
	return ret;
}

int mfpga_board_list(struct mfpga_board ***boards)
{
	struct selection selection = {};
	int ret;

	if (glob(DRIVER_DIR "*:*/accel/accel*", 0, NULL, &selection.found) != GLOB_NOSPACE)
		selection.boards = (struct mfpga_board **)calloc(selection.found.gl_pathc + 1,
								 sizeof(struct mfpga_board *));
	ret = selection.boards ? select_boards(&selection) : fail_no_memory();
	globfree(&selection.found);
	if (ret) {
		mfpga_board_list_free(selection.boards);
		return ret;
	}
	*boards = selection.boards;
	return selection.count;
}

void mfpga_board_list_free(struct mfpga_board **boards)
{
	for (size_t i = 0; boards && boards[i]; i++)
		board_free(boards[i]);
	free((void *)boards);
}
