// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <linux/udmabuf.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <xf86drm.h>

#include "sharing.h"

const struct pair pairs[PAIRS] = {
	{ SMALL_BAR, LARGE_BAR }, { LARGE_BAR, NO_BAR },    { NO_BAR, SMALL_BAR },
	{ NO_BAR, OTHER_NO_BAR }, { SMALL_BAR, SMALL_BAR }, { NO_BAR, NO_BAR },
};

void become_root(bool root)
{
	must(!seteuid(root ? 0 : LAB_UID));
}

int export(struct mfpga_buffer *buffer, unsigned int board)
{
	int fd = mfpga_buffer_export(buffer, board);

	ok(fd < 0);
	return fd;
}

struct mfpga_buffer *import(int fd)
{
	struct mfpga_buffer *buffer;

	ok(mfpga_buffer_import(context, fd, &buffer));
	return buffer;
}

int route_of(const struct pair *pair)
{
	int route = mfpga_board_route(mfpga_context_board(context, pair->from),
				      mfpga_context_board(context, pair->to), NULL);

	ok(route < 0);
	return route;
}

void copy_all(struct mfpga_queue *queue, struct mfpga_buffer *to, struct mfpga_buffer *from)
{
	ok(mfpga_enqueue_copy(queue, to, 0, from, 0, MFPGA_TO_END, NULL, NULL));
	ok(mfpga_queue_finish(queue));
}

static int open_as_root(const char *path)
{
	int fd;

	become_root(true);
	fd = open(path, O_RDWR | O_CLOEXEC);
	must(fd >= 0);
	become_root(false);
	return fd;
}

int new_udmabuf(size_t size)
{
	int device = open_as_root("/dev/udmabuf"), pages = memfd_create("pages", MFD_ALLOW_SEALING);
	struct udmabuf_create args = { pages, UDMABUF_FLAGS_CLOEXEC, 0, size };
	int fd;

	must(!ftruncate(pages, (off_t)size) && !fcntl(pages, F_ADD_SEALS, F_SEAL_SHRINK));
	fd = ioctl(device, UDMABUF_CREATE, &args);
	must(fd >= 0);
	close(pages);
	close(device);
	return fd;
}

int new_heap_buffer(size_t size)
{
	struct dma_heap_allocation_data args = { .len = size, .fd_flags = O_RDWR | O_CLOEXEC };
	int device = open_as_root("/dev/dma_heap/system");

	must(!ioctl(device, DMA_HEAP_IOCTL_ALLOC, &args));
	close(device);
	return (int)args.fd;
}

int open_vgem(void)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(seteuid(0) || execlp("modprobe", "modprobe", "vgem", NULL));
	must(waitpid(child, &status, 0) == child && !status);
	return open_as_root("/dev/dri/card0");
}

int new_vgem_buffer(size_t size)
{
	struct drm_mode_create_dumb args = { .height = size / 4096, .width = 4096, .bpp = 8 };
	int device = open_vgem(), fd;

	must(!drmIoctl(device, DRM_IOCTL_MODE_CREATE_DUMB, &args));
	must(!drmPrimeHandleToFD(device, args.handle, DRM_CLOEXEC | DRM_RDWR, &fd));
	close(device);
	return fd;
}

/* To sync, udmabuf maps longer segments than its own device allows, and a debug kernel warns. */
static void sync_unless_udmabuf(int fd, uint64_t flags)
{
	char path[64], info[512] = "";
	int file;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", fd);
	file = open(path, O_RDONLY | O_CLOEXEC);
	must(read(file, info, sizeof(info) - 1) > 0 && !close(file));
	if (!strstr(info, "udmabuf"))
		must(!drmIoctl(fd, DMA_BUF_IOCTL_SYNC,
			       &(struct dma_buf_sync){ flags | DMA_BUF_SYNC_RW }));
}

char *begin_access(int fd)
{
	char *mapping =
		mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	must(mapping != MAP_FAILED);
	sync_unless_udmabuf(fd, DMA_BUF_SYNC_START);
	return mapping;
}

void end_access(int fd, char *mapping)
{
	sync_unless_udmabuf(fd, DMA_BUF_SYNC_END);
	must(!munmap(mapping, lseek(fd, 0, SEEK_END)));
}

/* The process has a fixture of its own, and any failure ends it. */
pid_t start_process(void (*run)(void *), void *arg)
{
	pid_t child = fork();

	must(child >= 0);
	if (child)
		return child;
	must(!prctl(PR_SET_PDEATHSIG, SIGKILL) && !setenv("CMOCKA_TEST_ABORT", "1", 1));
	signal(SIGSEGV, SIG_DFL);
	signal(SIGBUS, SIG_DFL);
	set_up(NULL);
	run(arg);
	_exit(tear_down(NULL));
}

struct fd_message {
	struct msghdr header;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
};

static struct cmsghdr *prepare_message(struct fd_message *message)
{
	*message = (struct fd_message){ { .msg_control = message->control,
					  .msg_controllen = sizeof(message->control) } };
	return (struct cmsghdr *)message->control;
}

/* The socket is one of datagrams. */
void send_fd(int socket, int fd)
{
	struct fd_message message;
	struct cmsghdr *control = prepare_message(&message);

	*control = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(control), &fd, sizeof(fd));
	must(!sendmsg(socket, &message.header, 0));
}

int receive_fd(int socket)
{
	struct fd_message message;
	struct cmsghdr *control = prepare_message(&message);
	int fd;

	must(!recvmsg(socket, &message.header, 0) && control->cmsg_type == SCM_RIGHTS);
	memcpy(&fd, CMSG_DATA(control), sizeof(fd));
	return fd;
}
