// SPDX-License-Identifier: MIT
/* Folders and streams, for builds and their cache. */
#include <ftw.h>
#include <sys/stat.h>

#include "program.h"

#define MAX_OPEN_FOLDERS 16

/* Makes the folders that lead to a file, beyond the first @known bytes. */
void make_parents(char *path, size_t known)
{
	for (char *slash = path + known; (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(path, 0700);
		*slash = '/';
	}
}

bool close_written(FILE *stream)
{
	return stream && !(ferror(stream) | fclose(stream));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	return remove(path);
}

void remove_tree(const char *path)
{
	nftw(path, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
