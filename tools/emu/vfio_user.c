// SPDX-License-Identifier: MIT
/* The server side of vfio-user, through which QEMU attaches a board. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/vfio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "board.h"
#include "util.h"
#include "vfio_user.h"
#include "vfio_wire.h"

#define MAX_FDS 8
#define QUOTE(number) #number
#define LIMITS(fds, bytes) \
	"{\"max_msg_fds\":" QUOTE(fds) ",\"max_data_xfer_size\":" QUOTE(bytes) "}"
#define CAPABILITIES "{\"capabilities\":" LIMITS(MAX_FDS, BUS_MESSAGE_MAX) "}"

struct access {
	uint64_t offset;
	uint32_t region;
	uint32_t count;
	uint8_t data[PCI_CFG_SPACE_EXP_SIZE];
};

/* A reply is built in place of its request. */
struct message {
	struct header header;
	union {
		struct {
			uint16_t major, minor;
			char capabilities[sizeof(CAPABILITIES)];
		} version;
		/* Its vaddr is the offset in the file that comes with it. */
		struct vfio_iommu_type1_dma_map map;
		struct {
			uint32_t argsz, flags;
			uint64_t iova, size;
		} unmap;
		struct {
			uint32_t argsz, flags, regions, irqs;
		} device;
		struct vfio_region_info region;
		struct vfio_irq_info irq;
		struct {
			uint32_t argsz, flags, index, start, count;
		} irq_set;
		struct access access;
	};
	int fds[MAX_FDS];
	unsigned int fd_count;
	/* A file to send with the reply, or -1. */
	int reply_fd;
};

union rights {
	struct cmsghdr header;
	char space[CMSG_SPACE(MAX_FDS * sizeof(int))];
};

struct server {
	struct board *board;
	int listener;
	int socket;
};

/* Each handler returns the size of its reply's body, or a negative errno. */
static int version(struct message *m)
{
	if (m->version.major)
		return -ENOTSUP;
	m->version.minor = 0;
	memcpy(m->version.capabilities, CAPABILITIES, sizeof(CAPABILITIES));
	return 2 * sizeof(uint16_t) + sizeof(CAPABILITIES);
}

static int dma_map(struct board *board, struct message *m)
{
	const struct host_range range = {
		.address = m->map.iova,
		.size = m->map.size,
		.readable = m->map.flags & VFIO_DMA_MAP_FLAG_READ,
		.writable = m->map.flags & VFIO_DMA_MAP_FLAG_WRITE,
	};

	return host_memory_map(&board->host, &range, m->fd_count ? m->fds[0] : -1, m->map.vaddr);
}

static int dma_unmap(struct board *board, struct message *m)
{
	if (m->unmap.flags & VFIO_DMA_UNMAP_FLAG_ALL)
		host_memory_unmap(&board->host, 0, UINT64_MAX);
	else
		host_memory_unmap(&board->host, m->unmap.iova, m->unmap.size);
	return sizeof(m->unmap);
}

static int device_info(struct message *m)
{
	m->device.flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	m->device.regions = VFIO_PCI_NUM_REGIONS;
	m->device.irqs = VFIO_PCI_NUM_IRQS;
	return sizeof(m->device);
}

static uint64_t region_size(const struct board *board, uint32_t region)
{
	if (region < PCI_STD_NUM_BARS)
		return board->pci.bar_size[region];
	return region == VFIO_PCI_CONFIG_REGION_INDEX ? PCI_CFG_SPACE_EXP_SIZE : 0;
}

static int region_info(const struct board *board, struct message *m)
{
	uint64_t size = region_size(board, m->region.index);

	m->region = (struct vfio_region_info){
		.argsz = sizeof(m->region),
		.flags = size ? VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0,
		.index = m->region.index,
		.size = size,
	};
	if (size && m->region.index == MEMORY_BAR) {
		m->region.flags |= VFIO_REGION_INFO_FLAG_MMAP;
		m->reply_fd = board->ddr.fd;
	}
	return sizeof(m->region);
}

