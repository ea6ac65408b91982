// SPDX-License-Identifier: MIT
/* Hands sources and objects to a board's toolchain, in a folder of their own. */
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct job {
	const struct request *request;
	char folder[PATH_MAX];
	/* Of the files to build. It ends with NULL. */
	char **paths;
	size_t count;
};

static int refuse(const struct job *job, const char *subject)
{
	fprintf(job->request->log, "%s: %s\n", subject, strerrordesc_np(errno));
	return -EIO;
}

/* Returns the path, for free(), or NULL. */
static char *put_file(const struct job *job, const char *name, const char *head, struct bytes body)
{
	char *path;
	FILE *out;

	if (asprintf(&path, "%s/%s", job->folder, name) < 0)
		return NULL;
	make_parents(path, strlen(job->folder));
	/* Of two headers with one name, the first counts. */
	out = fopen(path, "wxe");
	if (out) {
		fputs(head, out);
		fwrite(body.data, 1, body.size, out);
	}
	if (out ? close_written(out) : errno == EEXIST)
		return path;
	refuse(job, path);
	free(path);
	return NULL;
}

static int add_input(struct job *job, const char *suffix, const char *head, struct bytes body)
{
	char **paths = (char **)reallocarray((void *)job->paths, job->count + 2, sizeof(char *));
	char name[32];

	if (!paths)
		return -ENOMEM;
	job->paths = paths;
	snprintf(name, sizeof(name), "input%zu%s", job->count, suffix);
	paths[job->count + 1] = NULL;
	paths[job->count] = put_file(job, name, head, body);
	return paths[job->count++] ? 0 : -EIO;
}

static void forget_inputs(struct job *job)
{
	while (job->count)
		free(job->paths[--job->count]);
}

