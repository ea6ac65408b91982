// SPDX-License-Identifier: MIT
/* Runs a shell's toolchain, and packs what it leaves. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "blob.h"
#include "error.h"
#include "packer.h"

#define PREFIX "mfpga-toolchain-"
/* Of a longer log, the end is kept: that is where a tool says why it stopped. */
#define MAX_LOG_SIZE (16 << 20)

struct build {
	struct pool pool;
	const struct mfpga_image_shell *shell;
	bool compile_only;
	char program[PATH_MAX];
	char *folder, *shell_path, *output, *log_path;
};

static bool try_folder(char program[PATH_MAX], const char *folder, int length, const char *name)
{
	struct stat status;

	return length &&
	       snprintf(program, PATH_MAX, "%.*s/" PREFIX "%s", length, folder, name) < PATH_MAX &&
	       !access(program, X_OK) && !stat(program, &status) && S_ISREG(status.st_mode);
}

static int find_program(const struct mfpga_image_shell *shell, char program[PATH_MAX])
{
	const char *name = shell->identity.toolchain, *path = secure_getenv("PATH") ?: "";

	if (!is_plain_name(name))
		return fail(-EINVAL, "'%s' cannot be the name of a toolchain", name);
	if (try_folder(program, LIBEXEC_DIR, strlen(LIBEXEC_DIR), name))
		return 0;
	for (; *path; path += *path == ':') {
		int length = (int)strcspn(path, ":");

		if (try_folder(program, path, length, name))
			return 0;
		path += length;
	}
	return fail(-ENOENT, "%s needs the toolchain " PREFIX "%s, which is not in %s or on PATH",
		    shell->board.name, name, LIBEXEC_DIR);
}

int mfpga_image_shell_find_toolchain(const struct mfpga_image_shell *shell, char **path)
{
	char program[PATH_MAX];
	int error = find_program(shell, program);

	if (error || !path)
		return error;
	*path = strdup(program);
	return *path ? 0 : fail_no_memory();
}

static int check_words(const char *const *options, const char *const *sources)
{
	for (; options && *options; options++)
		if (**options != '-' || !(*options)[1] || !strcmp(*options, "--"))
			return fail(-EINVAL, "'%s' is not an option", *options);
	if (!*sources)
		return fail(-EINVAL, "there is no source to build");
	for (; *sources; sources++)
		if (access(*sources, R_OK))
			return fail_system(*sources);
	return 0;
}

static int write_shell(const struct build *build)
{
	FILE *stream;
	char *json;
	int error = shell_describe(build->shell, &json);

	if (error)
		return error;
	stream = fopen(build->shell_path, "wxe");
	if (!stream || (fprintf(stream, "%s\n", json) < 0) | fclose(stream))
		error = fail_system(build->shell_path);
	free(json);
	return error;
}

/* The paths are absolute, as a toolchain may well change its folder. */
static int prepare(struct build *build)
{
	const char *temporary = secure_getenv("TMPDIR");
	char resolved[PATH_MAX], *folder;

	temporary = temporary && *temporary ? temporary : P_tmpdir;
	if (!realpath(temporary, resolved))
		return fail_system(temporary);
	folder = pool_printf(&build->pool, "%s/mfpga-build-XXXXXX", resolved);
	if (!folder)
		return -ENOMEM;
	build->folder = mkdtemp(folder);
	if (!build->folder)
		return fail_system(temporary);

	build->shell_path = pool_printf(&build->pool, "%s/shell.json", folder);
	build->output = pool_printf(&build->pool, "%s/out", folder);
	build->log_path = pool_printf(&build->pool, "%s/log", folder);
	if (!build->shell_path || !build->output || !build->log_path)
		return -ENOMEM;
	return mkdir(build->output, 0700) ? fail_system(build->output) : write_shell(build);
}

static size_t count_words(const char *const *words)
{
	size_t count = 0;

	while (words && words[count])
		count++;
	return count;
}

static const char **make_arguments(struct build *build, const char *const *options,
				   const char *const *sources)
{
	size_t count = count_words(options) + count_words(sources) + 6;
	const char **argv = (const char **)pool_alloc(&build->pool, count, sizeof(*argv));
	const char **at = argv;

	if (!argv)
		return NULL;
	*at++ = build->program;
	*at++ = build->shell_path;
	*at++ = build->output;
	if (build->compile_only)
		*at++ = "-c";
	while (options && *options)
		*at++ = *options++;
	*at++ = "--";
	while (*sources)
		*at++ = *sources++;
	return argv;
}

