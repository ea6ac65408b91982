// SPDX-License-Identifier: MIT
/* Which engines carry a copy, and why. */
#include "lane.h"
#include "route.h"

#define TO_BOARD DRM_MFPGA_ENGINE_TO_BOARD
#define FROM_BOARD DRM_MFPGA_ENGINE_FROM_BOARD
#define ON_BOARD DRM_MFPGA_ENGINE_ON_BOARD

/* Moving a buffer of this size into the aperture costs no more than a few steps do. */
#define SMALL_BUFFER (UINT64_C(256) * 1024)

/* Starting a copy engine and polling it costs more than so many bytes take through the host. */
#define SMALL_PIECE (UINT64_C(64) * 1024)

/* Returns an &enum drm_mfpga_reach_type or a negative errno. */
static int ask_reach(const struct mfpga_board *board, const struct mfpga_board *other)
{
	struct drm_mfpga_reach args = { .fd = other->fd };

	return board_ioctl(board, REACH, &args) ?: (int)args.reach;
}

static int explain(const struct mfpga_board *board, int pull, int push, const char **reason)
{
	if (pull == DRM_MFPGA_REACH_OWN && board->info.engines[ON_BOARD]) {
		*reason = "the board has an engine for copies within its memory";
		return MFPGA_ROUTE_ON_BOARD;
	}
	if (pull == DRM_MFPGA_REACH_PEER || push == DRM_MFPGA_REACH_PEER) {
		*reason = pull == DRM_MFPGA_REACH_PEER ?
				  "the destination reads from the source's memory BAR" :
				  "the source writes to the destination's memory BAR";
		return MFPGA_ROUTE_PEER;
	}

	if (pull == DRM_MFPGA_REACH_OWN)
		*reason = "the board has no engine for copies within its memory";
	else if (pull == DRM_MFPGA_REACH_NO_APERTURE && push == DRM_MFPGA_REACH_NO_APERTURE)
		*reason = "neither board has a memory BAR";
	else if (pull == DRM_MFPGA_REACH_NO_P2PDMA || push == DRM_MFPGA_REACH_NO_P2PDMA)
		*reason = "the kernel was built without CONFIG_PCI_P2PDMA";
	else
		*reason = "the kernel allows no peer-to-peer traffic over the bridges between them";
	return MFPGA_ROUTE_HOST;
}

int mfpga_board_route(const struct mfpga_board *from, const struct mfpga_board *to,
		      const char **reason)
{
	int pull = ask_reach(to, from), push = ask_reach(from, to);
	const char *unwanted;

	if (pull < 0 || push < 0) {
		/* A board that is gone says so itself, and the other says -ENOLINK. */
		int ret = pull == -ENODEV || push == -ENODEV ? -ENODEV : MIN(pull, push);

		return fail(ret, "cannot find the route from board %s to %s: %s", from->slot,
			    to->slot, error_cause(ret));
	}
	return explain(from, pull, push, reason ?: &unwanted);
}

/* If a board does not answer, the copy will find out what is wrong with it. */
static bool reaches(struct site *site, const struct site *other)
{
	if (!(site->asked & site_bit(other))) {
		int reach = ask_reach(site->board, other->board);

		site->asked |= reach >= 0 ? site_bit(other) : 0;
		site->reached |= reach == DRM_MFPGA_REACH_PEER ? site_bit(other) : 0;
	}
	return site->reached & site_bit(other);
}

bool route_is_peer(struct site *from, struct site *to)
{
	return reaches(to, from) || reaches(from, to);
}

static struct way direct(struct site *site, uint32_t type)
{
	return (struct way){ { { site, type } } };
}

static struct way staged(struct site *from, struct site *to)
{
	return (struct way){ { { from, FROM_BOARD }, { to, TO_BOARD } }, from, RELAY_HOST };
}

static struct way within_board(const struct end *from, const struct end *to)
{
	const struct drm_mfpga_info *info = &to->site->board->info;

