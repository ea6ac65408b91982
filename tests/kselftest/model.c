// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random work from several processes, on more buffers than DDR holds, must match
 * a model in host memory. MFPGA_SEED and MFPGA_STEPS make a longer soak of it.
 */
#include <sys/mman.h>

#include "fixture.h"

#define PROCESSES 3
#define BUFFERS 6
#define MAX_SIZE (12 * MIB)
#define MAX_PART (256 * KIB)
#define KEPT (2 * MAX_PART)

/* Only the start of each buffer is used; the rest is there to crowd the board. */
struct buffer {
	uint32_t handle;
	size_t size;
	uint8_t *mapping;
	uint8_t model[KEPT];
};

struct world {
	uint64_t seed;
	int fd;
	struct queue to, from, compute;
	/* The queue of the latest job, which the next one waits for. */
	struct queue *last;
	uint32_t host;
	uint8_t *staging;
	struct buffer buffers[BUFFERS];
};

static void settle(struct world *world)
{
	must(!world->last || !finish(world->last));
	world->last = NULL;
}

static const struct drm_mfpga_sync *chain(struct world *world, struct queue *queue)
{
	static struct drm_mfpga_sync sync;
	const struct queue *last = world->last;

	world->last = queue;
	if (last)
		sync = after(last);
	return last ? &sync : NULL;
}

static void replace(struct world *world, struct buffer *buffer)
{
	if (buffer->handle) {
		munmap(buffer->mapping, buffer->size);
		close_buffer(world->fd, buffer->handle);
	}
	buffer->size = KEPT + random_below(&world->seed, MAX_SIZE - KEPT);
	buffer->handle = board_buffer(world->fd, buffer->size);
	buffer->mapping = map_buffer(world->fd, buffer->handle, buffer->size);
	memset(buffer->model, 0, KEPT);
}

static void add(struct world *world, struct buffer *sum, size_t words)
{
	const struct buffer *other = &world->buffers[random_below(&world->seed, BUFFERS)];

	for (size_t i = 0; i < words; i++)
		((uint32_t *)sum->model)[i] += ((const uint32_t *)other->model)[i];
	must(!try_vadd(&world->compute, sum->handle, other->handle, sum->handle, words,
		       chain(world, &world->compute)));
}

static void step(struct world *world)
{
	struct buffer *buffer = &world->buffers[random_below(&world->seed, BUFFERS)];
	size_t at = random_below(&world->seed, MAX_PART);
	size_t size = 1 + random_below(&world->seed, MAX_PART >> random_below(&world->seed, 12));
	uint8_t *model = buffer->model + at;

	switch (random_below(&world->seed, 10)) {
	case 0:
		settle(world);
		random_fill(&world->seed, model, size);
		must(!try_write(world->fd, buffer->handle, at, model, size));
		break;
	case 1:
		settle(world);
		must(buffer_holds(world->fd, buffer->handle, at, model, size));
		break;
	case 2:
		/* No settling: the fault must wait for the jobs. */
		must(!memcmp(buffer->mapping + at, model, size));
		random_fill(&world->seed, model, size);
		memcpy(buffer->mapping + at, model, size);
		break;
	case 3 ... 4:
		memcpy(model, world->staging + at % 4096, size);
		must(!try_copy(&world->to,
			       (struct drm_mfpga_copy){ world->host, buffer->handle, at % 4096, at,
							size },
			       chain(world, &world->to)));
		break;
	case 5:
		must(!try_copy(&world->from,
			       (struct drm_mfpga_copy){ buffer->handle, world->host, at, 0, size },
			       chain(world, &world->from)));
		settle(world);
		must(!memcmp(world->staging, model, size));
		break;
	case 6:
		replace(world, buffer);
		break;
	default:
		add(world, buffer, size / 4);
		break;
	}
}

static _Noreturn void live(unsigned int board, unsigned int index)
{
	static struct world world;
	uint32_t flags = index % 2 ? LONG_RUNNING : FENCED, channel;

	world.seed = lab_setting("MFPGA_SEED", 1) * PROCESSES + index;
	world.fd = lab_open(board);
	channel = index % query_info(world.fd).engines[TO_BOARD];
	world.to = open_queue(world.fd, TO_BOARD, channel, flags);
	world.from = open_queue(world.fd, FROM_BOARD, channel, flags);
	world.compute = open_queue(world.fd, COMPUTE, VADD, flags);
	world.host = host_buffer(world.fd, KEPT, &world.staging);
	random_fill(&world.seed, world.staging, KEPT);
	for (int i = 0; i < BUFFERS; i++)
		replace(&world, &world.buffers[i]);

	for (uint64_t left = lab_setting("MFPGA_STEPS", 40); left; left--)
		step(&world);
	settle(&world);
	for (int i = 0; i < BUFFERS; i++)
		must(buffer_holds(world.fd, world.buffers[i].handle, 0, world.buffers[i].model,
				  KEPT));
	must(!world.to.status->failures && !world.compute.status->failures);
	_exit(0);
}

BOARD_FIXTURE(crowded)
ON_BOARD(crowded, WIDE);
ON_BOARD(crowded, WARY);

TEST_F_TIMEOUT(crowded, random_work_matches_the_model, 3600)
{
	pid_t children[PROCESSES];

	for (int i = 0; i < PROCESSES; i++) {
		children[i] = fork();
		if (!children[i])
			live(variant->board, i);
	}
	for (int i = 0; i < PROCESSES; i++)
		EXPECT_EQ(0, reap(children[i]));
}

TEST_HARNESS_MAIN
