// SPDX-License-Identifier: MIT
/*
 * Carries a command's standard streams and exit status between the lab's guest
 * and its host, over one virtio port. A port alone would not do: it can be
 * opened only once, has no end of file, and is no terminal.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <pwd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* As with env(1), this status means that the wrapper failed. */
#define LAB_FAILED 125

/*
 * The first three are the streams' own descriptors, and an empty one ends its
 * stream. The guest answers each piece of input with FRAME_TAKEN, so that input
 * which the command does not read never blocks the link.
 */
enum frame_type {
	FRAME_IN,
	FRAME_OUT,
	FRAME_ERR,
	FRAME_TAKEN,
	FRAME_READY,
	FRAME_START,
	FRAME_EXIT
};

struct frame {
	uint32_t type;
	uint32_t size;
	union {
		char data[32768 - 8];
		/* Which of the host's streams are a terminal, and its size. */
		struct {
			bool is_terminal[3];
			struct winsize window;
		} start;
		int status;
	};
};

static int link_fd;
static struct termios saved_terminal;

/* Posted on the host when the guest can take input, and in the guest when there is some. */
static sem_t input_turn;
static atomic_bool stream_failed;

/* The user's streams may be non-blocking. */
static ssize_t transfer(int fd, void *data, size_t size, bool writing)
{
	ssize_t done;

	while ((done = writing ? write(fd, data, size) : read(fd, data, size)) < 0 &&
	       errno == EAGAIN)
		poll(&(struct pollfd){ fd, writing ? POLLOUT : POLLIN }, 1, -1);
	return done;
}

static bool transfer_all(int fd, void *data, size_t size, bool writing)
{
	while (size) {
		ssize_t done = transfer(fd, data, size, writing);

		if (done <= 0)
			return false;
		data = (char *)data + done;
		size -= done;
	}
	return true;
}

static void send_frame(struct frame *frame, enum frame_type type, size_t size)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	frame->type = type;
	frame->size = size;
	pthread_mutex_lock(&lock);
	transfer_all(link_fd, frame, offsetof(struct frame, data) + size, true);
	pthread_mutex_unlock(&lock);
}

static bool receive_frame(struct frame *frame)
{
	return transfer_all(link_fd, frame, offsetof(struct frame, data), false) &&
	       frame->size <= sizeof(frame->data) &&
	       transfer_all(link_fd, frame->data, frame->size, false);
}

/* Returns as read() does. */
static ssize_t forward(int fd, enum frame_type type)
{
	struct frame frame;
	ssize_t size = transfer(fd, frame.data, sizeof(frame.data), false);

	if (size > 0)
		send_frame(&frame, type, size);
	return size;
}

static void host_stream_failed(const char *name)
{
	if (!atomic_exchange(&stream_failed, true))
		warn("%s", name);
}

static void *host_forward_input(void *unused)
{
	struct frame end;
	ssize_t size;

	while ((size = forward(STDIN_FILENO, FRAME_IN)) > 0)
		sem_wait(&input_turn);
	/* nohup(1) leaves an input that cannot be read, and so does a terminal in the background. */
	if (size < 0 && errno != EBADF && !isatty(STDIN_FILENO))
		host_stream_failed("standard input");
	send_frame(&end, FRAME_IN, 0);
	return NULL;
}

static void host_restore_terminal(void)
{
	tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
}

/* Keys go to the guest's terminal untouched, so that Ctrl-C reaches the command. */
static void host_start(struct frame *frame)
{
	bool interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
	bool foreground = !isatty(STDIN_FILENO) || tcgetpgrp(STDIN_FILENO) == getpgrp();
	struct termios raw;
	pthread_t thread;

	for (int fd = 0; fd < 3; fd++)
		frame->start.is_terminal[fd] = interactive && foreground && isatty(fd);
	if (frame->start.is_terminal[STDIN_FILENO]) {
		ioctl(STDIN_FILENO, TIOCGWINSZ, &frame->start.window);
		tcgetattr(STDIN_FILENO, &saved_terminal);
		atexit(host_restore_terminal);
		raw = saved_terminal;
		cfmakeraw(&raw);
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	}
	send_frame(frame, FRAME_START, sizeof(frame->start));
	pthread_create(&thread, NULL, host_forward_input, NULL);
}

static int host_main(const char *socket_path, const char *status_path)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	struct frame frame;

	/* In the background, reading the terminal then ends the input instead of the lab. */
	signal(SIGTTIN, SIG_IGN);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", socket_path);
	link_fd = socket(AF_UNIX, SOCK_STREAM, 0);
	if (link_fd < 0)
		err(EXIT_FAILURE, "socket");
	while (connect(link_fd, (struct sockaddr *)&address, sizeof(address)))
		usleep(10000);

	while (receive_frame(&frame)) {
		if (frame.type == FRAME_READY) {
			host_start(&frame);
		} else if (frame.type == FRAME_TAKEN) {
			sem_post(&input_turn);
		} else if (frame.type == FRAME_EXIT) {
			dprintf(creat(status_path, 0600), "%d\n",
				stream_failed ? LAB_FAILED : frame.status);
			return EXIT_SUCCESS;
		} else if (!transfer_all((int)frame.type, frame.data, frame.size, true)) {
			if (errno != EPIPE)
				host_stream_failed("standard output");
			/* The command should learn that nobody reads this any more. */
			send_frame(&frame, frame.type, 0);
		}
	}
	return EXIT_FAILURE;
}