/* The toolchain gets none of the caller's files or blocked signals. Returns an errno. */
static int spawn(const char **argv, int log, pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int error;

	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawn_file_actions_init(&actions);

	error = posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
	error = error ?: posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
	error = error ?: posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
	error = error ?: posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
	error = error ?: posix_spawn(pid, *argv, &actions, &attributes, (char **)argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error;
}

static int execute(const char **argv, int log)
{
	int status;
	pid_t pid;
	int error = spawn(argv, log, &pid);

	if (error)
		return fail(-error, "cannot run %s: %s", *argv, strerrordesc_np(error));
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return fail_system("cannot wait for the toolchain");
	if (WIFSIGNALED(status))
		return fail(-ENOEXEC, "%s was killed by signal %d", basename(*argv),
			    WTERMSIG(status));
	if (WEXITSTATUS(status) == EX_USAGE)
		return fail(-EINVAL, "%s refused an option", basename(*argv));
	if (WEXITSTATUS(status) == EX_NOINPUT)
		return fail(-ENODATA, "%s found no kernel", basename(*argv));
	if (WEXITSTATUS(status))
		return fail(-ENOEXEC, "%s failed with status %d", basename(*argv),
			    WEXITSTATUS(status));
	return 0;
}

static char *read_log(int fd)
{
	off_t end = lseek(fd, 0, SEEK_END), size = MIN(end, MAX_LOG_SIZE);
	char *text = end < 0 ? NULL : calloc(1, size + 1);

	if (text && pread(fd, text, size, end - size) < 0)
		*text = 0;
	return text;
}

/* The log is a file, as a pipe would stay open in a daemon that the toolchain starts. */
static int run_logged(const struct build *build, const char **argv, char **log)
{
	int fd = open(build->log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600), error;

	if (fd < 0)
		return fail_system(build->log_path);
	error = execute(argv, fd);
	*log = read_log(fd);
	close(fd);
	return error ?: *log ? 0 : fail_no_memory();
}

/* The file stays NULL if the toolchain left none of that name. */
static int open_output(struct build *build, const char *stem, const char *suffix,
		       struct mfpga_image_file **file)
{
	const char *path = pool_printf(&build->pool, "%s/%s.%s", build->output, stem, suffix);

	if (!path)
		return -ENOMEM;
	return access(path, F_OK) ? 0 : mfpga_image_file_open(path, file);
}

static int pack_region(struct mfpga_image_packer *packer, struct build *build, unsigned int region)
{
	static const char *const suffixes[] = { "xclbin", "bit", "bin", "rbf" };
	struct mfpga_image_file *bitstream = NULL, *metadata = NULL;
	char stem[32];
	int error = 0;

	snprintf(stem, sizeof(stem), "region%u", region);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes) && !bitstream && !error; i++)
		error = open_output(build, stem, suffixes[i], &bitstream);
	if (!bitstream)
		return error;
	if (mfpga_image_file_format(bitstream) != MFPGA_IMAGE_XCLBIN) {
		error = open_output(build, stem, "xml", &metadata);
		if (!error && !metadata)
			error = open_output(build, "kernel", "xml", &metadata);
	}
	if (!error)
		error = mfpga_image_packer_add(packer, build->shell, region, bitstream, metadata,
					       NULL);
	mfpga_image_file_free(metadata);
	mfpga_image_file_free(bitstream);
	return error;
}

static int pack_output(struct mfpga_image_packer *packer, struct build *build)
{
	unsigned int before = packer->part_count;
	int error = 0;

	for (unsigned int i = 0; i < build->shell->region_count && !error; i++)
		error = pack_region(packer, build, i);
	if (!error && packer->part_count == before)
		error = fail(-ENOEXEC, "it left no regionN.xclbin, .bit, .bin or .rbf");
	if (!error)
		return 0;
	packer_truncate(packer, before);
	return fail_in(error, "%s", basename(build->program));
}

static bool has_part_for(const struct mfpga_image_packer *packer,
			 const struct mfpga_image_shell *shell)
{
	for (unsigned int i = 0; i < packer->part_count; i++)
		if (!memcmp(packer->parts[i].image.shell, shell->identity.uuid, UUID_SIZE))
			return true;
	return false;
}

static int run(struct build *build, const char *const *options, const char *const *sources,
	       char **log)
{
	int error = check_words(options, sources);
	const char **argv;

	error = error ?: find_program(build->shell, build->program);
	error = error ?: prepare(build);
	if (error)
		return error;
	argv = make_arguments(build, options, sources);
	if (!argv)
		return -ENOMEM;
	return log ? run_logged(build, argv, log) : execute(argv, STDERR_FILENO);
}

static void clean_up(struct build *build)
{
	if (build->folder)
		remove_tree(build->folder);
	pool_free(&build->pool);
}

int mfpga_image_packer_build(struct mfpga_image_packer *packer,
			     const struct mfpga_image_shell *shell, const char *const *options,
			     const char *const *sources, char **log)
{
	struct build build = { .shell = shell };
	int error;

	if (log)
		*log = NULL;
	if (has_part_for(packer, shell))
		return 0;
	error = run(&build, options, sources, log) ?: pack_output(packer, &build);
	clean_up(&build);
	return error;
}

static int copy_object(struct build *build, FILE *stream)
{
	const char *path = pool_printf(&build->pool, "%s/object.o", build->output);
	struct blob blob;
	int error = path ? blob_load(&blob, path) : -ENOMEM;

	if (error)
		return fail_in(-ENOEXEC, "%s", basename(build->program));
	if (fwrite(blob.span.bytes, 1, blob.span.size, stream) != blob.span.size)
		error = fail_system("cannot write the object");
	blob_free(&blob);
	return error;
}

int mfpga_image_shell_compile(const struct mfpga_image_shell *shell, const char *const *options,
			      const char *source, FILE *stream, char **log)
{
	struct build build = { .shell = shell, .compile_only = true };
	int error;

	if (log)
		*log = NULL;
	error = run(&build, options, (const char *[]){ source, NULL }, log);
	error = error ?: copy_object(&build, stream);
	clean_up(&build);
	return error;
}
