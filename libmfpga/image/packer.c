// SPDX-License-Identifier: MIT
/* Gathers the parts of an image file. */
#include <stdlib.h>
#include <sys/param.h>

#include "error.h"
#include "file.h"
#include "packer.h"
#include "records.h"

/* The top four bits are the revision of the silicon. */
#define IDCODE_MASK 0x0fffffff
/* More than the container adds to each part. */
#define MEMBER_OVERHEAD 4096
#define KERNELS_OFFSET (sizeof(struct mfpga_desc_header) + sizeof(struct mfpga_desc_image))

int mfpga_image_packer_create(const char *name, struct mfpga_image_packer **packer)
{
	if (!is_record_name(name))
		return fail(
			-EINVAL,
			"an image's name has 1 to %d ASCII characters and no spaces, unlike '%s'",
			MFPGA_DESC_NAME_SIZE - 1, name);
	*packer = calloc(1, sizeof(**packer));
	if (!*packer)
		return fail_no_memory();
	memcpy((*packer)->name, name, strlen(name) + 1);
	return 0;
}

void packer_truncate(struct mfpga_image_packer *packer, unsigned int part_count)
{
	while (packer->part_count > part_count)
		free((void *)packer->parts[--packer->part_count].span.bytes);
}

void mfpga_image_packer_free(struct mfpga_image_packer *packer)
{
	if (!packer)
		return;
	packer_truncate(packer, 0);
	pool_free(&packer->pool);
	free(packer);
}

int mfpga_image_packer_connect(struct mfpga_image_packer *packer, const char *text)
{
	struct connection *connection = pool_alloc(&packer->pool, 1, sizeof(*connection));
	char *copy = pool_printf(&packer->pool, "%s", text), *equals, *dot;

	if (!connection || !copy)
		return -ENOMEM;
	equals = strchr(copy, '=');
	dot = strchr(copy, '.');
	if (!equals || !dot || dot == copy || dot + 1 >= equals || !equals[1])
		return fail(-EINVAL, "expected KERNEL.ARGUMENT=BANK, found '%s'", text);
	*dot = *equals = 0;
	*connection = (struct connection){ packer->connections, copy, dot + 1, equals + 1 };
	packer->connections = connection;
	return 0;
}

/* Returns 1 if the part is wanted, 0 if it is there already, or a negative errno. */
static int admit(const struct mfpga_image_packer *packer, const struct part *part)
{
	size_t total = part->span.size + MEMBER_OVERHEAD;
	char uuid[UUID_TEXT_SIZE];

	for (const struct part *old = packer->parts; old < packer->parts + packer->part_count;
	     old++) {
		total += old->span.size + MEMBER_OVERHEAD;
		if (part_compare(part, old))
			continue;
		if (old->span.size == part->span.size &&
		    !memcmp(old->span.bytes, part->span.bytes, part->span.size))
			return 0;
		format_uuid(uuid, part->image.shell);
		return fail(-EEXIST, "the image has another part for region %u of shell %s",
			    le32toh(part->image.region), uuid);
	}
	if (packer->part_count == MAX_PARTS || total > MAX_FILE_SIZE)
		return fail(-EFBIG, "an image holds at most %d parts and %zu MiB", MAX_PARTS,
			    MAX_FILE_SIZE >> 20);
	return 1;
}

/* Takes over the bytes, also on failure. */
static int keep(struct mfpga_image_packer *packer, uint8_t *bytes, size_t size,
		const struct mfpga_desc_image *image)
{
	struct part part = { { bytes, size }, *image };
	int status = admit(packer, &part);

	if (status > 0)
		packer->parts[packer->part_count++] = part;
	else
		free(bytes);
	return MIN(status, 0);
}

static int check_bitstream(const struct mfpga_image_shell *shell,
			   const struct mfpga_image_file *file)
{
	bool wants_amd = shell->loader == MFPGA_DESC_HWICAP || shell->loader == MFPGA_DESC_HBICAP;
	const struct bitstream *bitstream = &file->bitstream;
	uint32_t idcode = le32toh(shell->identity.idcode);

	if (file->aws_image)
		return fail(-EOPNOTSUPP, "it holds no bitstream, only the name of AWS's %s",
			    file->aws_image);
	if (!bitstream->payload.size)
		return fail(-EINVAL, "it holds no bitstream");
	if (bitstream->payload.size > (size_t)MFPGA_DESC_MAX_BITSTREAM)
		return fail(-EFBIG, "the bitstream is larger than the limit of %d MiB",
			    MFPGA_DESC_MAX_BITSTREAM >> 20);
	if (wants_amd == (file->format == MFPGA_IMAGE_RBF))
		return fail(-EINVAL, "wrong device: expected %s bitstream for %s, found %s",
			    wants_amd ? "an AMD" : "an Altera", shell->identity.part,
			    wants_amd ? "an .rbf" : "an AMD one");
	if (!wants_amd)
		return 0;
	if ((bitstream->idcode ^ idcode) & IDCODE_MASK)
		return fail(-EINVAL, "wrong device: expected IDCODE 0x%08x (%s), found 0x%08x (%s)",
			    idcode, shell->identity.part, bitstream->idcode,
			    file->device ?: "no name");
	if (!bitstream->partial)
		return fail(-EINVAL, "expected a partial bitstream, found a full one");
	return 0;
}

