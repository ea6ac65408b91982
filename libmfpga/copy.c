// SPDX-License-Identifier: MIT
/*
 * Turns a copy, or the fetching of a launch's bytes, into steps: jobs in fenced
 * lanes on any site, which the driver orders by itself. Each step that writes the
 * target follows the one before, so that the last stands for all. A copy is its own
 * last step, and a short one has no other.
 */
#include "copy.h"
#include "lane.h"
#include "queue.h"
#include "route.h"

/* A step must end within a fence's time limit, even on a slow link. */
#define MAX_STEP (UINT64_C(256) * 1024 * 1024)

/* Only one link is busy during the first chunk and the last, so there should be many. */
#define CHUNKS 32
#define MIN_CHUNK (UINT64_C(256) * 1024)
#define CHUNK_ALIGNMENT 4096

/* From this size on, each half has enough chunks to go its own way. */
#define MIN_SPLIT (16 * MIN_CHUNK)

/* Bytes that have one source and one target. */
struct piece {
	struct mfpga_event *command;
	struct end from, to;
	uint64_t size;
	/* The command's access that lacks them, if they are being fetched. */
	const struct access *fetched;
	/* It is the last of a copy. */
	bool final;
};

void copy_init(struct mfpga_event *event, const struct access *from, const struct access *to)
{
	event->accesses[0] = *from;
	event->accesses[1] = *to;
	*step_of(event) = (struct step){};
	event_go_home(event, to);
	if (buffer_is_foreign(to->buffer))
		event->host_writes = WRITES_HOST;
}

/* A foreign buffer may be memory that the user also gives to reads and writes. */
bool copy_touches_foreign(const struct mfpga_event *event)
{
	return event->kind == COPY && event->access_count &&
	       (buffer_is_foreign(event->accesses[0].buffer) ||
		buffer_is_foreign(event->accesses[1].buffer));
}

/* Returns the sites to which some of the part is on its way, unknown to the command's order. */
uint64_t copy_arriving(const struct mfpga_event *command, const struct access *part)
{
	const struct step *step;
	uint64_t sites = 0;

	LIST_FOREACH(step, &part->buffer->arrivals, link) {
		const struct access *arrival = &step->arrival;

		if (arrival->writes || step->whole == command ||
		    (step->whole->queue == command->queue && command->queue->in_order))
			continue;
		if (arrival->offset < part->offset + part->size &&
		    part->offset < arrival->offset + arrival->size)
			sites |= site_bit(step->whole->site);
	}
	return sites;
}

/* Cuts a part down to what one site has, and returns the nearest such site, or NULL for now. */
struct site *copy_source(const struct mfpga_event *command, struct access *part)
{
	struct site *all = command->context->sites;
	uint64_t sites = ranges_get(&part->buffer->valid, part->offset, &part->size);

	sites &= ~copy_arriving(command, part);
	if (sites & site_bit(command->site))
		return command->site;
	for (uint64_t rest = sites; !powerof2(sites) && rest; rest &= rest - 1)
		if (route_is_peer(&all[__builtin_ctzll(rest)], command->site))
			return &all[__builtin_ctzll(rest)];
	return sites ? &all[__builtin_ctzll(sites)] : NULL;
}

static int find_handle(struct mfpga_event *command, const struct end *end, struct site *user,
		       uint32_t *handle)
{
	int ret;

	if (end->site) {
		ret = buffer_prepare(end->buffer, end->site);
		failure_note(command, ret, end->site);
		*handle = end->buffer->handles[end->site->index];
		if (ret || end->site == user)
			return ret;
	}
	ret = buffer_import(end->buffer, end->site, user, handle);
	failure_note(command, ret, ret == -ENOLINK ? end->site : user);
	return ret;
}

static struct mfpga_event *new_part(struct mfpga_event *command, bool waits_as_command)
{
	bool inherits = waits_as_command && (command->kind == COPY || command->lane->fenced);
	struct mfpga_event *part = event_create(command->context, COPY,
						OWN_EDGES + (inherits ? command->live_edges : 0), 0,
						sizeof(struct step));

	if (!part)
		return NULL;
	if (command->kind == COPY)
		command->accesses[1].fragile = true;
	part->site = command->site;
	part->active = true;
	queue_insert_part(command, part);
	/* A command without a fence follows only what cannot touch the bytes that it lacks. */
	for (unsigned int i = 0; inherits && i < command->edge_count; i++)
		if (command->edges[i].other)
			graph_add_edge(part, command->edges[i].other);
	return part;
}