/* The relay's ends of the command's streams. */
static int streams[3];

static struct frame input;

/* Replacing a descriptor closes it without freeing its number under another thread. */
static void guest_close_stream(enum frame_type type)
{
	int null = open("/dev/null", O_RDWR);

	if (null < 0)
		err(EXIT_FAILURE, "/dev/null");
	dup2(null, streams[type]);
	close(null);
}

static void *guest_feed_input(void *unused)
{
	struct frame taken;

	while (!sem_wait(&input_turn) && input.size &&
	       transfer_all(streams[FRAME_IN], input.data, input.size, true))
		send_frame(&taken, FRAME_TAKEN, 0);
	guest_close_stream(FRAME_IN);
	return NULL;
}

static void *guest_receive(void *unused)
{
	struct frame frame;

	while (receive_frame(&frame)) {
		if (frame.type == FRAME_IN) {
			memcpy(&input, &frame, offsetof(struct frame, data) + frame.size);
			sem_post(&input_turn);
		} else if (frame.type <= FRAME_ERR) {
			guest_close_stream(frame.type);
		}
	}
	return NULL;
}

static _Noreturn void guest_exec(const int ends[3], const struct passwd *user, char **argv)
{
	signal(SIGPIPE, SIG_DFL);
	setsid();
	for (int fd = 0; fd < 3; fd++) {
		/* Lets the command open /dev/stdout and the like. */
		if (ends[fd] < 0 || dup2(ends[fd], fd) < 0 ||
		    fchown(fd, user->pw_uid, user->pw_gid))
			err(LAB_FAILED, "connecting the command");
	}
	ioctl(STDIN_FILENO, TIOCSCTTY, 0);
	closefrom(3);

	if (initgroups(user->pw_name, user->pw_gid) || setgid(user->pw_gid) || setuid(user->pw_uid))
		err(LAB_FAILED, "becoming %s", user->pw_name);
	execvp(argv[0], argv);
	err(errno == ENOENT ? 127 : 126, "%s", argv[0]);
}

static pid_t guest_spawn(const struct frame *frame, const struct passwd *user, char **argv)
{
	int master, slave, ends[3], pair[2];
	pid_t pid;

	if (openpty(&master, &slave, NULL, NULL, &frame->start.window))
		err(EXIT_FAILURE, "openpty");
	for (int fd = 0; fd < 3; fd++) {
		if (frame->start.is_terminal[fd]) {
			streams[fd] = fd == STDERR_FILENO ? -1 : dup(master);
			ends[fd] = dup(slave);
		} else if (!pipe(pair)) {
			streams[fd] = pair[fd == STDIN_FILENO];
			ends[fd] = pair[fd != STDIN_FILENO];
		} else {
			err(EXIT_FAILURE, "pipe");
		}
	}

	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!pid)
		guest_exec(ends, user, argv);
	for (int fd = 0; fd < 3; fd++)
		close(ends[fd]);
	return pid;
}

/* Ends with the command and its pending output, whatever it has left running. */
static void guest_forward_output(pid_t pid)
{
	struct pollfd fds[] = {
		{ pidfd_open(pid, 0), POLLIN },
		{ streams[FRAME_OUT], POLLIN },
		{ streams[FRAME_ERR], POLLIN },
	};
	int timeout = -1, rounds_left = 64;

	while (rounds_left && poll(fds, 3, timeout) > 0) {
		for (int type = FRAME_OUT; type <= FRAME_ERR; type++)
			if (fds[type].revents && forward(fds[type].fd, type) <= 0)
				fds[type].fd = -1;
		if (fds[0].revents) {
			fds[0].fd = -1;
			timeout = 0;
		}
		rounds_left -= !timeout;
	}
}

static int guest_main(const char *port, const char *user_name, char **argv)
{
	const struct passwd *user = getpwnam(user_name);
	struct frame frame;
	pthread_t thread;
	int status;
	pid_t pid;

	link_fd = open(port, O_RDWR);
	if (link_fd < 0 || !user)
		err(EXIT_FAILURE, "%s for %s", port, user_name);
	send_frame(&frame, FRAME_READY, 0);
	if (!receive_frame(&frame))
		errx(EXIT_FAILURE, "the host has gone");

	pid = guest_spawn(&frame, user, argv);
	pthread_create(&thread, NULL, guest_receive, NULL);
	pthread_create(&thread, NULL, guest_feed_input, NULL);
	guest_forward_output(pid);
	waitpid(pid, &status, 0);
	frame.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	send_frame(&frame, FRAME_EXIT, sizeof(frame.status));
	return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	signal(SIGPIPE, SIG_IGN);
	sem_init(&input_turn, 0, 0);
	if (argc == 4 && !strcmp(argv[1], "host"))
		return host_main(argv[2], argv[3]);
	if (argc >= 5 && !strcmp(argv[1], "guest"))
		return guest_main(argv[2], argv[3], argv + 4);
	errx(EXIT_FAILURE, "usage: host SOCKET STATUS-FILE, or guest PORT USER COMMAND...");
}
