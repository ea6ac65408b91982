// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "uapi.h"

struct drm_mfpga_info query_info(int fd)
{
	struct drm_mfpga_info info;
	struct drm_mfpga_dev_query args = { DRM_MFPGA_QUERY_INFO, sizeof(info), (uintptr_t)&info };

	must(!try_ioctl(fd, DEV_QUERY, &args));
	return info;
}

/* Returns how many arguments a kernel of an image, or with 0 a fixed one, has. */
unsigned int query_args(int fd, uint32_t image, uint32_t kernel, struct mfpga_desc_arg *args)
{
	uint64_t bytes[2048];
	struct drm_mfpga_dev_query query = { image ? DRM_MFPGA_QUERY_IMAGE :
						     DRM_MFPGA_QUERY_DESCRIPTION,
					     sizeof(bytes), (uintptr_t)bytes, image };
	const struct mfpga_desc_header *header = (const void *)bytes;
	const struct mfpga_desc_record *record;
	unsigned int count = 0, kernels = 0;

	must(!try_ioctl(fd, DEV_QUERY, &query) && header->size <= sizeof(bytes));
	for (size_t at = sizeof(*header); at < header->size; at += record->size) {
		record = (const void *)(bytes + at / sizeof(*bytes));
		kernels += record->type == MFPGA_DESC_KERNEL;
		if (record->type == MFPGA_DESC_ARG && kernels == kernel + 1)
			memcpy(&args[count++], record, sizeof(*args));
	}
	return count;
}

int try_claim(int fd, uint32_t flags)
{
	struct drm_mfpga_claim args = { .flags = flags };

	return try_ioctl(fd, CLAIM, &args);
}

uint32_t board_buffer(int fd, uint64_t size)
{
	struct drm_mfpga_bo_create args = { .size = size };

	must(!try_ioctl(fd, BO_CREATE, &args));
	return args.handle;
}

/* Stores the address of its mapping through mapping, which points to any kind of pointer. */
uint32_t host_buffer(int fd, uint64_t size, void *mapping)
{
	struct drm_mfpga_bo_create args = { .size = size, .flags = DRM_MFPGA_BO_HOST };
	void *address;

	must(!try_ioctl(fd, BO_CREATE, &args));
	address = map_buffer(fd, args.handle, size);
	memcpy(mapping, (const void *)&address, sizeof(address));
	return args.handle;
}

int try_register(int fd, void *memory, uint64_t size, uint32_t flags, uint32_t *handle)
{
	struct drm_mfpga_bo_register args = { (uintptr_t)memory, size, flags };
	int ret = try_ioctl(fd, BO_REGISTER, &args);

	*handle = args.handle;
	return ret;
}

uint32_t register_memory(int fd, void *memory, uint64_t size)
{
	uint32_t handle;

	must(!try_register(fd, memory, size, 0, &handle));
	return handle;
}

void *map_buffer(int fd, uint32_t handle, uint64_t size)
{
	struct drm_mfpga_bo_mmap_offset args = { .handle = handle };
	void *mapping;

	must(!try_ioctl(fd, BO_MMAP_OFFSET, &args));
	mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)args.offset);
	must(mapping != MAP_FAILED);
	return mapping;
}

void close_buffer(int fd, uint32_t handle)
{
	must(!drmCloseBufferHandle(fd, handle));
}

struct drm_mfpga_bo_info buffer_info(int fd, uint32_t handle)
{
	struct drm_mfpga_bo_info args = { .handle = handle };

	must(!try_ioctl(fd, BO_INFO, &args));
	return args;
}

int export_buffer(int fd, uint32_t handle)
{
	int dmabuf;

	must(!drmPrimeHandleToFD(fd, handle, DRM_CLOEXEC | DRM_RDWR, &dmabuf));
	return dmabuf;
}

uint32_t import_buffer(int fd, int dmabuf)
{
	uint32_t handle;

	must(!drmPrimeFDToHandle(fd, dmabuf, &handle));
	return handle;
}

int try_write(int fd, uint32_t handle, uint64_t offset, const void *data, uint64_t size)
{
	struct drm_mfpga_transfer args = { handle, 0, offset, (uintptr_t)data, size };

	return try_ioctl(fd, TRANSFER, &args);
}

int try_read(int fd, uint32_t handle, uint64_t offset, void *data, uint64_t size)
{
	struct drm_mfpga_transfer args = { handle, DRM_MFPGA_TRANSFER_FROM_BOARD, offset,
					   (uintptr_t)data, size };

	return try_ioctl(fd, TRANSFER, &args);
}

bool buffer_holds(int fd, uint32_t handle, uint64_t offset, const void *data, uint64_t size)
{
	void *found = malloc(size);
	bool same;

	must(found);
	memset(found, ~*(const uint8_t *)data, size);
	same = !try_read(fd, handle, offset, found, size) && !memcmp(found, data, size);
	free(found);
	return same;
}

struct queue create_queue(int fd, struct drm_mfpga_queue_create args)
{
	struct mfpga_desc_arg described[MFPGA_DESC_MAX_ARGS];
	struct queue queue = { fd, .engine = args.engine_index };

	must(!try_ioctl(fd, QUEUE_CREATE, &args));
	queue.id = args.id;
	queue.status = mmap(NULL, sizeof(struct drm_mfpga_queue_status), PROT_READ, MAP_SHARED, fd,
			    (off_t)args.status_offset);
	must(queue.status != MAP_FAILED);
	if (args.engine_type == COMPUTE)
		for (unsigned int i = query_args(fd, 0, queue.engine, described); i--;)
			queue.regs[i] = described[i].offset;
	return queue;
}

