// SPDX-License-Identifier: GPL-2.0-only
/* Each ioctl refuses each kind of bad argument, one at a time, with the errno it documents. */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "fixture.h"

/* The call fails with this one field changed, and the field is then put back. */
#define EXPECT_REFUSED(error, call, field, value) \
	do {                                      \
		typeof(field) saved = (field);    \
		(field) = (value);                \
		EXPECT_EQ(-(error), (call));      \
		(field) = saved;                  \
	} while (0)

TEST_F(typical, version)
{
	drmVersionPtr version = drmGetVersion(self->fd);

	ASSERT_NE(NULL, version);
	EXPECT_STREQ("mfpga", version->name);
	EXPECT_EQ(1, version->version_major);
	drmFreeVersion(version);
}

TEST_F(wide, info)
{
	struct drm_mfpga_info info = query_info(self->fd);

	EXPECT_EQ(4, info.engines[TO_BOARD]);
	EXPECT_EQ(4, info.engines[FROM_BOARD]);
	EXPECT_EQ(DELAY_NO_RESET + 1, info.engines[COMPUTE]);
	EXPECT_EQ(SMALL_DDR, info.memory_size);
	EXPECT_EQ(LAB_UID, info.owner_uid);
}

TEST_F(each, probe_finds_what_the_board_can_do)
{
	const uint32_t expected[] = {
		[WARY] = DRM_MFPGA_INFO_DMA_POLLED | DRM_MFPGA_INFO_DMA_RESTARTS,
		[MUTE] = DRM_MFPGA_INFO_DMA_POLLED,
	};

	/* That one is the administrator's choice. */
	EXPECT_EQ(DRM_MFPGA_INFO_CLAIMED | expected[variant->board],
		  query_info(self->fd).flags & ~DRM_MFPGA_INFO_RAW_IMAGES);
}

TEST_F(typical, query_sizes)
{
	struct drm_mfpga_dev_query args = { .type = DRM_MFPGA_QUERY_INFO };
	uint8_t answer[128];

	ASSERT_EQ(0, try_ioctl(self->fd, DEV_QUERY, &args));
	EXPECT_EQ(sizeof(struct drm_mfpga_info), args.size);

	memset(answer, 0xff, sizeof(answer));
	args.pointer = (uintptr_t)answer;
	args.size = 4;
	ASSERT_EQ(0, try_ioctl(self->fd, DEV_QUERY, &args));
	EXPECT_EQ(1, answer[0]);
	EXPECT_EQ(0xff, answer[4]);

	args.size = sizeof(answer);
	ASSERT_EQ(0, try_ioctl(self->fd, DEV_QUERY, &args));
	EXPECT_EQ(0, answer[sizeof(answer) - 1]);

	args.type = DRM_MFPGA_QUERY_DESCRIPTION;
	ASSERT_EQ(0, try_ioctl(self->fd, DEV_QUERY, &args));
	EXPECT_EQ(0, memcmp(answer, "MPFD", 4));

	EXPECT_REFUSED(EINVAL, try_ioctl(self->fd, DEV_QUERY, &args), args.type, 2);
	EXPECT_REFUSED(EFAULT, try_ioctl(self->fd, DEV_QUERY, &args), args.pointer, 8);
}

TEST_F(typical, claim)
{
	struct drm_mfpga_claim args = {};

	EXPECT_REFUSED(EINVAL, try_ioctl(self->fd, CLAIM, &args), args.flags, 2);
	EXPECT_REFUSED(EINVAL, try_ioctl(self->fd, CLAIM, &args), args.pad, 1);
}

TEST_F(wide, bo_create)
{
	struct drm_mfpga_bo_create args = { .size = 32 * MIB, .banks = 2 };

#define CALL try_ioctl(self->fd, BO_CREATE, &args)
	EXPECT_REFUSED(EINVAL, CALL, args.size, 0);
	EXPECT_REFUSED(ENOSPC, CALL, args.size, 32 * MIB + 1);
	EXPECT_REFUSED(ENOSPC, CALL, args.size, UINT64_MAX);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 4);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, DRM_MFPGA_BO_HOST);
	EXPECT_REFUSED(EINVAL, CALL, args.banks, 4);
	EXPECT_REFUSED(EINVAL, CALL, args.pad, 1);
	EXPECT_EQ(0, CALL);

	args = (struct drm_mfpga_bo_create){ .size = 1024 * GIB, .flags = DRM_MFPGA_BO_HOST };
	EXPECT_EQ(-ENOSPC, CALL);
