/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
#ifndef _UAPI_MFPGA_ACCEL_H_
#define _UAPI_MFPGA_ACCEL_H_

#include <drm.h>

#if defined(__cplusplus)
extern "C" {
#endif

/**
 * DOC: Overview
 *
 * Each board is one accel node. Data lives in *buffers*, named by GEM handles.
 * Work is submitted as *jobs* to *queues*, and each queue feeds one *engine*: a
 * DMA channel, a kernel or a region. A queue runs its jobs in order and numbers them from
 * 1. All engines run at once.
 *
 * A board buffer has no fixed address. It is placed and cleared when a job first
 * needs it, and moves to host memory when it is mapped or when DDR is full.
 *
 * If a job that writes a board buffer fails, for whatever reason, the buffer is
 * *lost*: jobs that read it fail with ENODATA without running, and touching its
 * mapping raises SIGBUS. One copy, fill or transfer over all of it restores it,
 * if it is submitted once no hung kernel can write the buffer any more.
 *
 * After the board is removed, ioctls fail with ENODEV. What was in host memory can
 * still be mapped, and the mappings of what was in DDR show scratch pages. After a fault that the
 * driver cannot clear, those that need the hardware fail with EIO until the board
 * is reset. While it is being reset they fail with ECONNRESET. Handles and queues
 * survive a reset, but the buffers that were in DDR are lost.
 */

/**
 * DOC: Sharing
 *
 * DRM_IOCTL_PRIME_HANDLE_TO_FD exports any buffer but registered memory. The
 * dma-buf can be mapped as the buffer can; DMA_BUF_IOCTL_SYNC waits for its fences,
 * and fails with ENODATA if it is lost.
 *
 * DRM_IOCTL_PRIME_FD_TO_HANDLE claims the board and imports any dma-buf. On the
 * board that exported it, the result is the buffer itself. Elsewhere it is an
 * *imported* buffer, which can only be the far end of a copy, and is mapped through
 * its dma-buf. Another board's buffer is brought into that board's *aperture*, the
 * DDR behind its memory BAR, if this board can reach that and the buffer fits.
 * Otherwise, or if it is there already, it is used in host memory. Another driver's
 * buffer is pinned while it is imported.
 *
 * A buffer that has been exported or imported is *shared*. Jobs and transfers wait
 * for its implicit fences, and jobs on fenced queues add theirs.
 *
 * Another driver may pin a board buffer. It stays in the aperture if all importers
 * can reach that, up to &drm_mfpga_info.pin_limit, and else goes to host memory.
 * Meanwhile jobs that need it elsewhere are refused with EXDEV. It can still be
 * mapped and transferred, and in host memory be the far end of any copy. An importer
 * waits up to 10 s for jobs that keep a buffer from moving, and then gets EXDEV.
 * In either direction, a mapping that would bounce is refused with EOPNOTSUPP.
 */

/**
 * DOC: Extension rules
 *
 * - Structures have fixed-width, naturally aligned fields, no unions, and a size
 *   that is a multiple of 8. Pointers are __u64.
 * - Padding and unknown flags must be zero, or the call fails with EINVAL.
 * - Structures grow only at their end, and zero in a new field means the old
 *   behaviour. Ioctl numbers and enumerators are never reused.
 * - Arrays travel as a &struct drm_mfpga_array, whose stride gives the caller's
 *   element size. Bytes that the driver does not know must be zero, or the call
 *   fails with E2BIG.
 * - Queries carry a size, and the driver fills as much as both sides know.
 * - Each addition raises the minor version that DRM_IOCTL_VERSION reports.
 */

#define DRM_MFPGA_DEV_QUERY 0x00
#define DRM_MFPGA_CLAIM 0x01
#define DRM_MFPGA_BO_CREATE 0x02
#define DRM_MFPGA_BO_REGISTER 0x03
#define DRM_MFPGA_BO_MMAP_OFFSET 0x04
#define DRM_MFPGA_QUEUE_CREATE 0x05
#define DRM_MFPGA_QUEUE_DESTROY 0x06
#define DRM_MFPGA_QUEUE_CANCEL 0x07
#define DRM_MFPGA_SUBMIT 0x08
#define DRM_MFPGA_WAIT 0x09
#define DRM_MFPGA_TRANSFER 0x0a
#define DRM_MFPGA_BO_INFO 0x0b
#define DRM_MFPGA_REACH 0x0c
#define DRM_MFPGA_IMAGE_CREATE 0x0d
#define DRM_MFPGA_IMAGE_DESTROY 0x0e

#define DRM_IOCTL_MFPGA(name, type) DRM_IOWR(DRM_COMMAND_BASE + DRM_MFPGA_##name, struct type)

#define DRM_IOCTL_MFPGA_DEV_QUERY DRM_IOCTL_MFPGA(DEV_QUERY, drm_mfpga_dev_query)
#define DRM_IOCTL_MFPGA_CLAIM DRM_IOCTL_MFPGA(CLAIM, drm_mfpga_claim)
#define DRM_IOCTL_MFPGA_BO_CREATE DRM_IOCTL_MFPGA(BO_CREATE, drm_mfpga_bo_create)
#define DRM_IOCTL_MFPGA_BO_REGISTER DRM_IOCTL_MFPGA(BO_REGISTER, drm_mfpga_bo_register)
#define DRM_IOCTL_MFPGA_BO_MMAP_OFFSET DRM_IOCTL_MFPGA(BO_MMAP_OFFSET, drm_mfpga_bo_mmap_offset)
#define DRM_IOCTL_MFPGA_QUEUE_CREATE DRM_IOCTL_MFPGA(QUEUE_CREATE, drm_mfpga_queue_create)
#define DRM_IOCTL_MFPGA_QUEUE_DESTROY DRM_IOCTL_MFPGA(QUEUE_DESTROY, drm_mfpga_queue_id)
#define DRM_IOCTL_MFPGA_QUEUE_CANCEL DRM_IOCTL_MFPGA(QUEUE_CANCEL, drm_mfpga_queue_id)
#define DRM_IOCTL_MFPGA_SUBMIT DRM_IOCTL_MFPGA(SUBMIT, drm_mfpga_submit)
#define DRM_IOCTL_MFPGA_WAIT DRM_IOCTL_MFPGA(WAIT, drm_mfpga_wait)
#define DRM_IOCTL_MFPGA_TRANSFER DRM_IOCTL_MFPGA(TRANSFER, drm_mfpga_transfer)
#define DRM_IOCTL_MFPGA_BO_INFO DRM_IOCTL_MFPGA(BO_INFO, drm_mfpga_bo_info)
#define DRM_IOCTL_MFPGA_REACH DRM_IOCTL_MFPGA(REACH, drm_mfpga_reach)
#define DRM_IOCTL_MFPGA_IMAGE_CREATE DRM_IOCTL_MFPGA(IMAGE_CREATE, drm_mfpga_image_create)
#define DRM_IOCTL_MFPGA_IMAGE_DESTROY DRM_IOCTL_MFPGA(IMAGE_DESTROY, drm_mfpga_image_destroy)

/* Going past one of these limits fails with E2BIG; past the first two, with EMFILE. */
#define DRM_MFPGA_MAX_QUEUES 1024 /* of a file */
#define DRM_MFPGA_MAX_IMAGES 1024 /* of a file */
#define DRM_MFPGA_MAX_OPS 4096 /* of a job */
#define DRM_MFPGA_MAX_BUFFERS 256 /* of a job */
#define DRM_MFPGA_MAX_SYNCS 256 /* of a job */
#define DRM_MFPGA_MAX_PATTERN 128 /* bytes, of a fill */

/* How many unfinished jobs a queue holds, and how many results it keeps. */
#define DRM_MFPGA_QUEUE_DEPTH 128

/* The longest that a job with a fence may run. */
#define DRM_MFPGA_FENCED_TIMEOUT_MS 10000

/**
 * struct drm_mfpga_array - An array in user memory
 * @stride: Bytes from one element to the next, at most 4096.
 * @count: Number of elements. If it is 0, the other fields are ignored.
 * @pointer: The first element.
 */
struct drm_mfpga_array {
	__u32 stride;
	__u32 count;
	__u64 pointer;
};

/* Initializes a &struct drm_mfpga_array. */
#define DRM_MFPGA_ARRAY(elements, n) \
	{ sizeof((elements)[0]), (__u32)(n), (__u64)(uintptr_t)(elements) }

/**
 * enum drm_mfpga_engine_type - Kinds of engine
 * @DRM_MFPGA_ENGINE_TO_BOARD: Copies to the board from across the bus, and fills.
 * @DRM_MFPGA_ENGINE_FROM_BOARD: Copies from the board across the bus.
 * @DRM_MFPGA_ENGINE_ON_BOARD: Copies within DDR. A board may have none.
 * @DRM_MFPGA_ENGINE_COMPUTE: Launches. Engine N runs the description's kernel N.
 * @DRM_MFPGA_ENGINE_REGION: Loads and launches. Engine N is the description's region
 *	N, and runs one kernel at a time.
 */
enum drm_mfpga_engine_type {
	DRM_MFPGA_ENGINE_TO_BOARD = 0,
	DRM_MFPGA_ENGINE_FROM_BOARD = 1,
	DRM_MFPGA_ENGINE_ON_BOARD = 2,
	DRM_MFPGA_ENGINE_COMPUTE = 3,
	DRM_MFPGA_ENGINE_REGION = 4,
};

/**
 * enum drm_mfpga_query_type - What to ask a board
 * @DRM_MFPGA_QUERY_INFO: A &struct drm_mfpga_info.
 * @DRM_MFPGA_QUERY_DESCRIPTION: The board's description, which the driver has
 *	checked. See mfpga_description.h.
 * @DRM_MFPGA_QUERY_REGION: A &struct drm_mfpga_region_info.
 * @DRM_MFPGA_QUERY_IMAGE: An image's description, which the driver has checked.
 */
enum drm_mfpga_query_type {
	DRM_MFPGA_QUERY_INFO = 0,
	DRM_MFPGA_QUERY_DESCRIPTION = 1,
	DRM_MFPGA_QUERY_REGION = 2,
	DRM_MFPGA_QUERY_IMAGE = 3,
};

/* A user has the board. */
#define DRM_MFPGA_INFO_CLAIMED (1 << 0)
/* One process has the board. */
#define DRM_MFPGA_INFO_EXCLUSIVE (1 << 1)
/* A kernel that cannot be reset is still running, for nobody. */
#define DRM_MFPGA_INFO_HUNG (1 << 2)
/* The board has failed, and runs nothing more. */
#define DRM_MFPGA_INFO_FAILED (1 << 3)
/* DMA completions do not interrupt on this board, so a timer looks for them. */
#define DRM_MFPGA_INFO_DMA_POLLED (1 << 4)
/* The DMA engine is restarted for each long list of pages on this board. */
#define DRM_MFPGA_INFO_DMA_RESTARTS (1 << 5)
/* The administrator lets any user load any image on this board. */
#define DRM_MFPGA_INFO_RAW_IMAGES (1 << 6)
/* Its configuration port has turned out not to tell whether a load succeeded. */
#define DRM_MFPGA_INFO_LOADS_UNCHECKED (1 << 7)

/**
 * struct drm_mfpga_info - A board's engines and state
 * @engines: How many there are of each &enum drm_mfpga_engine_type.
 * @flags: DRM_MFPGA_INFO_* flags.
 * @resets: How often the board has been reset.
 * @memory_size: Bytes of managed DDR.
 * @memory_used: Bytes of it that hold buffers.
 * @aperture_size: Bytes of it that the memory BAR shows, or 0.
 * @pinned: Bytes of those that other drivers have pinned.
 * @pin_limit: The most that they may.
 * @owner_uid: The user who has claimed the board, if one has.
 * @owner_pid: The process that has it exclusively, if the caller can see it.
 */
struct drm_mfpga_info {
	__u32 engines[8];
	__u32 flags;
	__u32 resets;
	__u64 memory_size;
	__u64 memory_used;
	__u64 aperture_size;
	__u64 pinned;
	__u64 pin_limit;
	__u32 owner_uid;
	__u32 owner_pid;
};

/**
 * struct drm_mfpga_region_info - What a region holds
 * @image: The &drm_mfpga_image_create.id of the resident image, or 0 if it is empty.
 * @next_image: Likewise, of the image that its latest job needs.
 * @used_ns: CLOCK_MONOTONIC when a job last started or a kernel ended in it, or 0.
 * @loads: How often it has been loaded.
 * @jobs: Its unfinished jobs.
 * @pad: Zero.
 * @name: The resident image's.
 */
struct drm_mfpga_region_info {
	__u64 image;
	__u64 next_image;
	__u64 used_ns;
	__u64 loads;
	__u32 jobs;
	__u32 pad;
	char name[64];
};

/**
 * struct drm_mfpga_dev_query - Argument of DRM_IOCTL_MFPGA_DEV_QUERY
 * @type: An &enum drm_mfpga_query_type.
 * @size: Bytes at @pointer. If @pointer is 0, returns the answer's size.
 * @pointer: Receives the answer, cut short or padded with zeros to @size.
 * @index: The region's number or the image's handle. Otherwise zero.
 * @pad: Zero.
 *
 * A query never claims the board.
 */
struct drm_mfpga_dev_query {
	__u32 type;
	__u32 size;
	__u64 pointer;
	__u32 index;
	__u32 pad;
};

/* Keep out the same user's other processes too, until this file is closed. */
#define DRM_MFPGA_CLAIM_EXCLUSIVE (1 << 0)

/**
 * struct drm_mfpga_claim - Argument of DRM_IOCTL_MFPGA_CLAIM
 * @flags: DRM_MFPGA_CLAIM_* flags.
 * @pad: Zero.
 *
 * A kernel can reach all of the board's memory, so a board serves one user at a
 * time. Creating a buffer or a queue claims it, as this call does, for the user
 * who opened the file; passing the descriptor on passes the right. The claim
 * lasts until that user's files and buffers are gone. Another user's claim fails
 * with EBUSY until then, and afterwards waits while the regions are emptied and the
 * memory is cleared.
 */
struct drm_mfpga_claim {
	__u32 flags;
	__u32 pad;
};

/* Make a host buffer instead of a board buffer. */
#define DRM_MFPGA_BO_HOST (1 << 0)
/* Whenever the board buffer is in DDR, keep it in the aperture. */
#define DRM_MFPGA_BO_APERTURE (1 << 1)

/**
 * struct drm_mfpga_bo_create - Argument of DRM_IOCTL_MFPGA_BO_CREATE
 * @size: In bytes. Fails with ENOSPC if it could never fit.
 * @flags: DRM_MFPGA_BO_* flags.
 * @banks: Mask of the banks that a board buffer may use, or 0 for all.
 * @handle: Returns the buffer, which reads as zeros.
 * @pad: Zero.
 */
struct drm_mfpga_bo_create {
	__u64 size;
	__u32 flags;
	__u32 banks;
	__u32 handle;
	__u32 pad;
};

/* The board only reads the memory. A job that would write it fails with EACCES. */
#define DRM_MFPGA_REGISTER_READ_ONLY (1 << 0)

/**
 * struct drm_mfpga_bo_register - Argument of DRM_IOCTL_MFPGA_BO_REGISTER
 * @pointer: The caller's memory, at any alignment.
 * @size: In bytes.
 * @flags: DRM_MFPGA_REGISTER_* flags.
 * @handle: Returns a host buffer that is this memory. It cannot be mapped.
 *
 * The pages are pinned for the buffer's life and charged to RLIMIT_MEMLOCK;
 * beyond that limit the call fails with ENOMEM.
 */
struct drm_mfpga_bo_register {
	__u64 pointer;
	__u64 size;
	__u32 flags;
	__u32 handle;
};

/**
 * struct drm_mfpga_bo_mmap_offset - Argument of DRM_IOCTL_MFPGA_BO_MMAP_OFFSET
 * @handle: A buffer.
 * @pad: Zero.
 * @offset: Returns the offset for mmap(), which must be MAP_SHARED.
 *
 * Touching the mapping of a buffer in DDR waits for the jobs that use it there, and
 * brings it to host memory. The next job takes it back. One that is in host memory
 * already, or pinned in the aperture, is mapped where it is, without waiting.
 */
struct drm_mfpga_bo_mmap_offset {
	__u32 handle;
	__u32 pad;
	__u64 offset;
};

/**
 * enum drm_mfpga_place - Where a buffer is, once the queued moves are over
 * @DRM_MFPGA_PLACE_NONE: Nowhere yet. It reads as zeros.
 * @DRM_MFPGA_PLACE_HOST: In host memory.
 * @DRM_MFPGA_PLACE_DDR: In its board's DDR, but not all within the aperture.
 * @DRM_MFPGA_PLACE_APERTURE: In its board's aperture.
 * @DRM_MFPGA_PLACE_FOREIGN: Wherever another driver keeps it.
 */
enum drm_mfpga_place {
	DRM_MFPGA_PLACE_NONE = 0,
	DRM_MFPGA_PLACE_HOST = 1,
	DRM_MFPGA_PLACE_DDR = 2,
	DRM_MFPGA_PLACE_APERTURE = 3,
	DRM_MFPGA_PLACE_FOREIGN = 4,
};

/* It is a board buffer; if it is also imported, of another board. */
#define DRM_MFPGA_BO_IS_BOARD (1 << 0)
#define DRM_MFPGA_BO_IS_IMPORTED (1 << 1)
#define DRM_MFPGA_BO_IS_SHARED (1 << 2)
#define DRM_MFPGA_BO_IS_PINNED (1 << 3)
#define DRM_MFPGA_BO_IS_LOST (1 << 4)

/**
 * struct drm_mfpga_bo_info - Argument of DRM_IOCTL_MFPGA_BO_INFO
 * @handle: A buffer.
 * @flags: Returns DRM_MFPGA_BO_IS_* flags.
 * @size: Returns its size. A dma-buf's is that, rounded up to pages.
 * @place: Returns an &enum drm_mfpga_place.
 * @pad: Zero.
 */
struct drm_mfpga_bo_info {
	__u32 handle;
	__u32 flags;
	__u64 size;
	__u32 place;
	__u32 pad;
};

/**
 * enum drm_mfpga_reach_type - How a board's DMA gets at some memory
 * @DRM_MFPGA_REACH_OWN: It is the board's own DDR.
 * @DRM_MFPGA_REACH_PEER: It is another board's, whose aperture this one reaches.
 * @DRM_MFPGA_REACH_NO_APERTURE: Through the host: that board has no memory BAR.
 * @DRM_MFPGA_REACH_NO_P2PDMA: Through the host: the kernel lacks CONFIG_PCI_P2PDMA.
 * @DRM_MFPGA_REACH_NO_PATH: Through the host: the kernel does not trust the bridges
 *	between the two boards with peer-to-peer traffic.
 * @DRM_MFPGA_REACH_HOST: It is a host buffer of some board.
 * @DRM_MFPGA_REACH_FOREIGN: It is another driver's, which decides.
 */
enum drm_mfpga_reach_type {
	DRM_MFPGA_REACH_OWN = 0,
	DRM_MFPGA_REACH_PEER = 1,
	DRM_MFPGA_REACH_NO_APERTURE = 2,
	DRM_MFPGA_REACH_NO_P2PDMA = 3,
	DRM_MFPGA_REACH_NO_PATH = 4,
	DRM_MFPGA_REACH_HOST = 5,
	DRM_MFPGA_REACH_FOREIGN = 6,
};

/**
 * struct drm_mfpga_reach - Argument of DRM_IOCTL_MFPGA_REACH
 * @fd: A board's node or a dma-buf. Anything else is EBADF, and a board that has
 *	been removed, or its buffer, ENOLINK.
 * @reach: Returns an &enum drm_mfpga_reach_type.
 *
 * This claims neither board.
 */
struct drm_mfpga_reach {
	__s32 fd;
	__u32 reach;
};

/* @pointer and @size give the name of an installed image, without a NUL. */
#define DRM_MFPGA_IMAGE_INSTALLED (1 << 0)

#define DRM_MFPGA_PROBLEM_SIZE 192

/**
 * struct drm_mfpga_image_create - Argument of DRM_IOCTL_MFPGA_IMAGE_CREATE
 * @pointer: A region image, as in mfpga_description.h. It is copied.
 * @size: In bytes.
 * @flags: DRM_MFPGA_IMAGE_* flags.
 * @region: The region that it must be for.
 * @problem: 0, or %DRM_MFPGA_PROBLEM_SIZE bytes. After a failure they hold the cause
 *	as a string, which is empty if the errno says it all.
 * @id: Returns a number that equal images share, for as long as one is in use.
 * @handle: Returns the image.
 * @pad: Zero.
 *
 * This neither claims nor touches the board. An image that is not installed needs
 * CAP_SYS_RAWIO or %DRM_MFPGA_INFO_RAW_IMAGES, and a kernel that is not locked down;
 * otherwise the call fails with EPERM. It fails with ENOEXEC if the image is for
 * another device, shell or region, with EINVAL if it is malformed or cut short, and
 * with ENOENT if it is not installed.
 */
struct drm_mfpga_image_create {
	__u64 pointer;
	__u64 size;
	__u32 flags;
	__u32 region;
	__u64 problem;
	__u64 id;
	__u32 handle;
	__u32 pad;
};

/**
 * struct drm_mfpga_image_destroy - Argument of DRM_IOCTL_MFPGA_IMAGE_DESTROY
 * @handle: An image. Its jobs still run, and it stays resident.
 * @pad: Zero.
 */
struct drm_mfpga_image_destroy {
	__u32 handle;
	__u32 pad;
};

/*
 * Jobs may run for any time. They therefore have no fence, so they cannot signal
 * a syncobj, and their buffers cannot be evicted until they end.
 */
#define DRM_MFPGA_QUEUE_LONG_RUNNING (1 << 0)
/* &drm_mfpga_queue_create.eventfd is valid. */
#define DRM_MFPGA_QUEUE_EVENTFD (1 << 1)

/**
 * struct drm_mfpga_queue_create - Argument of DRM_IOCTL_MFPGA_QUEUE_CREATE
 * @engine_type: An &enum drm_mfpga_engine_type.
 * @engine_index: Which engine of that type.
 * @flags: DRM_MFPGA_QUEUE_* flags.
 * @timeout_ms: How long each job may run. 0 means no limit on a long-running
 *	queue, and otherwise the maximum, %DRM_MFPGA_FENCED_TIMEOUT_MS. Loading a
 *	region counts only on a fenced queue.
 * @eventfd: Signalled as %DRM_MFPGA_WAIT_NOTIFY asks.
 * @id: Returns the queue.
 * @status_offset: Returns the offset at which to mmap() one page, read-only, to
 *	see the queue's &struct drm_mfpga_queue_status.
 */
struct drm_mfpga_queue_create {
	__u32 engine_type;
	__u32 engine_index;
	__u32 flags;
	__u32 timeout_ms;
	__s32 eventfd;
	__u32 id;
	__u64 status_offset;
};

/**
 * struct drm_mfpga_queue_id - Argument of DRM_IOCTL_MFPGA_QUEUE_CANCEL and
 * DRM_IOCTL_MFPGA_QUEUE_DESTROY
 * @id: A queue.
 * @pad: Zero.
 *
 * Cancelling ends every unfinished job soon, with ECANCELED, and leaves the queue
 * usable. Destroying, like closing the file, cancels and waits.
 */
struct drm_mfpga_queue_id {
	__u32 id;
	__u32 pad;
};

/**
 * struct drm_mfpga_job_result - How a job ended
 * @error: 0, or a negative errno.
 *
 *	- ECANCELED: it was cancelled, or something that it waited for failed.
 *	- ENODATA: it would have read a lost buffer.
 *	- ETIMEDOUT: it ran past the queue's limit, or its DMA made no progress.
 *	- EBUSY: its fixed kernel has been hung for 10 s; or the job has a fence, and
 *	  a long-running job has had the engine for that long.
 *	- EIO: the hardware reported an error.
 *	- EBADMSG: the FPGA refused its image's bitstream.
 *	- ENODEV: the board was removed.
 *	- ECONNRESET: the board was reset.
 *	- ENOLINK: the board of a buffer that it imported was removed, was reset,
 *	  or has failed. Submitting fails likewise.
 * @pad: Zero.
 * @start_ns: CLOCK_MONOTONIC when it was given to the engine, or 0 if never.
 * @end_ns: CLOCK_MONOTONIC when the driver saw it end.
 */
struct drm_mfpga_job_result {
	__s32 error;
	__u32 pad;
	__u64 start_ns;
	__u64 end_ns;
};

/**
 * struct drm_mfpga_queue_status - A queue's progress
 * @submitted: The number of the latest job.
 * @completed: Jobs up to this number have ended. Load it with acquire semantics.
 * @failures: How many of them failed.
 * @pad: Zero.
 * @results: Job N's result is at N % %DRM_MFPGA_QUEUE_DEPTH, from its end until
 *	job N + %DRM_MFPGA_QUEUE_DEPTH is submitted.
 */
struct drm_mfpga_queue_status {
	__u64 submitted;
	__u64 completed;
	__u64 failures;
	__u64 pad[5];
	struct drm_mfpga_job_result results[DRM_MFPGA_QUEUE_DEPTH];
};

/**
 * struct drm_mfpga_copy - Copies from one buffer to another
 * @src: The buffer to read.
 * @dst: The buffer to write.
 * @src_offset: Any byte offset.
 * @dst_offset: Any byte offset.
 * @size: Any number of bytes. Past a buffer's end is ERANGE.
 *
 * On an engine to or from the board, the *near* end is one of its board buffers.
 * The *far* end is any other buffer; one of its own board buffers goes to host
 * memory for that, and so cannot be a near end in the same job. Within DDR both
 * ends are its board buffers, or ranges of one that do not overlap.
 */
struct drm_mfpga_copy {
	__u32 src;
	__u32 dst;
	__u64 src_offset;
	__u64 dst_offset;
	__u64 size;
};

/**
 * struct drm_mfpga_fill - Repeats a pattern in a board buffer
 * @dst: The buffer.
 * @pattern_size: A power of two, up to %DRM_MFPGA_MAX_PATTERN.
 * @pattern: Points to the pattern.
 * @offset: Any byte offset, where the first copy of the pattern starts.
 * @size: Any number of bytes.
 */
struct drm_mfpga_fill {
	__u32 dst;
	__u32 pattern_size;
	__u64 pattern;
	__u64 offset;
	__u64 size;
};

/**
 * struct drm_mfpga_write - Sets one register of a scalar argument
 * @reg: Its offset in the kernel's window.
 * @value: Its value.
 */
struct drm_mfpga_write {
	__u32 reg;
	__u32 value;
};

/**
 * struct drm_mfpga_reloc - Points a buffer argument at a board buffer
 * @reg: The argument's offset in the kernel's window.
 * @handle: The buffer. The description says how the kernel uses it, and the
 *	driver moves it to a bank that the argument's port reaches. With 0, and no
 *	@offset, the kernel gets a null pointer.
 * @offset: Added to the buffer's address. It may be negative, since a kernel may
 *	be given only the part of an array that it will touch.
 */
struct drm_mfpga_reloc {
	__u32 reg;
	__u32 handle;
	__s64 offset;
};

/**
 * struct drm_mfpga_launch - Runs a kernel
 * @image: 0 for a fixed kernel. In a region it is an image, the same for the whole
 *	job, which is loaded first unless it is resident.
 * @kernel: The kernel's number in the image.
 * @writes: Array of &struct drm_mfpga_write. Scalars that it leaves out are 0.
 * @relocs: Array of &struct drm_mfpga_reloc, one for each buffer argument.
 * @groups: For a kernel that runs one work-group per start, how many there are along
 *	each dimension. 0 counts as 1.
 * @group_size: The work-items of each, likewise.
 *
 * The driver steps through the groups, x fastest. To what @writes gives them, it adds
 * the group's number in the arguments with the role GROUP_ID, and that times
 * @group_size in those with the role GLOBAL_ID.
 *
 * A kernel in a region is stopped by its reset, or else by emptying the region.
 */
struct drm_mfpga_launch {
	__u32 image;
	__u32 kernel;
	struct drm_mfpga_array writes;
	struct drm_mfpga_array relocs;
	__u32 groups[3];
	__u32 group_size[3];
};

/**
 * struct drm_mfpga_load - Makes an image resident, which costs nothing if it is
 * @image: An image for the queue's region, or 0 to empty that.
 * @pad: Zero.
 *
 * A load that fails leaves the region empty, and can be tried again.
 */
struct drm_mfpga_load {
	__u32 image;
	__u32 pad;
};

/**
 * struct drm_mfpga_loss - Loses a buffer, as a failed write would, wherever it is
 * @handle: Any buffer. Only a board buffer, of whichever board, can be lost.
 * @pad: Zero.
 */
struct drm_mfpga_loss {
	__u32 handle;
	__u32 pad;
};

/**
 * enum drm_mfpga_sync_type - How a job is tied to other work
 * @DRM_MFPGA_SYNC_WAIT_JOB: Wait for job number @point of the queue @handle, and
 *	fail if it fails. It must have been submitted, and its failure is known
 *	only while its result is kept. A job with a fence cannot wait for a
 *	long-running one.
 * @DRM_MFPGA_SYNC_WAIT_SYNCOBJ: Wait for the syncobj @handle at the timeline
 *	point @point, or 0 for a binary one. It must have a fence by now. The job
 *	fails if that fence has an error; but a timeline may forget the error of a
 *	point that has signalled and is not its last.
 * @DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ: Put the job's fence there. The fence signals
 *	whether the job succeeds or not, and carries its error.
 */
enum drm_mfpga_sync_type {
	DRM_MFPGA_SYNC_WAIT_JOB = 0,
	DRM_MFPGA_SYNC_WAIT_SYNCOBJ = 1,
	DRM_MFPGA_SYNC_SIGNAL_SYNCOBJ = 2,
};

/**
 * struct drm_mfpga_sync - One wait or signal
 * @type: An &enum drm_mfpga_sync_type.
 * @handle: A queue or a syncobj.
 * @point: A job's number or a timeline point.
 */
struct drm_mfpga_sync {
	__u32 type;
	__u32 handle;
	__u64 point;
};

/**
 * enum drm_mfpga_job_type - What a job's operations are
 * @DRM_MFPGA_JOB_COPY: &struct drm_mfpga_copy.
 * @DRM_MFPGA_JOB_FILL: &struct drm_mfpga_fill.
 * @DRM_MFPGA_JOB_LAUNCH: &struct drm_mfpga_launch.
 * @DRM_MFPGA_JOB_FAIL: &struct drm_mfpga_loss. The job ends with ECANCELED. It stands
 *	in for a job that was refused, whose number later jobs already wait for.
 * @DRM_MFPGA_JOB_LOAD: &struct drm_mfpga_load, at most one.
 */
enum drm_mfpga_job_type {
	DRM_MFPGA_JOB_COPY = 0,
	DRM_MFPGA_JOB_FILL = 1,
	DRM_MFPGA_JOB_LAUNCH = 2,
	DRM_MFPGA_JOB_FAIL = 3,
	DRM_MFPGA_JOB_LOAD = 4,
};

/**
 * struct drm_mfpga_job - Operations that run in order and end as one
 * @queue: A queue whose engine can run them.
 * @type: An &enum drm_mfpga_job_type.
 * @ops: The operations. With none, the job only waits and signals.
 * @syncs: Array of &struct drm_mfpga_sync.
 */
struct drm_mfpga_job {
	__u32 queue;
	__u32 type;
	struct drm_mfpga_array ops;
	struct drm_mfpga_array syncs;
};

/* Fail with EBUSY rather than wait for room in a queue or in DDR. */
#define DRM_MFPGA_SUBMIT_NONBLOCK (1 << 0)

/**
 * struct drm_mfpga_submit - Argument of DRM_IOCTL_MFPGA_SUBMIT
 * @jobs: Array of &struct drm_mfpga_job, for any of the file's queues.
 * @flags: DRM_MFPGA_SUBMIT_* flags.
 * @done: Start with 0. Counts the jobs that have been accepted, so that after an
 *	error it is the index of the job at fault, and repeating an interrupted
 *	call carries on from there.
 *
 * Work that is ready starts before the call returns. A job whose buffers cannot
 * all be in DDR at once is refused with ENOSPC. A buffer cannot move while a job
 * without a fence, or a kernel without a reset, has it; a job that needs it
 * elsewhere waits for that as for room.
 */
struct drm_mfpga_submit {
	struct drm_mfpga_array jobs;
	__u32 flags;
	__u32 done;
};

/*
 * Return at once, and signal the queue's eventfd when the job has ended. Of
 * several pending requests, only the earliest job's is kept.
 */
#define DRM_MFPGA_WAIT_NOTIFY (1 << 0)

/**
 * struct drm_mfpga_wait - Argument of DRM_IOCTL_MFPGA_WAIT
 * @queue: A queue.
 * @flags: DRM_MFPGA_WAIT_* flags.
 * @job: The number of a job that has been submitted.
 * @deadline_ns: When to give up with ETIME, on CLOCK_MONOTONIC.
 *
 * Polls briefly, then sleeps. Success means that the job has ended; the status
 * page says how.
 */
struct drm_mfpga_wait {
	__u32 queue;
	__u32 flags;
	__u64 job;
	__s64 deadline_ns;
};

/* Read the buffer instead of writing it. */
#define DRM_MFPGA_TRANSFER_FROM_BOARD (1 << 0)

/**
 * struct drm_mfpga_transfer - Argument of DRM_IOCTL_MFPGA_TRANSFER
 * @handle: A board buffer.
 * @flags: DRM_MFPGA_TRANSFER_* flags.
 * @offset: Any byte offset in the buffer.
 * @pointer: The caller's memory.
 * @size: Any number of bytes.
 * @done: Start with 0. Counts the bytes that have arrived, so that repeating an
 *	interrupted call carries on from there.
 *
 * Copies between ordinary memory and a buffer, and waits. Nothing stays pinned
 * afterwards and nothing is charged to RLIMIT_MEMLOCK. It is not ordered against
 * any queue, except by a shared buffer's fences. It fails as a job does, or with
 * EFAULT.
 */
struct drm_mfpga_transfer {
	__u32 handle;
	__u32 flags;
	__u64 offset;
	__u64 pointer;
	__u64 size;
	__u64 done;
};

#if defined(__cplusplus)
}
#endif

#endif /* _UAPI_MFPGA_ACCEL_H_ */
