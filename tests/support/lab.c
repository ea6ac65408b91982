// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "lab.h"

#define PAGE 4096

static uint64_t counter(const char *reply, const char *name)
{
	const char *at = strstr(reply, name);

	must(at);
	return strtoull(at + strlen(name), NULL, 10);
}

/* Changes a board's settings, and returns its counters. */
struct lab_counters lab_set(unsigned int board, const char *settings)
{
	char reply[512] = "";
	size_t size = 0;
	int port;

	/* Only one process can have the port open. */
	while ((port = open("/dev/mfpga-emu", O_RDWR | O_CLOEXEC)) < 0 && errno == EBUSY)
		usleep(1000);
	must(port >= 0 && dprintf(port, "%u %s\n", board, settings) > 0);
	while (!strchr(reply, '\n')) {
		ssize_t got = read(port, reply + size, sizeof(reply) - 1 - size);

		must(got > 0);
		size += got;
	}
	close(port);
	if (strncmp(reply, "ok", 2) != 0)
		errx(1, "the emulator says: %s", reply);

	return (struct lab_counters){
		.reads = counter(reply, " reads="),
		.writes = counter(reply, " writes="),
		.interrupts = counter(reply, " interrupts="),
		.descriptors = counter(reply, " descriptors="),
		.fetches = counter(reply, " fetches="),
		.h2c_bytes = counter(reply, " h2c-bytes="),
		.c2h_bytes = counter(reply, " c2h-bytes="),
		.copy_bytes = counter(reply, " copy-bytes="),
		.peer_bytes = counter(reply, " peer-bytes="),
		.loads = counter(reply, " loads="),
		.launches = counter(reply, " launches="),
		.kernel_crashes = counter(reply, " kernel-crashes="),
		.ddr_resident = counter(reply, " ddr-resident="),
		.late_ns = counter(reply, " late-ns="),
	};
}

struct lab_counters lab_counters(unsigned int board)
{
	return lab_set(board, "");
}

struct lab_counters lab_counters_since(unsigned int board, const struct lab_counters *before)
{
	struct lab_counters now = lab_counters(board);

	now.reads -= before->reads;
	now.writes -= before->writes;
	now.interrupts -= before->interrupts;
	now.descriptors -= before->descriptors;
	now.fetches -= before->fetches;
	now.h2c_bytes -= before->h2c_bytes;
	now.c2h_bytes -= before->c2h_bytes;
	now.copy_bytes -= before->copy_bytes;
	now.peer_bytes -= before->peer_bytes;
	now.loads -= before->loads;
	now.launches -= before->launches;
	now.kernel_crashes -= before->kernel_crashes;
	now.late_ns -= before->late_ns;
	return now;
}

/* A switch takes the first two buses for its own ports. */
const char *lab_slot(unsigned int board)
{
	static __thread char slot[24];
	bool has_switch = !access("/sys/bus/pci/devices/0000:01:00.0/pci_bus", F_OK);

	snprintf(slot, sizeof(slot), "0000:%02x:00.0", board + (has_switch ? 3 : 1));
	return slot;
}

/* A node's number changes when its board is bound again while it is still open. */
static const char *node_path(unsigned int board)
{
	static __thread char path[96];
	glob_t found;

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/accel/*", lab_slot(board));
	must(!glob(path, 0, NULL, &found));
	snprintf(path, sizeof(path), "/dev/accel/%s", basename(found.gl_pathv[0]));
	globfree(&found);
	return path;
}

int lab_open(unsigned int board)
{
	int fd = open(node_path(board), O_RDWR | O_CLOEXEC);

	must(fd >= 0);
	return fd;
}

bool lab_write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, text, strlen(text)) > 0;

	if (fd >= 0)
		close(fd);
	return written;
}

void lab_unbind(unsigned int board)
{
	must(lab_write_file("/sys/bus/pci/drivers/mfpga/unbind", lab_slot(board)));
}

bool lab_bind(unsigned int board)
{
	if (!lab_write_file("/sys/bus/pci/drivers/mfpga/bind", lab_slot(board)))
		return false;
	must(!chown(node_path(board), 0, LAB_UID) && !chmod(node_path(board), 0660));
	return true;
}

/* Gives up root for good. Any id may open the boards, through the lab's group. */
void lab_become(unsigned int uid)
{
	if (getuid() == uid)
		return;
	must(!setgroups(0, NULL) && !setgid(LAB_UID) && !setuid(uid));
	must(!prctl(PR_SET_DUMPABLE, 1));
}

/* A number from the environment, whose MFPGA_ variables the lab passes on. */
uint64_t lab_setting(const char *name, uint64_t fallback)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 0) : fallback;
}

int64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

/* The high half of a 128-bit product mixes well, and costs the emulated CPU little. */
static uint64_t random_next(uint64_t *seed)
{
	__uint128_t product;

	*seed += 0x9e3779b97f4a7c15;
	product = (__uint128_t)*seed * (*seed ^ 0xd6e8feb86659fd93);
	return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_next(seed) % limit;
}

void random_fill(uint64_t *seed, void *data, size_t size)
{
	uint64_t word;
	size_t at;

	for (at = 0; at + sizeof(word) <= size; at += sizeof(word)) {
		word = random_next(seed);
		memcpy((char *)data + at, &word, sizeof(word));
	}
	word = random_next(seed);
	memcpy((char *)data + at, &word, size - at);
}

void *random_bytes(uint64_t seed, size_t size)
{
	void *data = malloc(size);

	must(data);
	random_fill(&seed, data, size);
	return data;
}

/* Memory in which a page seldom follows its neighbour physically, for munmap(). */
void *scattered_pages(size_t size)
{
	const size_t pages = howmany(size, PAGE), stride = 7;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(memory != MAP_FAILED && !madvise(memory, size, MADV_NOHUGEPAGE));
	for (size_t first = 0; first < stride; first++)
		for (size_t page = first; page < pages; page += stride)
			memory[page * PAGE] = 1;
	return memory;
}