#undef CALL
}

TEST_F(typical, bo_register)
{
	void *page = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct drm_mfpga_bo_register args = { (uintptr_t)page, 4096, DRM_MFPGA_REGISTER_READ_ONLY };

#define CALL try_ioctl(self->fd, BO_REGISTER, &args)
	EXPECT_REFUSED(EINVAL, CALL, args.size, 0);
	EXPECT_REFUSED(ENOMEM, CALL, args.size, UINT64_MAX);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 2);
	EXPECT_REFUSED(EFAULT, CALL, args.flags, 0);
	EXPECT_REFUSED(EFAULT, CALL, args.pointer, 8);
	EXPECT_REFUSED(EFAULT, CALL, args.pointer, UINT64_MAX - 8);
	EXPECT_EQ(0, CALL);
#undef CALL
}

TEST_F(typical, bo_mmap)
{
	struct drm_mfpga_bo_mmap_offset args = { .handle = board_buffer(self->fd, 4096) };
	int other = lab_open(variant->board);

#define CALL try_ioctl(self->fd, BO_MMAP_OFFSET, &args)
	EXPECT_REFUSED(ENOENT, CALL, args.handle, 99);
	EXPECT_REFUSED(EINVAL, CALL, args.handle, register_memory(self->fd, &args, 1));
	EXPECT_REFUSED(EINVAL, CALL, args.pad, 1);
	ASSERT_EQ(0, CALL);
#undef CALL
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_WRITE, MAP_PRIVATE, self->fd, args.offset));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 8192, PROT_READ, MAP_SHARED, self->fd, args.offset));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, other, args.offset));
}

TEST_F(typical, queue_create)
{
	struct drm_mfpga_queue_create args = { .eventfd = self->fd };

#define CALL try_ioctl(self->fd, QUEUE_CREATE, &args)
	EXPECT_REFUSED(EINVAL, CALL, args.engine_type, 7);
	EXPECT_REFUSED(EINVAL, CALL, args.engine_index, 1);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 4);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, DRM_MFPGA_QUEUE_EVENTFD);
	EXPECT_REFUSED(EINVAL, CALL, args.timeout_ms, DRM_MFPGA_FENCED_TIMEOUT_MS + 1);
	for (int i = 0; i < DRM_MFPGA_MAX_QUEUES; i++)
		ASSERT_EQ(0, CALL);
	EXPECT_EQ(-EMFILE, CALL);
#undef CALL
}

TEST_F(typical, queue_destroy_and_cancel)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct drm_mfpga_queue_id args = { .id = queue.id };

	EXPECT_REFUSED(EINVAL, try_ioctl(self->fd, QUEUE_CANCEL, &args), args.pad, 1);
	EXPECT_REFUSED(EINVAL, try_ioctl(self->fd, QUEUE_DESTROY, &args), args.pad, 1);
	EXPECT_EQ(0, try_ioctl(self->fd, QUEUE_DESTROY, &args));
	EXPECT_EQ(-ENOENT, try_ioctl(self->fd, QUEUE_DESTROY, &args));
	EXPECT_EQ(-ENOENT, try_ioctl(self->fd, QUEUE_CANCEL, &args));
	EXPECT_EQ(0, queue.status->submitted);
}

TEST_F(typical, status_page_is_read_only)
{
	struct drm_mfpga_queue_create args = {};
	void *page;

	ASSERT_EQ(0, try_ioctl(self->fd, QUEUE_CREATE, &args));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, self->fd, args.status_offset));
	EXPECT_EQ(MAP_FAILED,
		  mmap(NULL, 8192, PROT_READ, MAP_SHARED, self->fd, args.status_offset));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 4096, PROT_READ, MAP_SHARED, self->fd, 0));
	page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, self->fd, args.status_offset);
	ASSERT_NE(MAP_FAILED, page);
	EXPECT_EQ(-1, mprotect(page, 4096, PROT_READ | PROT_WRITE));
}