/* Makes one step of the piece. It waits for @after, or without that as the command does. */
static int add_step(const struct piece *piece, const struct hop *hop, struct mfpga_event *after,
		    struct mfpga_event **result)
{
	const struct end *from = &piece->from, *to = &piece->to;
	struct mfpga_event *command = piece->command, *event;
	struct step step = {
		.op = { 0, 0, from->offset, to->offset, piece->size },
		.peer = to->site != hop->site	? to->site :
			from->site != hop->site ? from->site :
						  NULL,
	};
	struct lane *lane;
	int ret = queue_dma_lane(command->queue, hop->site, hop->type, true, &lane);

	failure_note(command, ret, hop->site);
	if (!ret && from->buffer)
		ret = find_handle(command, from, hop->site, &step.op.src);
	if (!ret && to->buffer)
		ret = find_handle(command, to, hop->site, &step.op.dst);
	if (ret)
		return ret;

	event = piece->final ? command : new_part(command, !after);
	if (!event)
		return -ENOMEM;
	*step_of(event) = step;
	event->lane = lane;
	if (after)
		graph_add_edge(event, after);
	*result = event;
	return 0;
}

/* Completes a step, which may have one more thing to wait for. */
static void release_step(struct mfpga_event *event, struct mfpga_event *after, struct slot *slot)
{
	if (after)
		graph_add_edge(event, after);
	step_of(event)->slot = slot;
	if (slot)
		slot->steps++;
	graph_release(event);
}

/* Fetched bytes count as arrived from now on, so that a later write has the last word. */
static void note_delivery(const struct piece *piece, struct mfpga_event *event)
{
	struct mfpga_buffer *buffer = piece->to.buffer;
	struct step *step = step_of(event);
	uint64_t size = piece->size, sites;

	piece->command->last_step = piece->final ? NULL : event;
	if (!piece->fetched)
		return;
	sites = ranges_get(&buffer->valid, piece->to.offset, &size);
	buffer_set_valid(buffer, piece->to.offset, size, sites | site_bit(piece->to.site));
	step->arrival =
		(struct access){ buffer, piece->to.offset, size, .writes = piece->fetched->writes };
	step->whole = piece->command;
	LIST_INSERT_HEAD(&buffer->arrivals, step, link);
}

/* Takes up to @size bytes off the front of a piece. */
static struct piece cut(struct piece *piece, uint64_t size)
{
	struct piece front = *piece;

	front.size = MIN(size, piece->size);
	piece->from.offset += front.size;
	piece->to.offset += front.size;
	piece->size -= front.size;
	front.final &= !piece->size;
	return front;
}

static int plan_direct(struct piece piece, const struct hop *hop)
{
	do {
		struct piece chunk = cut(&piece, piece.from.buffer ? MAX_STEP : piece.size);
		struct mfpga_event *event;
		int ret = add_step(&chunk, hop, piece.command->last_step, &event);

		if (ret)
			return ret;
		release_step(event, NULL, NULL);
		note_delivery(&chunk, event);
	} while (piece.size);
	return 0;
}

static int plan_relayed(struct piece piece, const struct way *way)
{
	uint64_t size = MAX(roundup(howmany(piece.size, CHUNKS), CHUNK_ALIGNMENT), MIN_CHUNK);
	struct mfpga_event *filler = NULL, *emptier;
	struct relay *relay;
	int ret = relay_take(piece.command, way->relay_site, way->relay_kind, &relay);

	size = MIN(size, relay_slot_size(way->relay_site, way->relay_kind));
	while (!ret && piece.size) {
		struct slot *slot = relay_next_slot(relay, way->relay_site);
		struct piece out = cut(&piece, size), in = out;

		in.to = (struct end){ slot->buffer, way->relay_site };
		in.final = false;
		out.from = in.to;

		ret = add_step(&in, &way->hops[0], filler, &filler);
		if (ret)
			break;
		release_step(filler, slot->emptier, slot);
		ret = add_step(&out, &way->hops[1], filler, &emptier);
		if (ret)
			break;
		release_step(emptier, piece.command->last_step, slot);
		slot->emptier = emptier;
		note_delivery(&out, emptier);
	}
	return ret;
}

