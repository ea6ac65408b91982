// SPDX-License-Identifier: MIT
/* Which images a board and a user may have, in the library and in "mfpga load". */
#include <endian.h>
#include <stdio.h>
#include <sys/wait.h>
#include <zlib.h>

#include <mfpga_description.h>

#include "loadable.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static char output[16384];

/* Runs a program as a user, collects what it prints, and returns its exit status. */
static int run_as(unsigned int uid, const char *const *words)
{
	FILE *file = tmpfile();
	pid_t child;
	int status;

	must(file);
	child = fork();
	if (!child) {
		must(dup2(fileno(file), 1) == 1 && dup2(1, 2) == 2 && !seteuid(0));
		if (uid)
			lab_become(uid);
		_exit(execvp(words[0], (char *const *)words));
	}
	must(waitpid(child, &status, 0) == child && WIFEXITED(status));
	memset(output, 0, sizeof(output));
	must(pread(fileno(file), output, sizeof(output) - 1, 0) >= 0);
	fclose(file);
	return WEXITSTATUS(status);
}

static void assert_prints(int status, const char *text, const char *const *words)
{
	if (run_as(LAB_UID, words) != status || !strstr(output, text))
		fail_msg("expected status %d and '%s', found '%s'", status, text, output);
}

static void permit(bool allow)
{
	char path[80];

	must(!seteuid(0));
	for (unsigned int board = 0; mfpga_context_board(context, board); board++) {
		snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/allow_raw_images",
			 lab_slot(board));
		must(lab_write_file(path, allow ? "1" : "0"));
	}
	must(!seteuid(LAB_UID));
}

static int allow_again(void **state)
{
	permit(true);
	return tear_down(state);
}

static struct mfpga_desc_image *record_of(const struct mfpga_part *part)
{
	return (void *)((struct mfpga_desc_header *)part->bytes + 1);
}

/* Gives a copy. The amd shell's UUID starts with a3, and the altera shell's with a1. */
static struct mfpga_part read_part(const char *name, unsigned int board, uint32_t region)
{
	struct mfpga_image_file *file;
	struct mfpga_part part;
	char path[128];

	snprintf(path, sizeof(path), IMAGES "%s.mfpga", name);
	must(!mfpga_image_file_open(path, &file));
	for (unsigned int i = 0;; i++) {
		part.bytes = mfpga_image_file_part(file, i, &part.size);
		must(part.bytes);
		if (record_of(&part)->shell[0] == (board == AMD ? 0xa3 : 0xa1) &&
		    le32toh(record_of(&part)->region) == region)
			break;
	}
	part.bytes = memcpy(test_malloc(part.size), part.bytes, part.size);
	mfpga_image_file_free(file);
	return part;
}

static void free_bytes(void *bytes)
{
	test_free(bytes);
}

static void seal(const struct mfpga_part *part)
{
	struct mfpga_desc_header *header = (void *)part->bytes;

	header->crc =
		htole32(crc32(0, (void *)(header + 1), le32toh(header->size) - sizeof(*header)));
}

static int try_part(struct mfpga_part part)
{
	struct mfpga_image *image = NULL;
	int ret = mfpga_image_create(context, &part, 1, NULL, NULL, &image);

	mfpga_image_free(image);
	return ret;
}

static void a_misfit_is_refused_with_both_identities(void **state)
{
	struct mfpga_part part = read_part("accumulate", ALTERA, 1);
	struct mfpga_desc_image *record = record_of(&part);
	const struct lab_counters before = lab_counters(ALTERA);

	ok(try_part(part));
	record->region = htole32(2);
	seal(&part);
	refused(ENOEXEC, "expected a region below 2, found 2", try_part(part));
	record->shell[0] = 0x77;
	seal(&part);
	refused(ENOEXEC, "expected shell a1", try_part(part));
	assert_non_null(strstr(mfpga_error(), "found 77"));
	record->idcode = htole32(0x1234);
	seal(&part);
	refused(ENOEXEC, "found 00001234", try_part(part));
	assert_int_equal(lab_counters_since(ALTERA, &before).writes, 0);
	free_bytes((void *)part.bytes);
}

static void damaged_parts_are_refused(void **state)
{
	struct mfpga_part part = read_part("accumulate", AMD, 0);
	struct mfpga_image *image;

	refused(EINVAL, "needs a part", mfpga_image_create(context, &part, 0, NULL, NULL, &image));
	refused(EINVAL, "truncated", try_part((struct mfpga_part){ part.bytes, part.size - 4 }));
	refused(EINVAL, "truncated", try_part((struct mfpga_part){ part.bytes, 20 }));
	refused(EINVAL, "not a region image",
		try_part((struct mfpga_part){ (const char *)part.bytes + 1, part.size - 1 }));
	refused(EEXIST, "two parts",
		mfpga_image_create(context, (struct mfpga_part[]){ part, part }, 2, NULL, NULL,
				   &image));
	record_of(&part)->name[0] ^= 1;
	/* A call that fails leaves the bytes to its caller. */
	refused(EINVAL, "cannot be used on board",
		mfpga_image_create(context, &part, 1, free_bytes, (void *)part.bytes, &image));
	free_bytes((void *)part.bytes);
}

static void count_release(void *count)
{
	++*(int *)count;
}