TEST_F(typical, submit_copy)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct queue compute = open_queue(self->fd, COMPUTE, EMPTY, FENCED);
	void *data;
	struct {
		struct drm_mfpga_copy op;
		uint64_t future;
	} copy = { { host_buffer(self->fd, 100, &data), board_buffer(self->fd, 200), 0, 100,
		     100 } };
	struct drm_mfpga_job job = { queue.id, DRM_MFPGA_JOB_COPY, DRM_MFPGA_ARRAY(&copy, 1) };
	struct drm_mfpga_submit args = { .jobs = DRM_MFPGA_ARRAY(&job, 1) };

#define CALL try_ioctl(self->fd, SUBMIT, &args)
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 2);
	EXPECT_REFUSED(EINVAL, CALL, args.done, 2);
	EXPECT_REFUSED(EINVAL, CALL, args.jobs.stride, sizeof(job) - 8);
	EXPECT_REFUSED(E2BIG, CALL, args.jobs.stride, 4097);
	EXPECT_REFUSED(EFAULT, CALL, args.jobs.pointer, 8);
	EXPECT_REFUSED(ENOENT, CALL, job.queue, 99);
	EXPECT_REFUSED(EINVAL, CALL, job.queue, compute.id);
	EXPECT_REFUSED(EINVAL, CALL, job.type, DRM_MFPGA_JOB_LAUNCH);
	EXPECT_REFUSED(EINVAL, CALL, job.type, 5);
	EXPECT_REFUSED(E2BIG, CALL, job.ops.count, DRM_MFPGA_MAX_OPS + 1);
	EXPECT_REFUSED(EFAULT, CALL, job.ops.pointer, 8);
	EXPECT_REFUSED(E2BIG, CALL, job.syncs.count, DRM_MFPGA_MAX_SYNCS + 1);
	EXPECT_REFUSED(E2BIG, CALL, copy.future, 1);
	EXPECT_REFUSED(ENOENT, CALL, copy.op.src, 99);
	EXPECT_REFUSED(EINVAL, CALL, copy.op.src, copy.op.dst);
	EXPECT_REFUSED(EINVAL, CALL, copy.op.dst, copy.op.src);
	EXPECT_REFUSED(ERANGE, CALL, copy.op.src_offset, 1);
	EXPECT_REFUSED(ERANGE, CALL, copy.op.dst_offset, 101);
	EXPECT_REFUSED(ERANGE, CALL, copy.op.dst_offset, UINT64_MAX - 50);
	EXPECT_REFUSED(ERANGE, CALL, copy.op.size, UINT64_MAX);
	EXPECT_EQ(0, queue.status->submitted);
	EXPECT_EQ(0, CALL);
#undef CALL
	EXPECT_EQ(0, finish(&queue));
}

TEST_F(typical, submit_reports_the_job_at_fault)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct drm_mfpga_job jobs[] = { { queue.id }, { 99 }, { queue.id } };
	struct drm_mfpga_submit args = { .jobs = DRM_MFPGA_ARRAY(jobs, 3) };

	EXPECT_EQ(-ENOENT, try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(1, args.done);
	jobs[1] = (struct drm_mfpga_job){ queue.id, DRM_MFPGA_JOB_FAIL };
	EXPECT_EQ(0, try_ioctl(self->fd, SUBMIT, &args));
	EXPECT_EQ(3, queue.status->submitted);
	EXPECT_EQ(0, job_result(&queue, 1));
	EXPECT_EQ(-ECANCELED, job_result(&queue, 2));
	EXPECT_EQ(0, job_result(&queue, 3));
	EXPECT_EQ(1, queue.status->failures);
}

