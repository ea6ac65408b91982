/* SPDX-License-Identifier: MIT */
#ifndef EMU_BUS_MESSAGES_H
#define EMU_BUS_MESSAGES_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

/* QEMU copies this much with its big lock held, so more would stall the guest. */
#define BUS_MESSAGE_MAX 65536

struct header;

struct bus_messages {
	/* Held from a request to its reply. */
	pthread_mutex_t turn;
	/* Covers the rest, and keeps what is sent on the socket in one piece. */
	pthread_mutex_t lock;
	pthread_cond_t answered;
	/* -1 while no reply could be received. */
	int socket;
	uint16_t id;
	struct bus_request *waiting;
};

void bus_messages_init(struct bus_messages *messages);
void bus_messages_connect(struct bus_messages *messages, int socket);
void bus_messages_send(struct bus_messages *messages, int socket, const struct msghdr *message);
bool bus_messages_transfer(struct bus_messages *messages, uint64_t address, void *data,
			   uint64_t size, bool write);
bool bus_messages_take_reply(struct bus_messages *messages, int socket,
			     const struct header *header);

#endif
