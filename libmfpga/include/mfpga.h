/* SPDX-License-Identifier: MIT */
#ifndef MFPGA_H
#define MFPGA_H

#include <stddef.h>
#include <stdint.h>

#include "mfpga_kernel.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * DOC: Conventions
 *
 * A function that can fail returns a negative errno, and mfpga_error() then says
 * what went wrong. Functions that free something accept NULL.
 *
 * Any thread may call any function at any time, except on an object that is being
 * freed. A launch takes its kernel's arguments as they are at that moment, so
 * threads that set different arguments need a kernel each. A context cannot be
 * used across fork().
 */

struct mfpga_board;
struct mfpga_buffer;
struct mfpga_context;
struct mfpga_event;
struct mfpga_memory;
struct mfpga_queue;

/**
 * mfpga_error() - Describe this thread's latest failure
 *
 * Return: One line of text, valid until the thread's next call.
 */
const char *mfpga_error(void);

/**
 * mfpga_board_list() - Find the boards
 * @boards: Returns an array that ends with NULL, in the order of the PCI slots.
 *
 * If the environment has MFPGA_BOARDS, only the boards that it names are found,
 * in its order: each by its position in the full list, its slot ("01:00.0") or
 * its node ("accel0"). Listing claims nothing.
 *
 * Return: The number of boards, which may be 0, or a negative errno.
 */
int mfpga_board_list(struct mfpga_board ***boards);

/**
 * mfpga_board_list_free() - Free a list and its boards
 * @boards: From mfpga_board_list(). Contexts made from it are not affected.
 */
void mfpga_board_list_free(struct mfpga_board **boards);

/**
 * enum mfpga_board_text - The names of a board
 * @MFPGA_BOARD_NAME: Of its design.
 * @MFPGA_BOARD_SLOT: Its PCI address, such as "0000:01:00.0".
 * @MFPGA_BOARD_NODE: Its device node, such as "/dev/accel/accel0".
 */
enum mfpga_board_text {
	MFPGA_BOARD_NAME,
	MFPGA_BOARD_SLOT,
	MFPGA_BOARD_NODE,
};

/**
 * mfpga_board_text() - Get a name of a board
 * @board: The board.
 * @which: The name.
 *
 * Return: Text that lives as long as the board, or NULL if there is no such name.
 */
const char *mfpga_board_text(const struct mfpga_board *board, enum mfpga_board_text which);

/**
 * enum mfpga_board_value - The figures of a board
 * @MFPGA_BOARD_MEMORY: Bytes of memory for buffers.
 * @MFPGA_BOARD_MEMORY_USED: Bytes of it that are in use.
 * @MFPGA_BOARD_BANKS: Banks of memory.
 * @MFPGA_BOARD_CHANNELS_TO: DMA channels to the board.
 * @MFPGA_BOARD_CHANNELS_FROM: DMA channels from it.
 * @MFPGA_BOARD_OWNER: The id of the user who has it, or -1.
 * @MFPGA_BOARD_STATE: An &enum mfpga_board_state.
 * @MFPGA_BOARD_BANK_SIZE: Bytes in its largest bank for buffers.
 * @MFPGA_BOARD_LOADS_RAW: 1 if the caller may load images that are not installed, or 0.
 * @MFPGA_BOARD_VENDOR: Its PCI vendor ID.
 */
enum mfpga_board_value {
	MFPGA_BOARD_MEMORY,
	MFPGA_BOARD_MEMORY_USED,
	MFPGA_BOARD_BANKS,
	MFPGA_BOARD_CHANNELS_TO,
	MFPGA_BOARD_CHANNELS_FROM,
	MFPGA_BOARD_OWNER,
	MFPGA_BOARD_STATE,
	MFPGA_BOARD_BANK_SIZE,
	MFPGA_BOARD_LOADS_RAW,
	MFPGA_BOARD_VENDOR,
};

/**
 * enum mfpga_board_state - How a board is
 * @MFPGA_BOARD_READY: It works.
 * @MFPGA_BOARD_HUNG: A kernel that cannot be reset has outlived its launch.
 * @MFPGA_BOARD_FAILED: It needs a reset.
 */