TEST_F(typical, too_many_buffers)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct drm_mfpga_copy ops[DRM_MFPGA_MAX_BUFFERS];
	struct drm_mfpga_array array = DRM_MFPGA_ARRAY(ops, DRM_MFPGA_MAX_BUFFERS);
	uint32_t host = register_memory(self->fd, ops, 1);

	for (int i = 0; i < DRM_MFPGA_MAX_BUFFERS; i++)
		ops[i] = (struct drm_mfpga_copy){ host, board_buffer(self->fd, 1), .size = 1 };
	EXPECT_EQ(-E2BIG, try_submit(&queue, DRM_MFPGA_JOB_COPY, array, NULL));
	array.count--;
	ASSERT_EQ(0, try_submit(&queue, DRM_MFPGA_JOB_COPY, array, NULL));
	EXPECT_EQ(0, finish(&queue));
}

TEST_F(typical, submit_fill)
{
	struct queue to = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct queue from = open_queue(self->fd, FROM_BOARD, 0, FENCED);
	uint32_t buffer = board_buffer(self->fd, 100);
	char pattern[256] = "x";

	EXPECT_EQ(-EINVAL, try_fill(&from, buffer, 0, 100, pattern, 4));
	EXPECT_EQ(-EINVAL, try_fill(&to, buffer, 0, 100, pattern, 0));
	EXPECT_EQ(-EINVAL, try_fill(&to, buffer, 0, 100, pattern, 3));
	EXPECT_EQ(-E2BIG, try_fill(&to, buffer, 0, 100, pattern, 256));
	EXPECT_EQ(-EFAULT, try_fill(&to, buffer, 0, 100, NULL, 4));
	EXPECT_EQ(-ERANGE, try_fill(&to, buffer, 1, 100, pattern, 4));
	EXPECT_EQ(-ENOENT, try_fill(&to, 99, 0, 100, pattern, 4));
}

TEST_F(typical, submit_launch)
{
	struct queue queue = open_queue(self->fd, COMPUTE, SAXPY, FENCED);
	uint32_t buffer = board_buffer(self->fd, 4);
	struct drm_mfpga_write write = { 0x30, 1 };
	struct drm_mfpga_reloc relocs[] = { { 0x18, buffer }, { 0x24, buffer } };
	struct drm_mfpga_launch op = { 0, SAXPY, DRM_MFPGA_ARRAY(&write, 1),
				       DRM_MFPGA_ARRAY(relocs, 2) };
	const struct drm_mfpga_array ops = DRM_MFPGA_ARRAY(&op, 1);

#define CALL try_submit(&queue, DRM_MFPGA_JOB_LAUNCH, ops, NULL)
	EXPECT_REFUSED(EINVAL, CALL, op.image, 1);
	EXPECT_REFUSED(EINVAL, CALL, op.kernel, VADD);
	EXPECT_REFUSED(EINVAL, CALL, op.relocs.count, 1);
	EXPECT_REFUSED(EINVAL, CALL, op.writes.count, UINT32_MAX);
	EXPECT_REFUSED(EINVAL, CALL, write.reg, 0x00);
	EXPECT_REFUSED(EINVAL, CALL, write.reg, 0x14);
	EXPECT_REFUSED(EINVAL, CALL, write.reg, 0x18);
	EXPECT_REFUSED(EINVAL, CALL, write.reg, 0x31);
	EXPECT_REFUSED(EINVAL, CALL, write.reg, 0x10000);
	EXPECT_REFUSED(EINVAL, CALL, relocs[1].reg, 0x18);
	EXPECT_REFUSED(EINVAL, CALL, relocs[1].reg, 0x10);
	EXPECT_REFUSED(ENOENT, CALL, relocs[1].handle, 99);
	EXPECT_REFUSED(EINVAL, CALL, relocs[1], ((struct drm_mfpga_reloc){ 0x24, 0, 4 }));
	EXPECT_REFUSED(EINVAL, CALL, relocs[1].handle, register_memory(self->fd, &op, 4));
	ASSERT_EQ(0, CALL);
#undef CALL
	EXPECT_EQ(0, finish(&queue));
}