	/* They would evict each other for every chunk, so the source stays in host memory. */
	if (from->buffer != to->buffer && from->buffer->size + to->buffer->size > info->memory_size)
		return direct(to->site, TO_BOARD);
	return info->engines[ON_BOARD] ? direct(to->site, ON_BOARD) : staged(to->site, to->site);
}

static bool has_windows(const struct end *end)
{
	const struct drm_mfpga_info *info = &end->site->board->info;
	uint64_t windows = RELAY_SLOTS * relay_slot_size(end->site, RELAY_WINDOW);

	return info->engines[ON_BOARD] && end->buffer->size + windows <= info->memory_size;
}

/* Other commands may hold the buffer where it is. */
static bool is_in_use(const struct mfpga_event *command, const struct end *end)
{
	return end->buffer->active > command->active;
}

static uint32_t place_of(const struct mfpga_event *command, const struct end *end)
{
	/* Their jobs may yet move it. */
	if (is_in_use(command, end))
		batch_send(command->context);
	return buffer_info(end->buffer, end->site).place;
}

/* Whether a peer should address the buffer itself, which takes it to the aperture. */
static bool suits_aperture(const struct mfpga_event *command, const struct end *end, uint32_t place)
{
	const uint64_t size = end->buffer->size, aperture = end->site->board->info.aperture_size;

	if (place == DRM_MFPGA_PLACE_APERTURE || !has_windows(end))
		return size <= aperture;
	if (is_in_use(command, end) || size > aperture / 4)
		return false;
	return place == DRM_MFPGA_PLACE_NONE ||
	       (place == DRM_MFPGA_PLACE_DDR && size <= SMALL_BUFFER);
}

static struct way pulled_through_windows(struct site *from, struct site *to)
{
	return (struct way){ { { from, ON_BOARD }, { to, TO_BOARD } }, from, RELAY_WINDOW };
}

static struct way pushed_through_windows(struct site *from, struct site *to)
{
	return (struct way){ { { from, FROM_BOARD }, { to, ON_BOARD } }, to, RELAY_WINDOW };
}

static struct route between_boards(const struct mfpga_event *command, const struct end *from,
				   const struct end *to, uint64_t size)
{
	struct site *source = from->site, *target = to->site;
	bool pulls = reaches(target, source), pushes = reaches(source, target);
	uint32_t place = place_of(command, from);
	struct route route = {};

	/* A source that was evicted or mapped need not return to its board first. */
	if ((place == DRM_MFPGA_PLACE_HOST && !is_in_use(command, from)) ||
	    (pulls && suits_aperture(command, from, place)))
		return (struct route){ direct(target, TO_BOARD) };

	pulls = pulls && has_windows(from);
	if (pushes) {
		place = place_of(command, to);
		if (pulls ? place == DRM_MFPGA_PLACE_APERTURE : suits_aperture(command, to, place))
			return (struct route){ direct(source, FROM_BOARD) };
		if (has_windows(to))
			route.way = pushed_through_windows(source, target);
	}
	if (size <= SMALL_PIECE)
		return (struct route){ staged(source, target) };
	if (pulls)
		return (struct route){ pulled_through_windows(source, target), route.way };
	return route.way.relay_site ? route : (struct route){ staged(source, target) };
}

struct route route_choose(const struct mfpga_event *command, const struct end *from,
			  const struct end *to, uint64_t size)
{
	bool from_far = buffer_is_far(from->buffer), to_far = buffer_is_far(to->buffer);
	struct site *site = command->site;
	struct way way;

	if (from_far && to_far)
		way = (struct way){ { { site, TO_BOARD }, { site, FROM_BOARD } }, site, RELAY_DDR };
	else if (from_far)
		way = direct(to->site, TO_BOARD);
	else if (to_far)
		way = direct(from->site, FROM_BOARD);
	else if (from->site == to->site)
		way = within_board(from, to);
	else
		return between_boards(command, from, to, size);
	return (struct route){ way };
}