enum mfpga_board_state {
	MFPGA_BOARD_READY,
	MFPGA_BOARD_HUNG,
	MFPGA_BOARD_FAILED,
};

/**
 * mfpga_board_value() - Get a figure of a board, as it is now
 * @board: The board.
 * @which: The figure.
 * @value: Returns it.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_board_value(const struct mfpga_board *board, enum mfpga_board_value which,
		      int64_t *value);

/**
 * mfpga_board_description() - Get what a board is made of
 * @board: The board.
 * @size: Returns the number of bytes.
 *
 * Return: The records of mfpga_description.h, which live as long as the board.
 */
const void *mfpga_board_description(const struct mfpga_board *board, size_t *size);

/**
 * mfpga_board_kernel() - Name a kernel of a board
 * @board: The board.
 * @index: From 0. Each instance of a kernel has its own.
 *
 * Return: The name, or NULL past the last kernel.
 */
const char *mfpga_board_kernel(const struct mfpga_board *board, unsigned int index);

/**
 * mfpga_board_kernel_arg() - Name an argument of a board's kernel
 * @board: The board.
 * @index: As for mfpga_board_kernel().
 * @arg: From 0.
 *
 * Return: The name, or NULL past the last argument.
 */
const char *mfpga_board_kernel_arg(const struct mfpga_board *board, unsigned int index,
				   unsigned int arg);

/**
 * mfpga_board_region() - Name a region of a board
 * @board: The board.
 * @index: From 0.
 *
 * Return: The name, or NULL past the last region.
 */
const char *mfpga_board_region(const struct mfpga_board *board, unsigned int index);

/* Room for the name of an image. */
#define MFPGA_NAME_SIZE 64

/**
 * mfpga_board_region_state() - Tell what a region holds now
 * @board: The board.
 * @index: As for mfpga_board_region().
 * @image: Returns the name of the resident image, or "" for none; unless it is NULL.
 * @loads: Returns how often the region has been loaded, unless it is NULL.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_board_region_state(const struct mfpga_board *board, unsigned int index,
			     char image[MFPGA_NAME_SIZE], uint64_t *loads);

/**
 * enum mfpga_route - How bytes get from one board's memory to another's
 * @MFPGA_ROUTE_ON_BOARD: They are the same board, and it copies by itself.
 * @MFPGA_ROUTE_PEER: Over PCIe, from one board straight to the other.
 * @MFPGA_ROUTE_HOST: Through host memory.
 *
 * More routes may be added.
 */
enum mfpga_route {
	MFPGA_ROUTE_ON_BOARD,
	MFPGA_ROUTE_PEER,
	MFPGA_ROUTE_HOST,
};

/**
 * mfpga_board_route() - Tell how copies go from one board to another
 * @from: A board.
 * @to: A board, which may be the same. Neither is claimed.
 * @reason: Returns why, as a line of text that is never freed; unless it is NULL.
 *
 * Return: An &enum mfpga_route, or a negative errno.
 */
int mfpga_board_route(const struct mfpga_board *from, const struct mfpga_board *to,
		      const char **reason);

/* Keep the same user's other processes off the boards. */
#define MFPGA_CONTEXT_EXCLUSIVE (1U << 0)
/* Unless exclusive, claim each board only with its first command, which may fail with -EBUSY. */
#define MFPGA_CONTEXT_CLAIM_LATE (1U << 1)

/**
 * mfpga_context_create() - Start using some boards
 * @boards: Up to 64 of them and then NULL; or NULL for every board that
 *	mfpga_board_list() finds and that can be had.
 * @flags: MFPGA_CONTEXT_* flags.
 * @context: Returns the context.
 *
 * A board serves one user at a time. If the last was another, this waits while
 * its memory is cleared.
 *
 * Return: 0; -EBUSY if someone else has a board; -ENODEV if there is none; or
 * another negative errno.
 */
int mfpga_context_create(struct mfpga_board *const *boards, unsigned int flags,
			 struct mfpga_context **context);

