// SPDX-License-Identifier: MIT
/*
 * The images that the administrator has installed, where the driver looks for them. Each
 * is a folder, which is made and unmade under a name that no image can have.
 */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "describe.h"
#include "error.h"
#include "file.h"

#define DEFAULT_FIRMWARE "/lib/firmware"
#define FOLDER_MODE 0755
#define FILE_MODE 0644

struct store {
	char root[PATH_MAX], image[PATH_MAX], aside[PATH_MAX];
};

static int join(char path[PATH_MAX], const char *folder, const char *name)
{
	if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
		return fail(-ENAMETOOLONG, "the firmware folder's name is too long");
	return 0;
}

static int find_root(char root[PATH_MAX], const char *firmware)
{
	if (firmware && !*firmware)
		return fail(-EINVAL, "the firmware folder's name is empty");
	return join(root, firmware ?: DEFAULT_FIRMWARE, "mfpga/images");
}

static int store_init(struct store *store, const char *firmware, const char *name)
{
	int error;

	if (!is_plain_name(name))
		return fail(
			-EINVAL,
			"bad name '%s': expected 1 to %d letters, digits, '.', '_', '+' and '-', not starting with '.'",
			name, MFPGA_DESC_NAME_SIZE - 1);
	error = find_root(store->root, firmware);
	error = error ?: join(store->image, store->root, name);
	return error ?: join(store->aside, store->root, ".aside-XXXXXX");
}

static int fail_change(const char *path)
{
	int error = fail_system(path);

	if (error == -EACCES || error == -EPERM)
		return fail_in(error, "only the administrator may install and remove images");
	return error;
}

/* Folders that exist keep their modes. */
static int make_folders(char *path)
{
	for (char *end = path; *end;) {
		char after;
		int error = 0;

		end = strchrnul(end + 1, '/');
		after = *end;
		*end = 0;
		if (mkdir(path, FOLDER_MODE) ? errno != EEXIST : chmod(path, FOLDER_MODE))
			error = fail_change(path);
		*end = after;
		if (error)
			return error;
	}
	return 0;
}

static int write_part(const char *folder, const struct part *part)
{
	char name[PART_FILE_NAME_SIZE], path[PATH_MAX];
	FILE *stream;
	int error;

	part_file_name(part, name);
	error = join(path, folder, name);
	if (error)
		return error;
	stream = fopen(path, "wxe");
	if (!stream)
		return fail_change(path);
	if (fwrite(part->span.bytes, part->span.size, 1, stream) != 1 || fflush(stream) ||
	    fchmod(fileno(stream), FILE_MODE) || fsync(fileno(stream)))
		error = fail_change(path);
	fclose(stream);
	return error;
}

/* After an exchange, the old image is what lies aside. */
static int publish(const struct store *store)
{
	if (chmod(store->aside, FOLDER_MODE))
		return fail_change(store->aside);
	if (!rename(store->aside, store->image))
		return 0;
	if ((errno != ENOTEMPTY && errno != EEXIST) ||
	    renameat2(AT_FDCWD, store->aside, AT_FDCWD, store->image, RENAME_EXCHANGE))
		return fail_change(store->image);
	return 0;
}

int mfpga_image_store_install(const char *firmware, const char *name,
			      const struct mfpga_image_file *file)
{
	struct store store;
	int error = file_require_packed(file);

	error = error ?: store_init(&store, firmware, name);
	error = error ?: make_folders(store.root);
	if (error)
		return error;
	if (!mkdtemp(store.aside))
		return fail_change(store.root);
	for (unsigned int i = 0; i < file->part_count && !error; i++)
		error = write_part(store.aside, &file->parts[i]);
	error = error ?: publish(&store);
	remove_tree(store.aside);
	return error;
}

int mfpga_image_store_remove(const char *firmware, const char *name)
{
	struct store store;
	int error = store_init(&store, firmware, name);

	if (error)
		return error;
	if (access(store.image, F_OK) && errno == ENOENT)
		return fail(-ENOENT, "no image named %s is installed in %s", name, store.root);
	if (!mkdtemp(store.aside))
		return fail_change(store.root);
	if (rename(store.image, store.aside))
		error = fail_change(store.image);
	remove_tree(store.aside);
	return error;
}

typedef int entry_fn(struct json_object *array, const char *path, const char *name);

static int is_plain_entry(const struct dirent *entry)
{
	return is_plain_name(entry->d_name);
}

static int describe_entries(struct json_object *array, const char *folder, entry_fn *describe)
{
	struct dirent **entries;
	int error = 0, count = scandir(folder, &entries, is_plain_entry, versionsort);

	if (count < 0)
		return errno == ENOENT ? 0 : fail_system(folder);
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX];

		error = error ?: join(path, folder, entries[i]->d_name);
		error = error ?: describe(array, path, entries[i]->d_name);
		free(entries[i]);
	}
	free((void *)entries);
	return error;
}

static int describe_installed_part(struct json_object *parts, const char *path, const char *name)
{
	char expected[PART_FILE_NAME_SIZE] = "";
	struct mfpga_image_file *file;
	int error = mfpga_image_file_open(path, &file);

	if (error)
		return error;
	if (file->part_count && file->parts->span.size == file->blob.span.size && !file->gzipped)
		part_file_name(file->parts, expected);
	if (!strcmp(name, expected))
		describe_part(put_object(parts, NULL), file->parts);
	else
		error = fail(-EINVAL, "%s: not the region image that its name says", path);
	mfpga_image_file_free(file);
	return error;
}

/* One damaged image must not hide the others. */
static int describe_image(struct json_object *images, const char *path, const char *name)
{
	struct json_object *image = put_object(images, NULL);
	int error;

	put_text(image, "name", name);
	error = describe_entries(put_array(image, "parts"), path, describe_installed_part);
	if (error)
		put_text(image, "error", mfpga_image_error());
	return error == -ENOMEM ? error : 0;
}

int mfpga_image_store_describe(const char *firmware, char **json)
{
	struct json_object *images;
	char root[PATH_MAX];
	int error = find_root(root, firmware);

	if (error)
		return error;
	images = json_begin(json_type_array);
	error = describe_entries(images, root, describe_image);
	if (!error)
		return json_end(images, json);
	json_object_put(images);
	return error;
}
