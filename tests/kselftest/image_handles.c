// SPDX-License-Identifier: GPL-2.0-only
/* Who may make an image of what, and what is refused before the board is touched. */
#include <zlib.h>

#include "loadable.h"

FIXTURE(image)
{
	int fd;
	struct part good, bad;
	char problem[DRM_MFPGA_PROBLEM_SIZE];
};
FIXTURE_VARIANT(image)
{
	unsigned int board;
};
ON_BOARD(image, AMD);
ON_BOARD(image, ALTERA);

FIXTURE_SETUP(image)
{
	self->fd = lab_open(variant->board);
	self->good = read_part(variant->board, "accumulate", 1);
	self->bad = read_part(variant->board, "accumulate", 1);
}

FIXTURE_TEARDOWN(image)
{
}

static int try_part(int fd, const struct part *part, char *problem)
{
	struct drm_mfpga_image_create args = raw_image_args(part);

	args.problem = (uintptr_t)problem;
	return try_ioctl(fd, IMAGE_CREATE, &args);
}

static void seal(struct part *part, size_t size)
{
	part->header->crc = crc32(0, (const Bytef *)part->record, size - sizeof(*part->header));
}

#define EXPECT_REFUSED(error, change, reason)                                       \
	do {                                                                        \
		memcpy(self->bad.header, self->good.header, self->good.size);       \
		self->bad.size = self->good.size;                                   \
		self->bad.region = self->good.region;                               \
		change;                                                             \
		seal(&self->bad, self->good.header->size);                          \
		EXPECT_EQ(-(error), try_part(self->fd, &self->bad, self->problem)); \
		EXPECT_TRUE(strstr(self->problem, reason))                          \
		TH_LOG("%s", self->problem);                                        \
	} while (0)

TEST_F(image, a_wrong_identity_or_size_is_refused_with_both_and_no_register_access)
{
	struct mfpga_desc_image *record = self->bad.record;
	struct lab_counters before = lab_counters(variant->board), used;
	char text[80];

	EXPECT_REFUSED(ENOEXEC, record->idcode = 0x3651093, "), found 03651093");
	snprintf(text, sizeof(text), "expected device %08x (", self->good.record->idcode);
	EXPECT_TRUE(strstr(self->problem, text));
	EXPECT_REFUSED(ENOEXEC, record->shell[0] = 0xee, ", found ee");
	EXPECT_TRUE(strstr(self->problem, "expected shell a"));
	EXPECT_REFUSED(ENOEXEC, record->region = 2, "expected a region below 2, found 2");
	EXPECT_REFUSED(ENOEXEC, self->bad.region = 0, "expected region 0, found 1");

	snprintf(text, sizeof(text), "expected a bitstream of %u bytes, found %u",
		 self->good.record->bitstream_size, self->good.record->bitstream_size - 4);
	EXPECT_REFUSED(EINVAL, self->bad.size -= 4, text);
	EXPECT_REFUSED(EINVAL, self->bad.size = 100, "its size");
	EXPECT_REFUSED(EINVAL, self->bad.size = 0, "found 0");
	EXPECT_REFUSED(E2BIG, self->bad.size = GIB, "512 MiB");
	if (is_altera(variant->board))
		EXPECT_REFUSED(ENOEXEC, ((char *)self->bad.header)[self->good.header->size + 284]++,
			       "expected static design");

	used = lab_counters_since(variant->board, &before);
	EXPECT_EQ(0, used.reads + used.writes);
}