static int check_xclbin(const struct mfpga_image_shell *shell, const struct mfpga_image_file *file)
{
	char uuid[UUID_TEXT_SIZE];

	format_uuid(uuid, shell->identity.uuid);
	if (file->shell_uuid && strcmp(file->shell_uuid, uuid) != 0)
		return fail(-EINVAL, "wrong shell: expected interface UUID %s, found %s", uuid,
			    file->shell_uuid);
	if (file->has_clearing_bitstream)
		return fail(-EOPNOTSUPP, "it has a clearing bitstream, which mfpga cannot load");
	return 0;
}

static int check_metadata(const struct mfpga_image_file *bitstream,
			  const struct mfpga_image_file *metadata)
{
	if (bitstream->format == MFPGA_IMAGE_XCLBIN)
		return metadata ? fail(-EINVAL, "an xclbin brings its own kernel XML") : 0;
	if (!metadata)
		return fail(-EINVAL, "a bitstream needs kernel XML to describe its kernels");
	if (metadata->format != MFPGA_IMAGE_KERNEL_XML)
		return fail(-EINVAL, "%s is not kernel XML", metadata->name);
	return 0;
}

static int make_part(struct mfpga_image_packer *packer, const struct target *target,
		     const struct bitstream *bitstream, const struct design *design)
{
	size_t size, padded = roundup(bitstream->payload.size, sizeof(uint32_t));
	const struct mfpga_desc_shell *identity = &target->shell->identity;
	uint8_t *bytes = calloc(1, (size_t)MFPGA_DESC_MAX_SIZE + padded);
	struct mfpga_desc_image image = {
		.record = { htole16(MFPGA_DESC_IMAGE), htole16(sizeof(image)) },
		.idcode = bitstream->idcode ? htole32(bitstream->idcode) : identity->idcode,
		.region = htole32(target->region - target->shell->regions),
		.bitstream_size = htole32(padded),
	};
	int status;

	if (!bytes)
		return fail_no_memory();
	status = compose_kernels(target, design, bytes + KERNELS_OFFSET,
				 (size_t)MFPGA_DESC_MAX_SIZE - KERNELS_OFFSET);
	if (status < 0) {
		free(bytes);
		return status;
	}
	size = KERNELS_OFFSET + status;
	memcpy(bytes + size, bitstream->payload.bytes, bitstream->payload.size);

	memcpy(image.shell, identity->uuid, sizeof(image.shell));
	memcpy(image.name, packer->name, sizeof(image.name));
	image.bitstream_crc = htole32(checksum((struct span){ bytes + size, padded }));
	memcpy(bytes + sizeof(struct mfpga_desc_header), &image, sizeof(image));
	records_seal(bytes, size);
	return keep(packer, bytes, size + padded, &image);
}

int mfpga_image_packer_add(struct mfpga_image_packer *packer, const struct mfpga_image_shell *shell,
			   unsigned int region, const struct mfpga_image_file *bitstream,
			   const struct mfpga_image_file *metadata, const uint64_t *base)
{
	struct target target = { .shell = shell, .connections = packer->connections };
	int error;

	if (region >= shell->region_count)
		return fail(-EINVAL, "no such region: expected 0 to %u, found %u",
			    shell->region_count - 1, region);
	error = check_bitstream(shell, bitstream) ?: check_xclbin(shell, bitstream);
	error = error ?: check_metadata(bitstream, metadata);
	if (error)
		return fail_in(error, "%s", bitstream->name);

	metadata = metadata ?: bitstream;
	target.region = &shell->regions[region];
	if (base)
		target.base = *base;
	else if (metadata->design.linked)
		target.base = le64toh(target.region->window.offset);
	error = make_part(packer, &target, &bitstream->bitstream, &metadata->design);
	return error ? fail_in(error, "%s", error == -EEXIST ? bitstream->name : metadata->name) :
		       0;
}

int mfpga_image_packer_merge(struct mfpga_image_packer *packer, const struct mfpga_image_file *file)
{
	unsigned int before = packer->part_count;
	int error = file_require_packed(file);

	if (error)
		return error;
	for (unsigned int i = 0; i < file->part_count; i++) {
		const struct part *part = &file->parts[i];
		uint8_t *bytes = malloc(part->span.size);

		if (bytes)
			memcpy(bytes, part->span.bytes, part->span.size);
		error = bytes ? keep(packer, bytes, part->span.size, &part->image) :
				fail_no_memory();
		if (error) {
			packer_truncate(packer, before);
			return fail_in(error, "%s", file->name);
		}
	}
	return 0;
}

static int compare_parts(const void *a, const void *b)
{
	return part_compare(a, b);
}

int mfpga_image_packer_write(const struct mfpga_image_packer *packer, FILE *stream)
{
	struct part *parts;
	int error;

	if (!packer->part_count)
		return fail(-EINVAL, "the image has no part");
	for (const struct connection *at = packer->connections; at; at = at->next)
		if (!at->used)
			return fail(
				-EINVAL,
				"cannot connect %s.%s: no kernel that is being packed has that buffer",
				at->kernel, at->arg);

	parts = calloc(packer->part_count, sizeof(*parts));
	if (!parts)
		return fail_no_memory();
	memcpy(parts, packer->parts, packer->part_count * sizeof(*parts));
	qsort(parts, packer->part_count, sizeof(*parts), compare_parts);
	error = container_write(parts, packer->part_count, stream);
	free(parts);
	return error;
}
