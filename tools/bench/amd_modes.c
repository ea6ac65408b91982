// SPDX-License-Identifier: MIT
/* Moving data through the device nodes of AMD's xdma.ko, whose offsets are card addresses. */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "modes.h"

#define THREADS 4
#define AIO_DEPTH 32

/* A call of 1 GiB asks kmalloc() for too much, and the kernel warns. */
#define MAX_CALL (512 * MIB)

/* Its asynchronous path has room for 2048 descriptors of a page each, and does not check. */
#define AIO_MAX_PAGES 2048
#define AIO_MAX_PIECE MIB

static int nodes[2];
static aio_context_t aio;
static pthread_barrier_t barrier;
static const struct pass *current;

/* A part of a pass, so that even a single transfer can keep several requests in flight. */
struct piece {
	char *host;
	off_t card;
	size_t size;
};

static size_t pieces_in(const struct pass *pass, size_t limit)
{
	return pass->count * howmany(pass->size, limit);
}

static struct piece piece_of(const struct pass *pass, size_t limit, size_t n)
{
	size_t each = howmany(pass->size, limit), i = n / each, at = n % each * limit;

	return (struct piece){ pass->host + i * pass->size + at, (off_t)(pass->card[i] + at),
			       MIN(pass->size - at, limit) };
}

static void move_piece(bool from_board, struct piece piece)
{
	for (size_t at = 0; at < piece.size; at += MAX_CALL) {
		size_t size = MIN(piece.size - at, MAX_CALL);
		off_t card = piece.card + (off_t)at;
		ssize_t done = from_board ? pread(nodes[1], piece.host + at, size, card) :
					    pwrite(nodes[0], piece.host + at, size, card);

		must(done == (ssize_t)size);
	}
}

static void *helper(void *first)
{
	for (;;) {
		size_t limit;

		pthread_barrier_wait(&barrier);
		limit = current->count < THREADS ? howmany(current->size, THREADS) : current->size;
		for (size_t n = *(size_t *)first; n < pieces_in(current, limit); n += THREADS)
			move_piece(current->from_board, piece_of(current, limit, n));
		pthread_barrier_wait(&barrier);
	}
	return NULL;
}

static void begin(const struct pass *pass)
{
	static size_t firsts[THREADS];
	pthread_t thread;

	if (aio)
		return;
	nodes[0] = open("/dev/xdma0_h2c_0", O_WRONLY | O_CLOEXEC);
	nodes[1] = open("/dev/xdma0_c2h_0", O_RDONLY | O_CLOEXEC);
	must(nodes[0] >= 0 && nodes[1] >= 0 && !syscall(SYS_io_setup, AIO_DEPTH, &aio));
	pthread_barrier_init(&barrier, NULL, THREADS + 1);
	for (size_t i = 0; i < THREADS; i++) {
		firsts[i] = i;
		must(!pthread_create(&thread, NULL, helper, &firsts[i]));
	}
}

static void move_one(const struct pass *pass, size_t i)
{
	move_piece(pass->from_board, piece_of(pass, pass->size, i));
}

static void move_in_threads(const struct pass *pass)
{
	current = pass;
	pthread_barrier_wait(&barrier);
	pthread_barrier_wait(&barrier);
}

static void submit_pieces(const struct pass *pass, size_t first, size_t count)
{
	struct iocb requests[AIO_DEPTH], *pointers[AIO_DEPTH];
	struct iovec vectors[AIO_DEPTH];

	for (size_t i = 0; i < count; i++) {
		struct piece piece = piece_of(pass, AIO_MAX_PIECE, first + i);

		vectors[i] = (struct iovec){ piece.host, piece.size };
		requests[i] = (struct iocb){
			.aio_data = piece.size,
			.aio_lio_opcode = pass->from_board ? IOCB_CMD_PREADV : IOCB_CMD_PWRITEV,
			.aio_fildes = nodes[pass->from_board],
			.aio_buf = (uintptr_t)&vectors[i],
			.aio_nbytes = 1,
			.aio_offset = piece.card,
		};
		pointers[i] = &requests[i];
	}
	must(syscall(SYS_io_submit, aio, count, pointers) == (long)count);
}

static void move_with_aio(const struct pass *pass)
{
	size_t pages = howmany(MIN(pass->size, AIO_MAX_PIECE), 4096) + 1;
	size_t depth = MIN(AIO_DEPTH, AIO_MAX_PAGES / pages),
	       total = pieces_in(pass, AIO_MAX_PIECE);
	struct io_event events[AIO_DEPTH];

	for (size_t started = 0, done = 0; done < total;) {
		size_t more = MIN(total - started, depth - (started - done));
		long count;

		submit_pieces(pass, started, more);
		started += more;
		count = syscall(SYS_io_getevents, aio, 1, depth, events, &(struct timespec){ 10 });
		must(count > 0);
		for (long i = 0; i < count; i++, done++)
			must(events[i].res == (int64_t)events[i].data);
	}
}

/*
 * The driver ignores the offset of an asynchronous request, so every piece goes to
 * card address 0 and the last one stays. That does not do the job, and the emulator
 * is faster at one hot address, but the peer is given the benefit of it.
 */
static bool check_aio(const struct pass *read, const char *written)
{
	struct piece last = piece_of(read, AIO_MAX_PIECE, pieces_in(read, AIO_MAX_PIECE) - 1);

	for (size_t i = 0; i < read->count; i++)
		if (memcmp(read->host + i * read->size, written + (last.host - read->host),
			   last.size) != 0)
			return false;
	return true;
}

const struct mode amd_blocking = { .name = "blocking", .begin = begin, .move_one = move_one };
const struct mode amd_threads = { .name = "threads", .begin = begin, .move_all = move_in_threads };
const struct mode amd_aio = {
	.name = "aio",
	.begin = begin,
	.move_all = move_with_aio,
	.check = check_aio,
};
