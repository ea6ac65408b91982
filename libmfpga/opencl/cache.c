// SPDX-License-Identifier: MIT
/*
 * Images that have been built before. An entry holds all that its image depends on,
 * so its name need only be a hint. The cache is an aid: its failures are misses.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "program.h"

#define MAX_TOTAL ((off_t)4 << 30)
#define SUFFIX ".build"

/* It is followed by the key, the log and the image. */
struct entry {
	uint64_t key_size, log_size, image_size;
	uint64_t image_crc;
};

static bool find_folder(char folder[PATH_MAX])
{
	const char *own = secure_getenv("MFPGA_CACHE"), *common = secure_getenv("XDG_CACHE_HOME");
	const char *home = secure_getenv("HOME");

	if (own)
		return *own && snprintf(folder, PATH_MAX, "%s", own) < PATH_MAX;
	if (common && *common)
		return snprintf(folder, PATH_MAX, "%s/mfpga", common) < PATH_MAX;
	return home && *home && snprintf(folder, PATH_MAX, "%s/.cache/mfpga", home) < PATH_MAX;
}

static unsigned long checksum(struct bytes bytes)
{
	return crc32_z(0, (const unsigned char *)bytes.data, bytes.size);
}

static bool find_entry(struct bytes key, char folder[PATH_MAX], char path[PATH_MAX])
{
	return find_folder(folder) && snprintf(path, PATH_MAX, "%s/%08lx-%zx" SUFFIX, folder,
					       checksum(key), key.size) < PATH_MAX;
}

static bool unpack(const char *file, size_t size, struct bytes key, FILE *out, FILE *log)
{
	const struct entry *entry = (const void *)file;
	const char *rest = file + sizeof(*entry);
	struct bytes image;

	size -= sizeof(*entry);
	if (entry->key_size != key.size || entry->log_size > size || entry->image_size > size ||
	    key.size + entry->log_size + entry->image_size != size ||
	    memcmp(rest, key.data, key.size) != 0)
		return false;
	image = (struct bytes){ rest + key.size + entry->log_size, entry->image_size };
	if (checksum(image) != entry->image_crc)
		return false;
	fwrite(rest + key.size, 1, entry->log_size, log);
	fwrite(image.data, 1, image.size, out);
	return true;
}

/* A bitstream can take over the machine, so another user's entry is never taken. */
bool cache_read(struct bytes key, FILE *out, FILE *log)
{
	char folder[PATH_MAX], path[PATH_MAX], *file = MAP_FAILED;
	int fd = find_entry(key, folder, path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	struct stat status;
	bool found = false;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status) && status.st_uid == geteuid() &&
	    (size_t)status.st_size > sizeof(struct entry))
		file = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (file != MAP_FAILED) {
		found = unpack(file, status.st_size, key, out, log);
		munmap(file, status.st_size);
	}
	if (found)
		futimens(fd, NULL);
	close(fd);
	return found;
}

/* Removes the entry that was used longest ago, if there is too much. Returns whether it did. */
static bool trim(const char *path)
{
	DIR *folder = opendir(path);
	const int fd = folder ? dirfd(folder) : -1;
	char oldest[NAME_MAX + 1] = "";
	const struct dirent *entry;
	time_t time = 0;
	off_t total = 0;
	bool removed;

	while (fd >= 0 && (entry = readdir(folder))) {
		struct stat status;

		if (!strstr(entry->d_name, SUFFIX) || fstatat(fd, entry->d_name, &status, 0))
			continue;
		total += status.st_size;
		if (!*oldest || status.st_mtime < time) {
			time = status.st_mtime;
			snprintf(oldest, sizeof(oldest), "%s", entry->d_name);
		}
	}
	removed = total > MAX_TOTAL && !unlinkat(fd, oldest, 0);
	if (folder)
		closedir(folder);
	return removed;
}

void cache_write(struct bytes key, struct bytes image, const char *log)
{
	const struct entry entry = { key.size, strlen(log), image.size, checksum(image) };
	char folder[PATH_MAX], path[PATH_MAX], draft[PATH_MAX + sizeof(".XXXXXX")];
	FILE *out;
	int fd;

	if (!find_entry(key, folder, path))
		return;
	make_parents(path, 0);
	snprintf(draft, sizeof(draft), "%s.XXXXXX", path);
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return;
	out = fdopen(fd, "w");
	if (out) {
		fwrite(&entry, sizeof(entry), 1, out);
		fwrite(key.data, 1, key.size, out);
		fputs(log, out);
		fwrite(image.data, 1, image.size, out);
	}
	if (!close_written(out) || rename(draft, path))
		unlink(draft);
	if (!out)
		close(fd);
	while (trim(folder))
		;
}