struct queue open_queue(int fd, uint32_t type, uint32_t engine, uint32_t flags)
{
	return create_queue(fd, (struct drm_mfpga_queue_create){ type, engine, flags });
}

void cancel_queue(const struct queue *queue)
{
	struct drm_mfpga_queue_id args = { .id = queue->id };

	must(!try_ioctl(queue->fd, QUEUE_CANCEL, &args));
}

int try_submit(const struct queue *queue, uint32_t type, struct drm_mfpga_array ops,
	       const struct drm_mfpga_sync *sync)
{
	struct drm_mfpga_job job = { queue->id, type, ops, DRM_MFPGA_ARRAY(sync, !!sync) };
	struct drm_mfpga_submit args = { .jobs = DRM_MFPGA_ARRAY(&job, 1) };

	return try_ioctl(queue->fd, SUBMIT, &args);
}

int try_copy(const struct queue *queue, struct drm_mfpga_copy op, const struct drm_mfpga_sync *sync)
{
	return try_submit(queue, DRM_MFPGA_JOB_COPY,
			  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1), sync);
}

int try_fill(const struct queue *queue, uint32_t handle, uint64_t offset, uint64_t size,
	     const void *pattern, uint32_t pattern_size)
{
	struct drm_mfpga_fill op = { handle, pattern_size, (uintptr_t)pattern, offset, size };

	return try_submit(queue, DRM_MFPGA_JOB_FILL,
			  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1), NULL);
}

int try_launch(const struct queue *queue, struct drm_mfpga_launch op,
	       const struct drm_mfpga_sync *sync)
{
	return try_submit(queue, DRM_MFPGA_JOB_LAUNCH,
			  (struct drm_mfpga_array)DRM_MFPGA_ARRAY(&op, 1), sync);
}

int try_delay(const struct queue *queue, uint32_t microseconds, uint32_t value, uint32_t out,
	      const struct drm_mfpga_sync *sync)
{
	const struct drm_mfpga_write writes[] = { { queue->regs[0], microseconds },
						  { queue->regs[1], value } };
	const struct drm_mfpga_reloc relocs[] = { { queue->regs[2], out } };

	return try_launch(queue,
			  (struct drm_mfpga_launch){ 0, queue->engine, DRM_MFPGA_ARRAY(writes, 2),
						     DRM_MFPGA_ARRAY(relocs, 1) },
			  sync);
}

int try_vadd(const struct queue *queue, uint32_t a, uint32_t b, uint32_t sum, uint32_t count,
	     const struct drm_mfpga_sync *sync)
{
	const struct drm_mfpga_write writes[] = { { queue->regs[3], count } };
	const struct drm_mfpga_reloc relocs[] = { { queue->regs[0], a },
						  { queue->regs[1], b },
						  { queue->regs[2], sum } };

	return try_launch(queue,
			  (struct drm_mfpga_launch){ 0, VADD, DRM_MFPGA_ARRAY(writes, 1),
						     DRM_MFPGA_ARRAY(relocs, 3) },
			  sync);
}

/* A wait for the queue's latest job. */
struct drm_mfpga_sync after(const struct queue *queue)
{
	return (struct drm_mfpga_sync){ DRM_MFPGA_SYNC_WAIT_JOB, queue->id,
					queue->status->submitted };
}

/* A signal of a new binary syncobj. */
struct drm_mfpga_sync new_signal(int fd)
{
	struct drm_mfpga_sync signal = { DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ };

	must(!drmSyncobjCreate(fd, 0, &signal.handle));
	return signal;
}

/* A wait for what another file has signalled, by way of a sync file. */
struct drm_mfpga_sync wait_for(int fd, int from_fd, const struct drm_mfpga_sync *signal)
{
	struct drm_mfpga_sync wait = { DRM_MFPGA_SYNC_WAIT_SYNCOBJ, new_signal(fd).handle };
	int sync_file;

	must(!drmSyncobjExportSyncFile(from_fd, signal->handle, &sync_file));
	must(!drmSyncobjImportSyncFile(fd, wait.handle, sync_file));
	close(sync_file);
	return wait;
}

int try_wait(const struct queue *queue, uint64_t job, int64_t deadline)
{
	struct drm_mfpga_wait args = { .queue = queue->id, .job = job, .deadline_ns = deadline };

	return try_ioctl(queue->fd, WAIT, &args);
}

/* Waits for a job, and returns its error. */
int job_result(const struct queue *queue, uint64_t job)
{
	must(!try_wait(queue, job, INT64_MAX));
	must(__atomic_load_n(&queue->status->completed, __ATOMIC_ACQUIRE) >= job);
	return queue->status->results[job % DRM_MFPGA_QUEUE_DEPTH].error;
}

/* Waits for the latest job, and returns its error. */
int finish(const struct queue *queue)
{
	return job_result(queue, queue->status->submitted);
}

/* Runs one copy on a fenced queue of its own, and returns why it was refused or failed. */
int run_copy(int fd, uint32_t engine_type, struct drm_mfpga_copy op)
{
	struct queue queue = open_queue(fd, engine_type, 0, FENCED);
	struct drm_mfpga_queue_id args = { .id = queue.id };
	int ret = try_copy(&queue, op, NULL) ?: finish(&queue);

	must(!try_ioctl(fd, QUEUE_DESTROY, &args));
	munmap((void *)queue.status, sizeof(*queue.status));
	return ret;
}
