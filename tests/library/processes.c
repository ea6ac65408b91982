// SPDX-License-Identifier: MIT
/*
 * Three processes copy, fill, launch, export, import and map at random on four
 * boards, and must match a model. Their private buffers alone are twice the size of
 * a board, and every board holds all of them, so that most commands evict something.
 * In each round they run at once, each with a random share of the dma-bufs.
 * MFPGA_SEED and MFPGA_STEPS make a longer soak of it.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "sharing.h"

#define PROCESSES 3
#define PRIVATES 11
#define PRIVATE_SIZE (4 * MIB)
#define DMABUFS 9
#define FOREIGN 2
#define FOREIGN_SIZE MIB
#define MAX_SIZE (10 * MIB)
#define ROUND 12

struct item {
	struct mfpga_buffer *buffer;
	char *model;
	uint64_t size;
	/* Of a dma-buf. It is imported when a command first needs it. */
	int fd;
};

struct transfer {
	char *data;
	/* Of a read. */
	char *expected;
	size_t size;
};

static struct common {
	pthread_barrier_t barrier;
	struct {
		uint64_t size;
		/* It was replaced in this round, and the new descriptor has been sent. */
		bool fresh;
		int sockets[PROCESSES][2];
		char model[MAX_SIZE];
	} dmabufs[DMABUFS];
} *common;

static struct item privates[PRIVATES], dmabufs[DMABUFS];
static uint64_t steps, seed;
static unsigned int me;
static struct mfpga_queue *fenced[BOARDS];
static struct mfpga_kernel *vadd;

/* Of the round. Each command waits for the one before it. */
static unsigned int mine[DMABUFS], mine_count, transfer_count;
static struct transfer transfers[ROUND];
static struct mfpga_event *last[2];

static uint64_t pick(uint64_t limit)
{
	return random_below(&seed, limit);
}

/* Small sizes are as likely as large ones. */
static uint64_t pick_size(uint64_t limit)
{
	uint64_t scale = 2 * MIB >> pick(4) * pick(7);

	return 1 + pick(MIN(limit, scale));
}

static struct mfpga_queue *pick_queue(void)
{
	return (pick(2) ? queues : fenced)[pick(BOARDS)];
}

static struct item *pick_item(void)
{
	struct item *item = mine_count && pick(3) ? &dmabufs[mine[pick(mine_count)]] :
						    &privates[pick(PRIVATES)];

	item->buffer = item->buffer ?: import(item->fd);
	assert_int_equal(mfpga_buffer_size(item->buffer), item->size);
	return item;
}

static void settle(void)
{
	if (last[0])
		ok(mfpga_event_wait(last[0], MFPGA_FOREVER));
}

static void copy_between(struct item *to, const struct item *from)
{
	uint64_t size = pick_size(MIN(to->size, from->size));
	uint64_t source = pick(from->size - size + 1), target = pick(to->size - size + 1);

	if (to == from && MAX(source, target) - MIN(source, target) < size)
		return;
	memcpy(to->model + target, from->model + source, size);
	ok(mfpga_enqueue_copy(pick_queue(), to->buffer, target, from->buffer, source, size, last,
			      last));
}

static void copy(void)
{
	struct item *to = pick_item();

	copy_between(to, pick_item());
}

static void fill_on(struct mfpga_queue *queue, struct item *item, uint64_t limit)
{
	uint64_t size = pick_size(MIN(item->size, limit)), offset = pick(item->size - size + 1);
	size_t period = 1 << pick(8);
	char pattern[128];

	random_fill(&seed, pattern, period);
	memcpy(item->model + offset, pattern, MIN(period, size));
	for (uint64_t done = period; done < size; done *= 2)
		memcpy(item->model + offset + done, item->model + offset, MIN(done, size - done));
	ok(mfpga_enqueue_fill(queue, item->buffer, offset, size, pattern, period, last, last));
}

static void fill(void)
{
	struct item *item = pick_item();

	fill_on(pick_queue(), item, MAX_SIZE);
}