TEST_F(image, a_kernel_cannot_reach_outside_its_region)
{
	struct mfpga_desc_kernel *kernel = (void *)(self->bad.record + 1);
	struct mfpga_desc_arg *last = (void *)((char *)self->bad.header + self->good.header->size);
	struct mfpga_desc_arg *out = (void *)(kernel + 1);

	while (out->record.type != MFPGA_DESC_ARG || !out->record.flags) {
		out = (void *)((char *)out + out->record.size);
		ASSERT_LT(out, last);
	}
	EXPECT_REFUSED(EINVAL, kernel->window.offset = GIB, "outside the region's window");
	EXPECT_REFUSED(EINVAL, kernel->window.bar = 2, "outside the region's window");
	EXPECT_REFUSED(EINVAL, kernel->irq = 1, "the region's interrupt");
	EXPECT_REFUSED(EINVAL, kernel->record.type = MFPGA_DESC_BANK, "does not belong");
	EXPECT_REFUSED(EINVAL, self->bad.record->record.type = MFPGA_DESC_OPTIONAL,
		       "does not belong");
	EXPECT_REFUSED(EINVAL, out->offset = 8, "outside the argument registers");
	EXPECT_REFUSED(EINVAL, out->banks = 4, "does not exist");
	EXPECT_REFUSED(EINVAL, out->role = MFPGA_DESC_ROLE_GROUP_ID, "a buffer has a role");
}

/* With MFPGA_SECONDS this is the fuzz target for the driver's parser. */
TEST_F_TIMEOUT(image, damage_anywhere_in_the_description_is_survived, 3600)
{
	const int64_t until =
		now_ns() + (int64_t)lab_setting("MFPGA_SECONDS", 0) * 1000 * NS_PER_MS;
	uint64_t seed = lab_setting("MFPGA_SEED", 1), steps;
	const size_t size = self->good.header->size;
	int refused = 0;

	for (steps = 0; steps < 300 || now_ns() < until; steps++) {
		struct drm_mfpga_image_create args = raw_image_args(&self->bad);
		int ret;

		memcpy(self->bad.header, self->good.header, size);
		for (uint64_t n = random_below(&seed, 3); n < 3; n++)
			((uint8_t *)self->bad.header)[random_below(&seed, size)] ^=
				1 << random_below(&seed, 8);
		seal(&self->bad, size);
		ret = try_ioctl(self->fd, IMAGE_CREATE, &args);
		ASSERT_TRUE(!ret || ret == -EINVAL || ret == -ENOEXEC);
		refused += !!ret;
		if (!ret)
			must(!try_ioctl(self->fd, IMAGE_DESTROY,
					&(struct drm_mfpga_image_destroy){ args.handle }));
	}
	printf("# %ju inputs, %d refused\n", (uintmax_t)steps, refused);
	EXPECT_GT(refused, 0);
	EXPECT_LT(refused, steps);
}

TEST_F(image, equal_bytes_are_one_image)
{
	struct drm_mfpga_image_create first = raw_image_args(&self->good), second = first;
	struct drm_mfpga_image_create other = raw_image_args(&self->bad);

	((char *)self->bad.header)[self->bad.size - 1]++;
	ASSERT_EQ(0, try_ioctl(self->fd, IMAGE_CREATE, &first));
	ASSERT_EQ(0, try_ioctl(lab_open(variant->board), IMAGE_CREATE, &second));
	ASSERT_EQ(0, try_ioctl(self->fd, IMAGE_CREATE, &other));
	EXPECT_EQ(first.id, second.id);
	EXPECT_NE(first.id, other.id);
}

TEST_F(image, jobs_take_only_their_regions_images_and_kernels)
{
	uint32_t image = open_image(self->fd, variant->board, "accumulate", 1),
		 out = board_buffer(self->fd, 4);
	struct queue right = open_queue(self->fd, REGION, 1, FENCED);
	struct queue wrong = open_queue(self->fd, REGION, 0, FENCED);
	struct queue fixed = open_queue(self->fd, COMPUTE, EMPTY, FENCED);

	EXPECT_EQ(-ENOEXEC, try_load(&wrong, image));
	EXPECT_EQ(-ENOEXEC, try_call(&wrong, image, &out, out));
	EXPECT_EQ(-ENOENT, try_load(&right, image + 1));
	EXPECT_EQ(-EINVAL, try_load(&fixed, image));
	EXPECT_EQ(-ENOENT, try_launch(&right, (struct drm_mfpga_launch){}, NULL));
	EXPECT_EQ(-EINVAL, try_launch(&right, (struct drm_mfpga_launch){ image, 1 }, NULL));
	EXPECT_EQ(-EINVAL, try_launch(&fixed, (struct drm_mfpga_launch){ image, EMPTY }, NULL));
	EXPECT_EQ(-EINVAL,
		  try_launch(&fixed, (struct drm_mfpga_launch){ 0, EMPTY, .groups = { 2 } }, NULL));
	EXPECT_EQ(-ENOENT, try_ioctl(self->fd, IMAGE_DESTROY,
				     &(struct drm_mfpga_image_destroy){ image + 1 }));
}

