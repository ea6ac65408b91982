// SPDX-License-Identifier: MIT
/*
 * Random commands on many queues, ordered only as far as their ranges conflict,
 * must match a model. MFPGA_SEED and MFPGA_STEPS make a longer soak of it.
 */
#include "fixture.h"

#define BUFFERS 3
#define CELLS 8
#define CELL (24 * KIB)
#define QUEUES (BOARDS + 3)
#define ROUND 50

struct span {
	unsigned int buffer, first, count;
};

struct command {
	struct span reads, writes;
	struct mfpga_event *event;
	/* The host's memory, and for a read what it should get. */
	char *data, *expected;
};

static struct world {
	uint64_t seed;
	struct mfpga_queue *queues[QUEUES];
	struct mfpga_buffer *buffers[BUFFERS];
	struct mfpga_kernel *vadd;
	char model[BUFFERS][CELLS * CELL];
	struct command commands[ROUND];
	char registered[MIB];
	size_t registered_used;
} world;

static unsigned int pick(unsigned int limit)
{
	return random_below(&world.seed, limit);
}

static struct span pick_span(unsigned int count)
{
	return (struct span){ pick(BUFFERS), pick(CELLS - count + 1), count };
}

static bool overlap(struct span a, struct span b)
{
	return a.count && b.count && a.buffer == b.buffer && a.first < b.first + b.count &&
	       b.first < a.first + a.count;
}

static struct mfpga_event **conflicts(const struct command *command)
{
	static struct mfpga_event *events[ROUND + 1];
	struct mfpga_event **next = events;

	for (const struct command *other = world.commands; other < command; other++)
		if (overlap(other->writes, command->reads) ||
		    overlap(other->writes, command->writes) ||
		    overlap(other->reads, command->writes))
			*next++ = other->event;
	*next = NULL;
	return events;
}

static char *host_memory(struct command *command, size_t size)
{
	if (pick(2) || world.registered_used + size > sizeof(world.registered)) {
		command->data = malloc(size);
		return command->data;
	}
	world.registered_used += size;
	return world.registered + world.registered_used - size;
}

static char *model_of(struct span span)
{
	return world.model[span.buffer] + span.first * CELL;
}

static void add(struct command *command, struct mfpga_queue *queue, uint32_t words)
{
	const struct span from = command->reads, to = command->writes;

	for (uint32_t i = 0; i < words; i++)
		((uint32_t *)model_of(to))[i] += ((uint32_t *)model_of(from))[i];
	for (int arg = 0; arg < 3; arg++) {
		struct span span = arg ? to : from;

		ok(mfpga_kernel_set_buffer_at(world.vadd, arg, world.buffers[span.buffer],
					      span.first * CELL, span.count * CELL));
	}
	ok(mfpga_kernel_set_value(world.vadd, "n", &words, sizeof(words)));
	ok(mfpga_enqueue_launch(queue, world.vadd, conflicts(command), &command->event));
}

/* Returns the memory that a read fills, and in *size how much. */
static char *enqueue(struct command *command, size_t *size)
{
	struct mfpga_queue *queue = world.queues[pick(QUEUES)];
	struct span span = pick_span(1 + pick(4)), source = pick_span(span.count);
	struct mfpga_buffer *buffer = world.buffers[span.buffer];
	size_t skew = pick(100), offset = span.first * CELL + skew;
	unsigned int kind = pick(overlap(span, source) ? 3 : 5);
	char *model = model_of(span) + skew, *data;

	*size = span.count * CELL - skew - pick(100);
	*command = (struct command){ .writes = span };
	switch (kind) {
	case 0:
		data = host_memory(command, *size);
		random_fill(&world.seed, data, *size);
		memcpy(model, data, *size);
		ok(mfpga_enqueue_write(queue, buffer, offset, data, *size, conflicts(command),
				       &command->event));
		return NULL;
	case 1:
		*command = (struct command){ .reads = span, .expected = malloc(*size) };
		memcpy(command->expected, model, *size);
		data = host_memory(command, *size);
		ok(mfpga_enqueue_read(queue, buffer, offset, data, *size, conflicts(command),
				      &command->event));
		return data;
	case 2:
		memset(model, (int)skew, *size);
		ok(mfpga_enqueue_fill(queue, buffer, offset, *size, model, 1, conflicts(command),
				      &command->event));
		return NULL;
	case 3:
		command->reads = source;
		memcpy(model, model_of(source), *size);
		ok(mfpga_enqueue_copy(queue, buffer, offset, world.buffers[source.buffer],
				      source.first * CELL, *size, conflicts(command),
				      &command->event));
		return NULL;
	default:
		command->reads = source;
		add(command, queue, *size / 4);
		return NULL;
	}
}

static void run_round(void)
{
	size_t sizes[ROUND];
	char *results[ROUND];

	world.registered_used = 0;
	for (int i = 0; i < ROUND; i++) {
		results[i] = enqueue(&world.commands[i], &sizes[i]);
		if (!pick(10))
			mfpga_queue_flush(world.queues[0]);
	}
	for (int i = ROUND - 1; i >= 0; i--) {
		struct command *command = &world.commands[i];

		ok(mfpga_event_wait(command->event, MFPGA_FOREVER));
		assert_true(!results[i] || !memcmp(results[i], command->expected, sizes[i]));
		mfpga_event_free(command->event);
		free(command->expected);
		free(command->data);
	}
}

static void random_commands_match_the_model(void **state)
{
	uint64_t steps = lab_setting("MFPGA_STEPS", 600);
	struct mfpga_memory *memory;

	alarm(steps);
	world.seed = lab_setting("MFPGA_SEED", 1);
	for (int i = 0; i < QUEUES; i++)
		world.queues[i] = i < BOARDS ?
					  queues[i] :
					  new_queue(i % 2, i % 3 ? MFPGA_QUEUE_OUT_OF_ORDER : 0);
	for (int i = 0; i < BUFFERS; i++)
		world.buffers[i] = new_buffer(CELLS * CELL);
	ok(mfpga_kernel_create(context, "vadd", &world.vadd));
	ok(mfpga_memory_register(context, world.registered, sizeof(world.registered), 0, &memory));

	for (uint64_t done = 0; done < steps; done += ROUND)
		run_round();
	for (int i = 0; i < BUFFERS; i++)
		assert_holds(queues[i], world.buffers[i], 0, world.model[i], CELLS * CELL);
}

int main(void)
{
	static const struct CMUnitTest tests[] = { TEST(random_commands_match_the_model) };

	return RUN_TESTS(tests);
}