static void transfer(void)
{
	struct transfer *transfer = &transfers[transfer_count++];
	struct item *item = pick_item();
	uint64_t size = pick_size(item->size), offset = pick(item->size - size + 1);

	*transfer = (struct transfer){ malloc(size), pick(2) ? malloc(size) : NULL, size };
	if (transfer->expected) {
		memcpy(transfer->expected, item->model + offset, size);
		ok(mfpga_enqueue_read(pick_queue(), item->buffer, offset, transfer->data, size,
				      last, last));
	} else {
		random_fill(&seed, transfer->data, size);
		memcpy(item->model + offset, transfer->data, size);
		ok(mfpga_enqueue_write(pick_queue(), item->buffer, offset, transfer->data, size,
				       last, last));
	}
}

static void add(void)
{
	struct item *to = pick_item(), *from = pick_item();
	uint32_t words = pick_size(MIN(MIN(to->size, from->size), MIB) / 4);
	uint64_t target = pick(to->size / 4 - words + 1);
	uint64_t source = to == from ? target : pick(from->size / 4 - words + 1);

	for (uint32_t i = 0; i < words; i++)
		((uint32_t *)to->model)[target + i] += ((uint32_t *)from->model)[source + i];
	for (int arg = 0; arg < 3; arg++)
		ok(mfpga_kernel_set_buffer_at(vadd, arg, (arg ? to : from)->buffer,
					      4 * (arg ? target : source), 4 * (uint64_t)words));
	ok(mfpga_kernel_set_value(vadd, "n", &words, sizeof(words)));
	ok(mfpga_enqueue_launch(pick_queue(), vadd, last, last));
}

/* This takes a board's buffer out of DDR too. */
static void map(void)
{
	struct item *item = &dmabufs[mine[pick(mine_count)]];
	uint64_t size = pick_size(item->size), offset = pick(item->size - size + 1);
	char *mapping;

	settle();
	mapping = begin_access(item->fd);
	assert_true(!memcmp(mapping + offset, item->model + offset, size));
	random_fill(&seed, item->model + offset, size / 2);
	memcpy(mapping + offset, item->model + offset, size / 2);
	end_access(item->fd, mapping);
}

static void forget(struct item *item)
{
	mfpga_buffer_free(item->buffer);
	item->buffer = NULL;
}

static void forget_one(void)
{
	forget(&dmabufs[mine[pick(mine_count)]]);
}

/* Exports a new buffer, whose bytes are on several boards, in place of a dma-buf. */
static void replace(unsigned int index)
{
	struct item *item = &dmabufs[index];

	forget(item);
	close(item->fd);
	memset(item->model, 0, item->size);
	item->size = 4 + pick(MAX_SIZE - 4) / (1 << 2 * pick(5));
	item->buffer = new_buffer(item->size);
	fill_on(pick_queue(), item, MAX_SIZE);
	copy_between(item, &privates[pick(PRIVATES)]);
	settle();
	item->fd = export(item->buffer, pick(BOARDS));
	common->dmabufs[index].size = item->size;
	common->dmabufs[index].fresh = true;
	for (unsigned int other = 0; other < PROCESSES; other++)
		if (other != me)
			send_fd(common->dmabufs[index].sockets[other][0], item->fd);
}

static void receive(unsigned int index)
{
	struct item *item = &dmabufs[index];

	forget(item);
	close(item->fd);
	item->fd = receive_fd(common->dmabufs[index].sockets[me][1]);
	item->size = common->dmabufs[index].size;
}

static void run_commands(void)
{
	static void (*const actions[])(void) = { copy,	   copy,     copy, copy, fill,
						 transfer, transfer, add,  map,	 forget_one };

	transfer_count = 0;
	for (int i = 0; i < ROUND; i++)
		actions[pick(sizeof(actions) / sizeof(actions[0]) - (mine_count ? 0 : 2))]();
	settle();
	for (struct transfer *at = transfers; at < transfers + transfer_count; at++) {
		assert_true(!at->expected || !memcmp(at->data, at->expected, at->size));
		free(at->data);
		free(at->expected);
	}
}