static int try_installed(int fd, const char *name, uint32_t region, uint32_t *handle)
{
	struct drm_mfpga_image_create args = { (uintptr_t)name, strlen(name),
					       DRM_MFPGA_IMAGE_INSTALLED, region };
	int ret = try_ioctl(fd, IMAGE_CREATE, &args);

	*handle = args.handle;
	return ret;
}

/* Exits with the total of the installed kernel, if all else is as it should be. */
static void load_as_user(unsigned int board, const struct part *part)
{
	char problem[DRM_MFPGA_PROBLEM_SIZE];
	struct queue queue;
	uint32_t image;
	int fd;

	lab_become(LAB_UID);
	fd = lab_open(board);
	must(!(query_info(fd).flags & DRM_MFPGA_INFO_RAW_IMAGES));
	must(try_part(fd, part, problem) == -EPERM && strstr(problem, "installed"));
	must(!try_installed(fd, "accumulate", 1, &image));
	queue = open_queue(fd, REGION, 1, FENCED);
	must(!try_load(&queue, 0));
	_exit(accumulate(&queue, image, 42));
}

TEST_F(image, a_user_may_load_only_what_is_installed_unless_the_board_allows_more)
{
	pid_t child;

	run("cp -r " FIRMWARE "/mfpga /lib/firmware");
	permit_raw_images(variant->board, false);
	child = fork();
	if (!child)
		load_as_user(variant->board, &self->good);
	EXPECT_EQ(W_EXITCODE(42, 0), reap(child));
	EXPECT_EQ(0, try_part(self->fd, &self->good, NULL));

	permit_raw_images(variant->board, true);
	lab_become(LAB_UID);
	EXPECT_EQ(0, try_part(self->fd, &self->good, NULL));
}

TEST_F(image, an_installed_file_that_was_damaged_is_refused)
{
	uint32_t handle;

	run("cd /lib/firmware && mkdir -p mfpga/images && rm -rf mfpga/images/damaged");
	run("cp -r " FIRMWARE "/mfpga/images/accumulate /lib/firmware/mfpga/images/damaged");
	EXPECT_EQ(0, try_installed(self->fd, "damaged", 1, &handle));
	run("for part in /lib/firmware/mfpga/images/damaged/*; do echo damage | dd of=$part bs=1 seek=4000 conv=notrunc status=none; done");
	EXPECT_EQ(-EINVAL, try_installed(self->fd, "damaged", 1, &handle));
}

TEST_F(image, a_name_stays_within_the_store)
{
	char too_long[MFPGA_DESC_NAME_SIZE + 1] = "";
	uint32_t handle;

	memset(too_long, 'a', MFPGA_DESC_NAME_SIZE);
	EXPECT_EQ(-ENOENT, try_installed(self->fd, "nothing-1.0_a+b", 0, &handle));
	EXPECT_EQ(-ENOEXEC, try_installed(self->fd, "accumulate", 2, &handle));
	EXPECT_EQ(-EINVAL, try_installed(self->fd, "", 0, &handle));
	EXPECT_EQ(-EINVAL, try_installed(self->fd, "..", 0, &handle));
	EXPECT_EQ(-EINVAL, try_installed(self->fd, "a/b", 0, &handle));
	EXPECT_EQ(-EINVAL, try_installed(self->fd, too_long, 0, &handle));
}

TEST_HARNESS_MAIN