static uint32_t vector_count(const struct board *board, uint32_t index)
{
	if (board->settings.irq == IRQ_MSIX)
		return index == VFIO_PCI_MSIX_IRQ_INDEX ? PCI_MAX_VECTORS : 0;
	return index == VFIO_PCI_MSI_IRQ_INDEX;
}

static int irq_info(const struct board *board, struct message *m)
{
	m->irq.flags = VFIO_IRQ_INFO_EVENTFD;
	/* QEMU warns of a device without the error interrupt, which is never raised. */
	m->irq.count = m->irq.index == VFIO_PCI_ERR_IRQ_INDEX ? 1 :
								vector_count(board, m->irq.index);
	return sizeof(m->irq);
}

static int set_irqs(struct board *board, struct message *m)
{
	uint32_t vectors = vector_count(board, m->irq_set.index);
	uint32_t start = m->irq_set.start, count = m->irq_set.count;

	if (!(m->irq_set.flags & VFIO_IRQ_SET_ACTION_TRIGGER) || !vectors)
		return 0;
	/* No data and no count switches all vectors off. */
	if (m->irq_set.flags & VFIO_IRQ_SET_DATA_NONE && !count)
		count = vectors;
	else if (!(m->irq_set.flags & VFIO_IRQ_SET_DATA_EVENTFD))
		return -ENOTSUP;
	if (start > vectors || count > vectors - start || (m->fd_count && m->fd_count != count))
		return -EINVAL;

	for (uint32_t i = 0; i < count; i++)
		pci_set_vector(&board->pci, start + i, m->fd_count ? m->fds[i] : -1);
	m->fd_count = 0;
	return 0;
}

static void access_register(struct board *board, struct access *access, bool write)
{
	uint32_t value;

	if (access->count != sizeof(value) || access->offset % sizeof(value))
		board_violation(board,
				"a %u-byte access at %#" PRIx64 " in BAR %u; registers have 4",
				access->count, access->offset, access->region);

	if (write) {
		memcpy(&value, access->data, sizeof(value));
		board_write(board, access->region, access->offset, value);
	} else {
		value = board_read(board, access->region, access->offset);
		memcpy(access->data, &value, sizeof(value));
	}
}

static void access_memory(struct board *board, struct access *access, bool write)
{
	if (write)
		ddr_write(&board->ddr, access->offset, access->data, access->count);
	else
		ddr_read(&board->ddr, access->offset, access->data, access->count);
}

/* The reset waits for the engines, so they must not wait for replies that this thread takes. */
static void reset(struct server *server)
{
	bus_messages_connect(&server->board->messages, -1);
	board_reset(server->board);
	bus_messages_connect(&server->board->messages, server->socket);
}

static int access_region(struct server *server, struct access *access, bool write)
{
	struct board *board = server->board;
	uint64_t size = region_size(board, access->region);

	if (access->offset > size || access->count > size - access->offset || !access->count ||
	    access->count > sizeof(access->data))
		return -EINVAL;

	if (access->region == MEMORY_BAR)
		access_memory(board, access, write);
	else if (access->region != VFIO_PCI_CONFIG_REGION_INDEX)
		access_register(board, access, write);
	else if (!write)
		memcpy(access->data, board->pci.config + access->offset, access->count);
	else if (pci_config_write(&board->pci, access->offset, access->data, access->count))
		reset(server);
	return (int)(offsetof(struct access, data) + (write ? 0 : access->count));
}

static int handle_locked(struct server *server, struct message *m)
{
	struct board *board = server->board;

	switch (m->header.command) {
	case COMMAND_VERSION:
		return version(m);
	case COMMAND_GET_INFO:
		return device_info(m);
	case COMMAND_GET_REGION_INFO:
		return region_info(board, m);
	case COMMAND_GET_IRQ_INFO:
		return irq_info(board, m);
	case COMMAND_SET_IRQS:
		return set_irqs(board, m);
	case COMMAND_REGION_READ:
	case COMMAND_REGION_WRITE:
		return access_region(server, &m->access, m->header.command == COMMAND_REGION_WRITE);
	case COMMAND_RESET:
		reset(server);
		return 0;
	default:
		return -ENOTSUP;
	}
}