/* All processes draw the same owners. */
static void run_round(uint64_t *owners_seed)
{
	unsigned int owners[DMABUFS];

	mine_count = 0;
	for (unsigned int i = 0; i < DMABUFS; i++) {
		owners[i] = random_below(owners_seed, PROCESSES);
		if (owners[i] != me)
			continue;
		mine[mine_count++] = i;
		common->dmabufs[i].fresh = false;
		if (i >= FOREIGN && (!dmabufs[i].size || !pick(5)))
			replace(i);
	}
	run_commands();

	pthread_barrier_wait(&common->barrier);
	for (unsigned int i = 0; i < DMABUFS; i++)
		if (owners[i] != me && common->dmabufs[i].fresh)
			receive(i);
	pthread_barrier_wait(&common->barrier);
}

static void check(struct item *item)
{
	static char found[MAX_SIZE];

	ok(mfpga_read(pick_queue(), item->buffer ?: import(item->fd), 0, found, item->size));
	assert_true(!memcmp(found, item->model, item->size));
}

static void run_process(void *unused)
{
	uint64_t owners_seed = seed;

	alarm(600 + steps);
	seed += (me + 1) * GIB;
	for (int i = 0; i < BOARDS; i++)
		fenced[i] = new_queue(i, MFPGA_QUEUE_FENCED);
	ok(mfpga_kernel_create(context, "vadd", &vadd));
	for (struct item *item = privates; item < privates + PRIVATES; item++) {
		*item = (struct item){ new_buffer(PRIVATE_SIZE), calloc(1, PRIVATE_SIZE),
				       PRIVATE_SIZE };
		for (int i = 0; i < BOARDS; i++)
			fill_on(queues[i], item, MIB);
	}

	for (uint64_t done = 0; done < steps; done += (uint64_t)PROCESSES * ROUND)
		run_round(&owners_seed);
	for (unsigned int i = 0; i < PRIVATES; i++)
		check(&privates[i]);
	for (unsigned int i = me; i < DMABUFS; i += PROCESSES)
		check(&dmabufs[i]);
}

static void set_up_common(void)
{
	pthread_barrierattr_t attr;

	common = mmap(NULL, sizeof(*common), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	must(common != MAP_FAILED && !pthread_barrierattr_init(&attr));
	must(!pthread_barrierattr_setpshared(&attr, PTHREAD_PROCESS_SHARED));
	must(!pthread_barrier_init(&common->barrier, &attr, PROCESSES));

	for (unsigned int i = 0; i < DMABUFS; i++) {
		dmabufs[i] = (struct item){ .model = common->dmabufs[i].model, .fd = -1 };
		if (i < FOREIGN) {
			dmabufs[i].size = FOREIGN_SIZE;
			dmabufs[i].fd = (i ? new_udmabuf : new_heap_buffer)(FOREIGN_SIZE);
		}
		for (unsigned int p = 0; p < PROCESSES; p++)
			must(!socketpair(AF_UNIX, SOCK_DGRAM, 0, common->dmabufs[i].sockets[p]));
	}
}

static void three_processes_match_the_model(void **state)
{
	struct lab_counters before, moved;

	steps = MAX(lab_setting("MFPGA_STEPS", 360), 1);
	seed = lab_setting("MFPGA_SEED", 1);
	alarm(600 + steps);
	for (int i = 0; i < BOARDS; i++) {
		int64_t memory;

		ok(mfpga_board_value(mfpga_context_board(context, i), MFPGA_BOARD_MEMORY, &memory));
		assert_true(2 * (uint64_t)memory <= PRIVATE_SIZE * PRIVATES * PROCESSES);
	}

	set_up_common();
	before = lab_counters(NO_BAR);
	for (me = 0; me < PROCESSES; me++)
		start_process(run_process, NULL);
	/* After a failure, the others end with this process. */
	for (int i = 0, status; i < PROCESSES; i++) {
		must(wait(&status) > 0);
		assert_int_equal(status, 0);
	}

	/* Half of the private buffers at least have had to leave DDR. */
	moved = lab_counters_since(NO_BAR, &before);
	assert_true(moved.c2h_bytes >= PRIVATE_SIZE * PRIVATES * PROCESSES / 2);
	assert_int_equal(moved.peer_bytes > 0,
			 route_of(&(struct pair){ LARGE_BAR, NO_BAR }) == MFPGA_ROUTE_PEER);
}

int main(void)
{
	static const struct CMUnitTest tests[] = { TEST(three_processes_match_the_model) };

	return RUN_TESTS(tests);
}