static struct bytes text_of(const char *source)
{
	if (!strncmp(source, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		source += strlen(BYTE_ORDER_MARK);
	return (struct bytes){ source, strlen(source) };
}

static int add_source(struct job *job)
{
	const struct request *request = job->request;

	/* Beside the source, a header is found before any of the same name. */
	for (cl_uint i = 0; i < request->header_count; i++) {
		const char *name = request->header_names[i];
		char *path;

		if (!*name || strstr(name, "..")) {
			fprintf(request->log, "a header cannot be named '%s'\n", name);
			return -ENOEXEC;
		}
		path = put_file(job, name, "", text_of(request->headers[i]->source));
		if (!path)
			return -EIO;
		free(path);
	}
	return add_input(job, ".cl", "#line 1 \"program.cl\"\n", text_of(request->source));
}

/* Passes on what libmfpga-image has just returned, and frees the log. */
static void note_outcome(const struct job *job, int ret, char *log)
{
	fputs(log ?: "", job->request->log);
	if (ret && ret != -ENODATA)
		fprintf(job->request->log, "%s\n", mfpga_image_error());
	free(log);
}

static int compile(struct job *job, char **object, size_t *size)
{
	const struct options *options = job->request->options;
	const char **words = (const char **)calloc(options->count + 3, sizeof(char *));
	FILE *out = open_memstream(object, size);
	char own[PATH_MAX + sizeof("-I")], *log;
	int ret = words && out ? add_source(job) : -ENOMEM;

	if (!ret) {
		snprintf(own, sizeof(own), "-I%s", job->folder);
		words[0] = own;
		memcpy((void *)(words + 1), (void *)options->words,
		       options->count * sizeof(char *));
		words[options->count + 1] = "-I.";
		ret = mfpga_image_shell_compile(job->request->device->shell, words, job->paths[0],
						out, &log);
		note_outcome(job, ret, log);
	}
	forget_inputs(job);
	free((void *)words);
	return close_written(out) ? ret : -ENOMEM;
}

static int run_toolchain(const struct job *job, const char **options, struct bytes key, FILE *out)
{
	struct mfpga_image_packer *packer = NULL;
	char *image = NULL, *log = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&image, &size);
	int ret = stream ? mfpga_image_packer_create("opencl", &packer) : -ENOMEM;

	ret = ret   ?:
		      mfpga_image_packer_build(packer, job->request->device->shell, options,
					       (const char *const *)job->paths, &log);
	ret = ret ?: mfpga_image_packer_write(packer, stream);
	if (!close_written(stream))
		ret = -ENOMEM;
	if (!ret) {
		cache_write(key, (struct bytes){ image, size }, log);
		fwrite(image, 1, size, out);
	}
	mfpga_image_packer_free(packer);
	free(image);
	note_outcome(job, ret, log);
	if (ret != -ENODATA)
		return ret;
	bundle_begin(out, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
	return 0;
}

static void describe_tools(FILE *key, cl_device_id device, const char **options)
{
	struct bytes description;
	struct stat status = {};

	stat(device->toolchain, &status);
	fprintf(key, "%s %jd %jd.%ld%c", device->toolchain, (intmax_t)status.st_size,
		(intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, 0);
	description.data = mfpga_board_description(device->board, &description.size);
	bundle_add(key, description);
	for (; options && *options; options++)
		fprintf(key, "%s%c", *options, 0);
	fputc(0, key);
}

static int add_objects(struct job *job, FILE *key, struct bytes own)
{
	int ret = own.data ? add_input(job, ".o", "", own) : 0;

	if (own.data)
		bundle_add(key, own);
	for (cl_uint i = 0; i < job->request->input_count; i++) {
		for (struct bytes object = {};
		     !ret && bundle_next(job->request->inputs[i], &object);) {
			bundle_add(key, object);
			ret = add_input(job, ".o", "", object);
		}
	}
	return ret;
}

/* A source with an object is no longer needed. */
static int make_image(struct job *job, struct bytes object, FILE *out)
{
	const struct request *request = job->request;
	const char **options = request->source ? request->options->words : NULL;
	char *key = NULL;
	size_t size = 0;
	FILE *stream = open_memstream(&key, &size);
	int ret;

	if (!stream)
		return -ENOMEM;
	describe_tools(stream, request->device, options);
	if (request->source && !object.data) {
		fputs(request->source, stream);
		ret = add_source(job);
	} else {
		ret = add_objects(job, stream, object);
	}
	if (!close_written(stream))
		ret = -ENOMEM;
	if (!ret && !cache_read((struct bytes){ key, size }, out, request->log))
		ret = run_toolchain(job, options, (struct bytes){ key, size }, out);
	free(key);
	return ret;
}

/* What such a source means is known only once it has been compiled. */
static bool may_read_files(const struct request *request)
{
	return strstr(request->source, "include") || strstr(request->source, "import");
}

static int make(struct job *job, FILE *out)
{
	const struct request *request = job->request;
	const bool executable = request->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
	char *object = NULL;
	size_t size = 0;
	int ret = 0;

	if (request->source && (!executable || may_read_files(request)))
		ret = compile(job, &object, &size);
	if (!ret && executable) {
		ret = make_image(job, (struct bytes){ object, size }, out);
	} else if (!ret) {
		bundle_begin(out, request->type);
		if (object)
			bundle_add(out, (struct bytes){ object, size });
		for (cl_uint i = 0; i < request->input_count; i++)
			for (struct bytes each = {}; bundle_next(request->inputs[i], &each);)
				bundle_add(out, each);
	}
	free(object);
	return ret;
}

/* Writes the binary. Returns 0, -EINVAL for bad options, or another negative errno. */
int compiler_run(const struct request *request, FILE *out)
{
	const char *temporary = secure_getenv("TMPDIR");
	struct job job = { request };
	int ret;

	snprintf(job.folder, sizeof(job.folder), "%s/mfpga-opencl-XXXXXX",
		 temporary && *temporary ? temporary : P_tmpdir);
	if (!mkdtemp(job.folder))
		return refuse(&job, job.folder);
	ret = make(&job, out);
	forget_inputs(&job);
	free((void *)job.paths);
	remove_tree(job.folder);
	return ret;
}