TEST_F(typical, syncs)
{
	struct queue fenced = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct queue endless = open_queue(self->fd, TO_BOARD, 0, LONG_RUNNING);
	const struct drm_mfpga_array none = {};
	uint32_t syncobj;

#define CALL(queue, ...) \
	try_submit(queue, DRM_MFPGA_JOB_COPY, none, &(struct drm_mfpga_sync){ __VA_ARGS__ })
	ASSERT_EQ(0, drmSyncobjCreate(self->fd, 0, &syncobj));
	ASSERT_EQ(0, try_submit(&endless, DRM_MFPGA_JOB_COPY, none, NULL));
	EXPECT_EQ(-EINVAL, CALL(&fenced, 3));
	EXPECT_EQ(-ENOENT, CALL(&fenced, DRM_MFPGA_SYNC_WAIT_JOB, 99, 1));
	EXPECT_EQ(-EINVAL, CALL(&fenced, DRM_MFPGA_SYNC_WAIT_JOB, endless.id, 1));
	EXPECT_EQ(-EINVAL, CALL(&endless, DRM_MFPGA_SYNC_WAIT_JOB, endless.id, 0));
	EXPECT_EQ(-EINVAL, CALL(&endless, DRM_MFPGA_SYNC_WAIT_JOB, endless.id, 2));
	EXPECT_EQ(-ENOENT, CALL(&fenced, DRM_MFPGA_SYNC_WAIT_SYNCOBJ, 99));
	EXPECT_EQ(-EINVAL, CALL(&fenced, DRM_MFPGA_SYNC_WAIT_SYNCOBJ, syncobj));
	EXPECT_EQ(-ENOENT, CALL(&fenced, DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, 99));
	EXPECT_EQ(-EINVAL, CALL(&endless, DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ, syncobj));
#undef CALL
}

TEST_F(typical, wait)
{
	struct queue queue = open_queue(self->fd, TO_BOARD, 0, FENCED);
	struct drm_mfpga_wait args = { .queue = queue.id };

#define CALL try_ioctl(self->fd, WAIT, &args)
	EXPECT_REFUSED(ENOENT, CALL, args.queue, 99);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 2);
	EXPECT_REFUSED(EINVAL, CALL, args.flags, DRM_MFPGA_WAIT_NOTIFY);
	EXPECT_REFUSED(EINVAL, CALL, args.job, 1);
	EXPECT_EQ(0, CALL);
#undef CALL
}

TEST_F(typical, transfer)
{
	char data[100] = "";
	struct drm_mfpga_transfer args = { board_buffer(self->fd, 200), 0, 100, (uintptr_t)data,
					   100 };

#define CALL try_ioctl(self->fd, TRANSFER, &args)
	EXPECT_REFUSED(ENOENT, CALL, args.handle, 99);
	EXPECT_REFUSED(EINVAL, CALL, args.handle, register_memory(self->fd, data, 100));
	EXPECT_REFUSED(EINVAL, CALL, args.flags, 2);
	EXPECT_REFUSED(ERANGE, CALL, args.offset, 101);
	EXPECT_REFUSED(ERANGE, CALL, args.size, UINT64_MAX);
	EXPECT_REFUSED(EFAULT, CALL, args.pointer, 8);
	EXPECT_REFUSED(EINVAL, CALL, args.done, 101);
	EXPECT_EQ(0, CALL);
#undef CALL
	EXPECT_EQ(100, args.done);
}

TEST_F(typical, longer_and_shorter_structures)
{
	struct {
		struct drm_mfpga_bo_create args;
		uint64_t future;
	} longer = { { .size = 1 } };
	uint64_t shorter = 0;

	EXPECT_EQ(0, ioctl(self->fd, DRM_IOWR(DRM_COMMAND_BASE + DRM_MFPGA_BO_CREATE, longer),
			   &longer));
	EXPECT_NE(0, longer.args.handle);
	EXPECT_EQ(0, ioctl(self->fd, DRM_IOWR(DRM_COMMAND_BASE + DRM_MFPGA_DEV_QUERY, shorter),
			   &shorter));
	EXPECT_EQ(sizeof(struct drm_mfpga_info), shorter >> 32);
}

TEST_HARNESS_MAIN
