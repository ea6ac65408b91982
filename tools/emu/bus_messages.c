// SPDX-License-Identifier: MIT
/*
 * DMA that QEMU carries out on a board's behalf, for addresses that the IOMMU
 * translates to something other than memory.
 *
 * QEMU answers under its big lock, which a processor holds while it waits for a
 * register. So no register access may ever wait for one of these requests.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "bus_messages.h"
#include "vfio_wire.h"

struct bus_request {
	void *data;
	/* Bytes that the reply brings. */
	uint64_t expected;
	bool succeeded;
};

struct bus_access {
	uint64_t address;
	uint64_t count;
};

void bus_messages_init(struct bus_messages *messages)
{
	pthread_mutex_init(&messages->turn, NULL);
	pthread_mutex_init(&messages->lock, NULL);
	pthread_cond_init(&messages->answered, NULL);
	messages->socket = -1;
}

static void end_request(struct bus_messages *messages)
{
	messages->waiting = NULL;
	pthread_cond_signal(&messages->answered);
}

/* The request under way fails, and with a socket of -1 so do all that follow. */
void bus_messages_connect(struct bus_messages *messages, int socket)
{
	pthread_mutex_lock(&messages->lock);
	messages->socket = socket;
	end_request(messages);
	pthread_mutex_unlock(&messages->lock);
}

/* For whatever else goes out on the same socket. */
void bus_messages_send(struct bus_messages *messages, int socket, const struct msghdr *message)
{
	pthread_mutex_lock(&messages->lock);
	sendmsg(socket, message, MSG_NOSIGNAL);
	pthread_mutex_unlock(&messages->lock);
}

/* Returns whether anything answered at the address. Call it without the board's lock. */
bool bus_messages_transfer(struct bus_messages *messages, uint64_t address, void *data,
			   uint64_t size, bool write)
{
	struct bus_request request = { .data = data, .expected = write ? 0 : size };
	struct bus_access access = { address, size };
	struct header header = {
		.command = write ? COMMAND_DMA_WRITE : COMMAND_DMA_READ,
		.size = sizeof(header) + sizeof(access) + (write ? size : 0),
	};
	struct iovec parts[] = {
		{ &header, sizeof(header) },
		{ &access, sizeof(access) },
		{ data, write ? size : 0 },
	};
	const struct msghdr message = { .msg_iov = parts, .msg_iovlen = ARRAY_SIZE(parts) };

	pthread_mutex_lock(&messages->turn);
	pthread_mutex_lock(&messages->lock);
	header.id = ++messages->id;
	if (messages->socket >= 0 && sendmsg(messages->socket, &message, MSG_NOSIGNAL) > 0) {
		messages->waiting = &request;
		while (messages->waiting)
			pthread_cond_wait(&messages->answered, &messages->lock);
	}
	pthread_mutex_unlock(&messages->lock);
	pthread_mutex_unlock(&messages->turn);
	return request.succeeded;
}

/* Receives the body of a reply. Returns false if the connection has ended. */
bool bus_messages_take_reply(struct bus_messages *messages, int socket, const struct header *header)
{
	uint8_t body[sizeof(struct bus_access) + BUS_MESSAGE_MAX];
	size_t size = header->size - sizeof(*header);
	struct bus_request *request;

	if (size > sizeof(body))
		errx(EXIT_FAILURE, "a vfio-user reply claims %u bytes", header->size);
	if (size && recv(socket, body, size, MSG_WAITALL) != (ssize_t)size)
		return false;

	pthread_mutex_lock(&messages->lock);
	request = messages->waiting;
	if (request && header->id == messages->id) {
		request->succeeded = !(header->flags & FLAG_ERROR);
		if (request->succeeded && request->expected) {
			if (size != sizeof(struct bus_access) + request->expected)
				errx(EXIT_FAILURE, "a vfio-user DMA read brought %zu bytes", size);
			memcpy(request->data, body + sizeof(struct bus_access), request->expected);
		}
		end_request(messages);
	}
	pthread_mutex_unlock(&messages->lock);
	return true;
}