static int handle(struct server *server, struct message *m)
{
	struct board *board = server->board;
	int ret;

	if (m->header.command == COMMAND_DMA_MAP)
		return dma_map(board, m);
	if (m->header.command == COMMAND_DMA_UNMAP)
		return dma_unmap(board, m);

	pthread_mutex_lock(&board->lock);
	ret = handle_locked(server, m);
	pthread_mutex_unlock(&board->lock);
	return ret;
}

static bool receive_header(int socket, struct message *m)
{
	union rights control;
	struct iovec iov = { &m->header, sizeof(m->header) };
	struct msghdr header = {
		.msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	const struct cmsghdr *rights;

	if (recvmsg(socket, &header, MSG_WAITALL | MSG_CMSG_CLOEXEC) != sizeof(m->header))
		return false;
	rights = CMSG_FIRSTHDR(&header);
	m->fd_count = rights ? (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
	if (rights)
		memcpy(m->fds, CMSG_DATA(rights), m->fd_count * sizeof(int));
	m->reply_fd = -1;
	return true;
}

static bool receive_body(int socket, struct message *m)
{
	size_t body = m->header.size - sizeof(m->header);

	if (body > sizeof(m->access))
		errx(EXIT_FAILURE, "a vfio-user message claims %u bytes", m->header.size);
	return !body || recv(socket, &m->access, body, MSG_WAITALL) == (ssize_t)body;
}

static void reply(struct server *server, struct message *m, int result)
{
	struct iovec iov = { m, sizeof(m->header) + MAX(result, 0) };
	struct msghdr header = { .msg_iov = &iov, .msg_iovlen = 1 };
	union rights control = {
		.header = { CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS },
	};

	if (m->header.flags & FLAG_NO_REPLY)
		return;
	m->header.flags = FLAG_REPLY | (result < 0 ? FLAG_ERROR : 0);
	m->header.error = result < 0 ? -result : 0;
	m->header.size = iov.iov_len;
	if (m->reply_fd >= 0) {
		memcpy(CMSG_DATA(&control.header), &m->reply_fd, sizeof(int));
		header.msg_control = &control;
		header.msg_controllen = CMSG_SPACE(sizeof(int));
	}
	bus_messages_send(&server->board->messages, server->socket, &header);
}

/* Returns false once the connection has ended. */
static bool serve_message(struct server *server, struct message *m)
{
	if (!receive_header(server->socket, m))
		return false;
	if (m->header.flags & FLAG_REPLY)
		return bus_messages_take_reply(&server->board->messages, server->socket,
					       &m->header);
	if (!receive_body(server->socket, m))
		return false;

	reply(server, m, handle(server, m));
	while (m->fd_count)
		close(m->fds[--m->fd_count]);
	return true;
}

static void *serve(void *arg)
{
	struct server *server = arg;
	struct board *board = server->board;
	struct message m = {};

	while ((server->socket = accept4(server->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		bus_messages_connect(&board->messages, server->socket);
		while (serve_message(server, &m))
			;
		bus_messages_connect(&board->messages, -1);
		close(server->socket);

		/* The machine is gone, and with it the slot's power. */
		pthread_mutex_lock(&board->lock);
		board_reset(board);
		pthread_mutex_unlock(&board->lock);
		host_memory_unmap(&board->host, 0, UINT64_MAX);
	}
	err(EXIT_FAILURE, "accept");
}

void vfio_user_serve(struct board *board, const char *path)
{
	struct server *server = must_calloc(1, sizeof(*server));

	server->board = board;
	server->listener = listen_on(path);
	spawn_thread(serve, server);
}