static void an_image_serves_only_the_regions_that_it_has_parts_for(void **state)
{
	struct mfpga_part part = read_part("accumulate", AMD, 1);
	struct mfpga_kernel *kernel;
	struct mfpga_image *image;
	int released = 0;

	load(AMD, open_image("hang"), 0);
	load(AMD, open_image("saxpy"), 1);
	ok(mfpga_image_create(context, &part, 1, count_release, &released, &image));
	assert_int_equal(accumulate(AMD, image, 8), 8);
	assert_resident(AMD, "hang", "accumulate");
	refused(ENOEXEC, "expected region 0, found 1",
		mfpga_enqueue_load(queues[AMD], image, 0, NULL, NULL));
	refused(ENODEV, "has 2 regions", mfpga_enqueue_load(queues[AMD], image, 2, NULL, NULL));

	kernel = new_kernel(image, "accumulate");
	mfpga_image_free(image);
	refused(ENOEXEC, "expected device",
		mfpga_enqueue_launch(queues[ALTERA], kernel, NULL, NULL));
	assert_int_equal(released, 0);
	mfpga_kernel_free(kernel);
	assert_int_equal(released, 1);
	free_bytes((void *)part.bytes);
}

static void a_kernel_goes_to_the_region_whose_part_has_it(void **state)
{
	struct mfpga_part parts[] = { read_part("hang", AMD, 0), read_part("accumulate", AMD, 1) };
	struct mfpga_image *image;

	load(AMD, open_image("hang"), 0);
	load(AMD, open_image("saxpy"), 1);
	ok(mfpga_image_create(context, parts, 2, NULL, NULL, &image));
	assert_int_equal(accumulate(AMD, image, 8), 8);
	assert_resident(AMD, "hang", "accumulate");
	mfpga_image_free(image);
	for (int i = 0; i < 2; i++)
		free_bytes((void *)parts[i].bytes);
}

static void a_user_without_the_right_loads_only_installed_images(void **state)
{
	static const char file[] = IMAGES "accumulate.mfpga";
	struct mfpga_image *image;

	for (int board = 0; board < VENDORS; board++)
		for (int region = 0; region < 2; region++)
			load(board, open_image("hang"), region);
	permit(false);
	assert_int_equal(mfpga_image_open(context, file, &image), -EPERM);
	assert_non_null(strstr(mfpga_image_error(), "can take over the machine"));
	assert_prints(1, "mfpga image install", WORDS("mfpga", "load", file));
	refused(ENOENT, "image total is not installed", mfpga_image_find(context, "total", &image));
	refused(EINVAL, "not a name", mfpga_image_find(context, "../total", &image));

	assert_int_equal(run_as(0, WORDS("mfpga", "image", "install", "--name", "total", file)), 0);
	assert_prints(0, "accumulate loaded", WORDS("mfpga", "load", "--board", "0", "total"));
	ok(mfpga_image_find(context, "total", &image));
	for (int board = 0; board < VENDORS; board++) {
		const struct lab_counters before = lab_counters(board);

		assert_int_equal(load(board, image, MFPGA_ANY_REGION), 0);
		assert_int_equal(accumulate(board, image, 42), 42);
		assert_int_equal(lab_counters_since(board, &before).loads, board != AMD);
	}
	assert_int_equal(run_as(0, WORDS("mfpga", "image", "remove", "total")), 0);
}

static void the_command_loads_and_lists(void **state)
{
	static const char file[] = IMAGES "hls_saxpy_1.mfpga";
	const char *region = mfpga_board_region(mfpga_context_board(context, ALTERA), 1);

	for (int board = 0; board < VENDORS; board++)
		for (int i = 0; i < 2; i++)
			load(board, open_image("hang"), i);
	assert_prints(0, "hls_saxpy_1 loaded",
		      WORDS("mfpga", "load", "--board", "1", "--region", region, file));
	assert_resident(AMD, "hang", "hang");
	assert_resident(ALTERA, "hang", "hls_saxpy_1");
	assert_prints(0, "\"loaded\": false", WORDS("mfpga", "load", "--json", "--board=1", file));
	assert_prints(0, "was resident", WORDS("mfpga", "load", "--region=1", file));
	assert_resident(AMD, "hang", "hls_saxpy_1");
	assert_prints(0, ": hls_saxpy_1", WORDS("mfpga", "list"));
	assert_prints(0, "\"image\": \"hls_saxpy_1\"", WORDS("mfpga", "list", "--json"));
}

static void the_command_names_what_is_wrong(void **state)
{
	static const char file[] = IMAGES "hang.mfpga";

	assert_prints(2, "one file or name", WORDS("mfpga", "load"));
	assert_prints(1, "no board 64", WORDS("mfpga", "load", "--board=64", file));
	assert_prints(1, "no region '2'", WORDS("mfpga", "load", "--region=2", file));
	assert_prints(1, "nothing is not a file, and image nothing is not installed",
		      WORDS("mfpga", "load", "nothing"));
	assert_prints(1, "No such file", WORDS("mfpga", "load", "./nothing"));
	assert_prints(1, "not an mfpga image", WORDS("mfpga", "load", "Makefile"));
	assert_prints(1, "truncated",
		      WORDS("sh", "-c", "head -c 5000 \"$0\" >/tmp/cut && mfpga load /tmp/cut",
			    file));
}

int main(void)
{
	static const struct CMUnitTest tests[] = {
		TEST(a_misfit_is_refused_with_both_identities),
		TEST(damaged_parts_are_refused),
		TEST(an_image_serves_only_the_regions_that_it_has_parts_for),
		TEST(a_kernel_goes_to_the_region_whose_part_has_it),
		cmocka_unit_test_setup_teardown(
			a_user_without_the_right_loads_only_installed_images, set_up, allow_again),
		TEST(the_command_loads_and_lists),
		TEST(the_command_names_what_is_wrong),
	};

	return RUN_TESTS(tests);
}