/**
 * mfpga_context_free() - Cancel a context's work, and free all that belongs to it
 * @context: The context. Pending callbacks run first.
 */
void mfpga_context_free(struct mfpga_context *context);

/**
 * mfpga_context_board() - Get a board of a context
 * @context: The context.
 * @index: From 0.
 *
 * Return: The board, which the context owns, or NULL past the last one.
 */
const struct mfpga_board *mfpga_context_board(const struct mfpga_context *context,
					      unsigned int index);

/**
 * mfpga_buffer_create() - Make a buffer of zeros
 * @context: The context. Any of its boards can use the buffer; the library keeps
 *	track of which bytes are where, and moves those that a command needs.
 * @size: In bytes.
 * @buffer: Returns the buffer.
 *
 * A command that fails leaves the buffer that it was to write unchanged or *lost*:
 * commands that read it then fail with -ENODATA until one write, fill or copy has
 * replaced all of it.
 *
 * Return: 0, -ENOSPC if no board could hold it, or another negative errno.
 */
int mfpga_buffer_create(struct mfpga_context *context, uint64_t size, struct mfpga_buffer **buffer);

/**
 * mfpga_buffer_create_in() - Make a buffer that keeps to some banks
 * @context: The context.
 * @size: In bytes.
 * @banks: A mask, or 0 for all. A board that has none of them uses any.
 * @buffer: Returns the buffer. A launch whose port reaches none of its banks fails
 *	with -ENOSPC.
 *
 * Return: As mfpga_buffer_create(), or -EINVAL if no board has such a bank.
 */
int mfpga_buffer_create_in(struct mfpga_context *context, uint64_t size, uint32_t banks,
			   struct mfpga_buffer **buffer);

/**
 * mfpga_buffer_watch() - Get an event that ends once no command uses a buffer
 * @buffer: The buffer.
 * @event: Returns the event, or NULL if none does now.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_buffer_watch(struct mfpga_buffer *buffer, struct mfpga_event **event);

/**
 * mfpga_buffer_free() - Free a buffer, once no command or kernel uses it
 * @buffer: The buffer.
 */
void mfpga_buffer_free(struct mfpga_buffer *buffer);

/**
 * mfpga_buffer_size() - Get the size of a buffer
 * @buffer: The buffer.
 *
 * Return: Its bytes.
 */
uint64_t mfpga_buffer_size(const struct mfpga_buffer *buffer);

/**
 * mfpga_buffer_export() - Share a buffer as a dma-buf
 * @buffer: The buffer.
 * @board: As for mfpga_context_board(). This board becomes the buffer's *home*,
 *	unless the buffer is shared already. The call waits until its bytes are there.
 *
 * Any board can still use the buffer. Commands read what is in the dma-buf when they
 * run, and what they write is in it when they have ended.
 *
 * Return: A new descriptor, which is closed on exec; -EBUSY if the buffer is not
 * shared yet and commands on it have not ended; or another negative errno.
 */
int mfpga_buffer_export(struct mfpga_buffer *buffer, unsigned int board);

/**
 * mfpga_buffer_import() - Use a dma-buf as a buffer
 * @context: The context.
 * @fd: Any dma-buf, of a board or of another driver. It stays the caller's.
 * @buffer: Returns the buffer. If the context has it already, this is the same
 *	object, which must then be freed once more.
 *
 * Return: 0, -EBADF if @fd is not a dma-buf, or another negative errno.
 */
int mfpga_buffer_import(struct mfpga_context *context, int fd, struct mfpga_buffer **buffer);

/* The boards only read the memory, so it need not be writable. */
#define MFPGA_MEMORY_READ_ONLY (1U << 0)

/**
 * mfpga_memory_register() - Pin memory that many transfers will use
 * @context: The context.
 * @data: The memory, which must not overlap other registered memory.
 * @size: In bytes.
 * @flags: MFPGA_MEMORY_* flags.
 * @memory: Returns the registration. Free it before the memory.
 *
 * This is optional. Reads and writes that lie within the memory then need no
 * copying or pinning. It counts against RLIMIT_MEMLOCK once for each board.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_memory_register(struct mfpga_context *context, const void *data, size_t size,
			  unsigned int flags, struct mfpga_memory **memory);

/**
 * mfpga_memory_free() - End a registration, once no command uses it
 * @memory: The registration.
 */
