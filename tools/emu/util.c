// SPDX-License-Identifier: MIT
/* Calls to the system whose failure ends the emulator. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "util.h"

#define NS_PER_SECOND UINT64_C(1000000000)

void *must_calloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		err(EXIT_FAILURE, "calloc");
	return memory;
}

void spawn_thread(void *(*run)(void *), void *arg)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, run, arg);
	if (errno)
		err(EXIT_FAILURE, "pthread_create");
	pthread_detach(thread);
}

/* The new process has the socket's other end as its input, and the file as its output. */
pid_t spawn_self(const char *option, int fd, int *socket)
{
	char *const argv[] = { program_invocation_short_name, (char *)option, NULL };
	posix_spawn_file_actions_t actions;
	int pair[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		err(EXIT_FAILURE, "socketpair");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, pair[1], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO);
	errno = posix_spawn(&pid, "/proc/self/exe", &actions, NULL, argv, environ);
	if (errno)
		err(EXIT_FAILURE, "starting a kernel's process");
	posix_spawn_file_actions_destroy(&actions);
	close(pair[1]);
	*socket = pair[0];
	return pid;
}

int listen_on(const char *path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	const int room = sizeof(address.sun_path);

	if (snprintf(address.sun_path, room, "%s", path) >= room)
		errx(EXIT_FAILURE, "%s: too long for a socket's name", path);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) || listen(fd, 1))
		err(EXIT_FAILURE, "%s", path);
	return fd;
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static struct timespec to_timespec(uint64_t ns)
{
	return (struct timespec){
		.tv_sec = (time_t)(ns / NS_PER_SECOND),
		.tv_nsec = (long)(ns % NS_PER_SECOND),
	};
}

void sleep_until(uint64_t ns)
{
	const struct timespec until = to_timespec(ns);

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		;
}

/* Or until the condition is signalled. */
void wait_until(pthread_cond_t *condition, pthread_mutex_t *lock, uint64_t ns)
{
	const struct timespec until = to_timespec(ns);

	pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &until);
}