/* The halves do not wait for each other, so an empty step joins them. */
static int plan_halves(struct piece piece, const struct route *route)
{
	struct mfpga_event *command = piece.command, *before = command->last_step, *first, *joint;
	const struct piece end = { command, .final = piece.final };
	int ret;

	piece.final = false;
	ret = plan_relayed(cut(&piece, roundup(piece.size / 2, CHUNK_ALIGNMENT)), &route->way);
	if (ret)
		return ret;
	first = command->last_step;
	command->last_step = before;
	ret = plan_relayed(piece, &route->second);
	ret = ret ?: add_step(&end, &route->second.hops[1], command->last_step, &joint);
	if (ret)
		return ret;
	release_step(joint, first, NULL);
	note_delivery(&end, joint);
	return 0;
}

static int plan_piece(const struct piece *piece)
{
	const struct route route =
		route_choose(piece->command, &piece->from, &piece->to, piece->size);
	const struct way *way = &route.way, *second = &route.second;
	struct relay *relay;

	if (second->relay_site && piece->size >= MIN_SPLIT &&
	    !relay_take(piece->command, second->relay_site, second->relay_kind, &relay))
		return plan_halves(*piece, &route);
	return way->relay_site ? plan_relayed(*piece, way) : plan_direct(*piece, way->hops);
}

/* Only a single write over all of a lost buffer restores it, which steps are not. */
static int restore(struct mfpga_event *command, const struct access *target)
{
	struct mfpga_buffer *buffer = target->buffer;
	struct site *site = command->site;

	if (target->size < buffer->size || !buffer_is_lost_at(buffer, site) ||
	    buffer_is_far(buffer))
		return 0;
	return plan_direct((struct piece){ command, .to = { buffer, site }, .size = buffer->size },
			   &(struct hop){ site, DRM_MFPGA_ENGINE_TO_BOARD });
}

/* Makes a copy's steps. Returns 0, -EAGAIN if some must be made later, or another errno. */
int copy_plan(struct mfpga_event *command)
{
	const struct access *from = &command->accesses[0], *to = &command->accesses[1];
	struct site *target = buffer_is_foreign(to->buffer) ? NULL : command->site;
	uint64_t done = step_of(command)->planned;
	int ret = done ? 0 : restore(command, to);

	if (!to->size)
		return plan_direct((struct piece){ command, .final = true },
				   &(struct hop){ command->site, DRM_MFPGA_ENGINE_TO_BOARD });

	while (!ret && done < to->size) {
		struct access part = { from->buffer, from->offset + done, to->size - done };
		struct site *source = NULL;

		step_of(command)->planned = done;
		if (!buffer_is_foreign(from->buffer)) {
			source = copy_source(command, &part);
			if (!source)
				return -EAGAIN;
		}
		ret = plan_piece(&(struct piece){ command,
						  { from->buffer, source, part.offset },
						  { to->buffer, target, to->offset + done },
						  part.size,
						  .final = done + part.size == to->size });
		done += part.size;
	}
	return ret;
}

static int fetch_access(struct mfpga_event *command, const struct access *access)
{
	struct access part = *access;
	int ret = 0;

	while (!ret && buffer_find_missing(command->site, &part)) {
		struct site *source = copy_source(command, &part);

		if (!source)
			return -EAGAIN;
		ret = restore(command, &part);
		ret = ret   ?:
			      plan_piece(
				      &(struct piece){ command,
						       { part.buffer, source, part.offset },
						       { part.buffer, command->site, part.offset },
						       part.size,
						       access });
		part.offset += part.size;
		part.size = access->offset + access->size - part.offset;
	}
	return ret;
}

/* Has a command wait for steps that bring what its site lacks. Returns as copy_plan() does. */
int copy_fetch(struct mfpga_event *command)
{
	int ret = 0;

	for (unsigned int i = 0; !ret && i < command->access_count; i++)
		ret = fetch_access(command, &command->accesses[i]);
	if (!ret && command->last_step)
		graph_add_edge(command, command->last_step);
	return ret;
}

void copy_step_ended(struct mfpga_event *event)
{
	struct step *step = step_of(event);
	struct slot *slot = step->slot;

	if (slot && slot->emptier == event)
		slot->emptier = NULL;
	if (slot && !--slot->steps)
		graph_unpark(event->context);

	if (!step->whole)
		return;
	LIST_REMOVE(step, link);
	if (event->error) {
		buffer_withdraw(&step->arrival, step->whole->site);
		step->arrival.buffer->doubtful = true;
	}
	graph_unpark(event->context);
}