void mfpga_memory_free(struct mfpga_memory *memory);

/* Commands wait only for the events that they are given. */
#define MFPGA_QUEUE_OUT_OF_ORDER (1U << 0)
/* Time each command by itself. Otherwise neighbours may run, and be timed, as one. */
#define MFPGA_QUEUE_PROFILE (1U << 1)
/*
 * Commands have fences, so a launch may run for 10 s at most. The driver then orders
 * them across boards, and other users of a shared buffer wait for them.
 */
#define MFPGA_QUEUE_FENCED (1U << 2)

/**
 * mfpga_queue_create() - Make a queue of commands for one board
 * @context: The context.
 * @board: As for mfpga_context_board().
 * @flags: MFPGA_QUEUE_* flags.
 * @timeout_ms: How long a launch may run before it fails with -ETIMEDOUT, or 0
 *	for as long as the queue allows.
 * @queue: Returns the queue.
 *
 * By default each command waits for the one before it. When one fails, those after
 * it fail with -ECANCELED until mfpga_queue_finish() has reported the failure.
 *
 * Commands are collected, so that many cost one system call. They start no later
 * than the next flush, wait or status query in the context.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_queue_create(struct mfpga_context *context, unsigned int board, unsigned int flags,
		       unsigned int timeout_ms, struct mfpga_queue **queue);

/**
 * mfpga_queue_free() - Wait for a queue's commands, and free it
 * @queue: The queue. Its events stay valid.
 */
void mfpga_queue_free(struct mfpga_queue *queue);

/**
 * mfpga_queue_flush() - Have the commands so far run without further calls
 * @queue: The queue.
 */
void mfpga_queue_flush(struct mfpga_queue *queue);

/**
 * mfpga_queue_finish() - Wait for the commands so far
 * @queue: The queue.
 *
 * Return: 0, or the first failure on the queue since this last reported one.
 */
int mfpga_queue_finish(struct mfpga_queue *queue);

/**
 * mfpga_queue_check() - Flush, and report as mfpga_queue_finish() does, without waiting
 * @queue: The queue.
 *
 * Return: Its failure; else -EINPROGRESS if it has commands that have not ended; else 0.
 */
int mfpga_queue_check(struct mfpga_queue *queue);

/**
 * mfpga_queue_cancel() - Make a queue's unfinished commands fail with -ECANCELED
 * @queue: The queue. A running kernel is reset, if it can be. A transfer that is
 *	under way may still succeed.
 */
void mfpga_queue_cancel(struct mfpga_queue *queue);

/**
 * mfpga_enqueue_write() - Copy from memory to a buffer
 * @queue: The queue.
 * @buffer: The buffer.
 * @offset: Any byte of it.
 * @data: Any memory. Leave it alone until the command has ended.
 * @size: In bytes.
 * @after: Events to wait for and then NULL, or NULL. If one fails, the command
 *	fails with -ECANCELED.
 * @event: Returns the command's event, unless it is NULL.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_write(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
			const void *data, size_t size, struct mfpga_event *const *after,
			struct mfpga_event **event);

/**
 * mfpga_enqueue_read() - Copy from a buffer to memory
 * @queue: The queue.
 * @buffer: The buffer.
 * @offset: Any byte of it.
 * @data: Any memory. It is valid once a call has shown that the command ended.
 * @size: In bytes.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_read(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		       void *data, size_t size, struct mfpga_event *const *after,
		       struct mfpga_event **event);

/**
 * mfpga_enqueue_copy() - Copy from a buffer to a buffer, by the best route
 * @queue: The queue. Its board receives the bytes, unless @to is shared.
 * @to: The buffer to write.
 * @to_offset: Any byte of it.
 * @from: The buffer to read. It may be @to, if the ranges do not overlap.
 * @from_offset: Any byte of it.
 * @size: In bytes.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_copy(struct mfpga_queue *queue, struct mfpga_buffer *to, uint64_t to_offset,
		       struct mfpga_buffer *from, uint64_t from_offset, uint64_t size,
		       struct mfpga_event *const *after, struct mfpga_event **event);

/**
 * mfpga_enqueue_fill() - Repeat a pattern in a buffer
 * @queue: The queue.
 * @buffer: The buffer.
 * @offset: Any byte of it.
 * @size: Any number of bytes, or %MFPGA_TO_END.
 * @pattern: Its bytes, which are copied.
 * @pattern_size: A power of two, up to 128.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_fill(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		       uint64_t size, const void *pattern, size_t pattern_size,
		       struct mfpga_event *const *after, struct mfpga_event **event);

/**
 * mfpga_enqueue_launch() - Run a kernel once, as one work-item
 * @queue: The queue.
 * @kernel: The kernel, with every argument set.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_launch(struct mfpga_queue *queue, struct mfpga_kernel *kernel,
			 struct mfpga_event *const *after, struct mfpga_event **event);

/**
 * mfpga_enqueue_range() - Run an OpenCL kernel over a range of work-items
 * @queue: The queue.
 * @kernel: The kernel, with every argument set.
 * @dimensions: 1 to 3. Each of the arrays has that many elements.
 * @offset: The first global id, or NULL for zeros.
 * @size: The number of work-items.
 * @group_size: Those of a work-group, which must divide @size. NULL chooses the size
 *	that the kernel requires, or else a large one.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued; -EINVAL if the groups do not suit the range
 * or the kernel; -ERANGE if the kernel's registers are too narrow for the range; or
 * another negative errno.
 */
int mfpga_enqueue_range(struct mfpga_queue *queue, struct mfpga_kernel *kernel,
			unsigned int dimensions, const uint64_t *offset, const uint64_t *size,
			const uint64_t *group_size, struct mfpga_event *const *after,
			struct mfpga_event **event);

/* As a region: the one that a launch would use. */
#define MFPGA_ANY_REGION (-1)

/**
 * mfpga_enqueue_load() - Make an image resident, which costs nothing if it is
 * @queue: The queue.
 * @image: The image.
 * @region: As for mfpga_board_region(), or %MFPGA_ANY_REGION.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise. It fails with -EBADMSG if the FPGA refuses the bitstream, and the
 *	region is then empty.
 *
 * Return: The region's index if the command was queued, or a negative errno.
 */
int mfpga_enqueue_load(struct mfpga_queue *queue, struct mfpga_image *image, int region,
		       struct mfpga_event *const *after, struct mfpga_event **event);

/**
 * mfpga_enqueue_wait() - Wait for a sync file
 * @queue: The queue. Even if it is out of order, later writes and fills wait too.
 * @sync_file: From any process or driver. It stays the caller's. If its fence has
 *	an error, the command fails with -ECANCELED.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_wait(struct mfpga_queue *queue, int sync_file, struct mfpga_event *const *after,
		       struct mfpga_event **event);

/**
 * mfpga_enqueue_migrate() - Bring bytes to the queue's board before they are needed
 * @queue: The queue.
 * @buffer: The buffer. A shared one stays at its home.
 * @offset: Any byte of it.
 * @size: Any number of bytes, or %MFPGA_TO_END.
 * @after: As for mfpga_enqueue_write().
 * @event: Likewise.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_migrate(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
			  uint64_t size, struct mfpga_event *const *after,
			  struct mfpga_event **event);

/* Even on an out-of-order queue, later commands wait for the marker. */
#define MFPGA_MARKER_BARRIER (1U << 0)

/**
 * mfpga_enqueue_marker() - Wait for other commands, and do nothing else
 * @queue: The queue.
 * @flags: MFPGA_MARKER_* flags.
 * @after: As for mfpga_enqueue_write(). Without any, it waits for all the commands
 *	before it.
 * @event: Likewise. It has no sync file until it has ended.
 *
 * Return: 0 if the command was queued, or a negative errno.
 */
int mfpga_enqueue_marker(struct mfpga_queue *queue, unsigned int flags,
			 struct mfpga_event *const *after, struct mfpga_event **event);

/**
 * mfpga_write() - mfpga_enqueue_write(), then mfpga_queue_finish()
 * @queue: The queue.
 * @buffer: The buffer.
 * @offset: Any byte of it.
 * @data: Any memory.
 * @size: In bytes.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_write(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset,
		const void *data, size_t size);

/**
 * mfpga_read() - mfpga_enqueue_read(), then mfpga_queue_finish()
 * @queue: The queue.
 * @buffer: The buffer.
 * @offset: Any byte of it.
 * @data: Any memory.
 * @size: In bytes.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_read(struct mfpga_queue *queue, struct mfpga_buffer *buffer, uint64_t offset, void *data,
	       size_t size);

/**
 * mfpga_event_create() - Make an event that the host ends
 * @context: The context.
 * @event: Returns the event. Commands can wait for it.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_event_create(struct mfpga_context *context, struct mfpga_event **event);

/**
 * mfpga_event_signal() - End an event from mfpga_event_create()
 * @event: The event.
 * @error: 0 or a negative errno.
 *
 * Return: 0, or -EINVAL if it is a command's or has ended.
 */
int mfpga_event_signal(struct mfpga_event *event, int error);

/**
 * mfpga_event_free() - Free an event
 * @event: The event. Its command and callbacks still run. One that the host was to
 *	end, and has not, fails with -ECANCELED.
 */
void mfpga_event_free(struct mfpga_event *event);

/* As a timeout: no limit. */
#define MFPGA_FOREVER (-1)

/**
 * mfpga_event_wait() - Wait for an event, or ask how it stands
 * @event: The event.
 * @timeout_ns: How long to wait: 0, a duration, or %MFPGA_FOREVER.
 *
 * Return: 0 if it has succeeded, -EINPROGRESS if it has not ended, or its error.
 */
int mfpga_event_wait(struct mfpga_event *event, int64_t timeout_ns);

/**
 * mfpga_event_export() - Get a sync file for an event
 * @event: An event that has ended, or that of a command on a fenced queue.
 *
 * The sync file signals when the board has done the command, and carries its error.
 * Only a command that the driver has can have one, so this flushes.
 *
 * Return: A new descriptor, which is closed on exec; -EINVAL if the event has no
 * fence; -EAGAIN if the library is still holding the command; the event's error if
 * it has failed already; or another negative errno.
 */
int mfpga_event_export(struct mfpga_event *event);

/**
 * typedef mfpga_callback - Told that an event has ended
 * @event: The event.
 * @error: 0, or its error, which mfpga_error() then describes.
 * @data: As given to mfpga_event_on_end().
 *
 * Callbacks run one at a time, in a thread of the library. They may queue commands
 * and free events, but must not wait, nor free a queue or the context.
 */
typedef void (*mfpga_callback)(struct mfpga_event *event, int error, void *data);

/**
 * mfpga_event_on_end() - Have a function called once an event has ended
 * @event: The event, which may have ended already.
 * @callback: The function.
 * @data: For the function.
 *
 * Return: 0 or a negative errno.
 */
int mfpga_event_on_end(struct mfpga_event *event, mfpga_callback callback, void *data);

/**
 * enum mfpga_time - The moments in an event's life
 * @MFPGA_TIME_QUEUED: It was made.
 * @MFPGA_TIME_STARTED: Its command was given to the hardware.
 * @MFPGA_TIME_ENDED: It ended.
 */
enum mfpga_time {
	MFPGA_TIME_QUEUED,
	MFPGA_TIME_STARTED,
	MFPGA_TIME_ENDED,
};

/**
 * mfpga_event_time() - Get a timestamp of an event that has ended
 * @event: The event.
 * @which: The moment.
 *
 * Return: Nanoseconds on CLOCK_MONOTONIC, or 0 if the moment is not known.
 */
uint64_t mfpga_event_time(struct mfpga_event *event, enum mfpga_time which);

#ifdef __cplusplus
}
#endif

#endif
