// SPDX-License-Identifier: GPL-2.0-only
/**
 * DOC: Images
 *
 * All that a load needs is checked, allocated and mapped when a handle is made.
 * Equal bytes give the same image, so a region that one process has loaded need not
 * be loaded again for the next.
 *
 * A bitstream can rewrite the shell, and so reach host memory. Raw bytes therefore
 * need CAP_SYS_RAWIO, or the administrator's leave for the board. What the
 * administrator has installed is open to all, and is read by the firmware loader so
 * that the caller never has a hand on it.
 */
#include <linux/crc32.h>
#include <linux/ctype.h>
#include <linux/firmware.h>
#include <linux/security.h>
#include <linux/uio.h>
#include <linux/vmalloc.h>

#include <drm/drm_file.h>

#include "device.h"
#include "hostmem.h"
#include "image.h"
#include "ioctl.h"
#include "region.h"

static_assert(MFPGA_PROBLEM_SIZE == DRM_MFPGA_PROBLEM_SIZE);

#define refuse(problem, error, ...) (snprintf(problem, MFPGA_PROBLEM_SIZE, __VA_ARGS__), error)

static void image_free(struct kref *ref)
{
	struct mfpga_image *image = container_of(ref, struct mfpga_image, ref);

	scoped_guard(mutex, &image->mdev->images_lock)
		list_del(&image->node);
	for (unsigned int i = 0; i < image->records.kernel_count; i++)
		kfree(image->kernels[i]);
	mfpga_hostmem_put(image->bitstream.host);
	vfree(image->bitstream.words);
	mfpga_records_free(&image->records);
	kfree(image);
}

/* May sleep. */
void mfpga_image_put(struct mfpga_image *image)
{
	if (image)
		kref_put(&image->ref, image_free);
}

struct mfpga_image *mfpga_image_lookup(struct mfpga_file *file, u32 handle)
{
	struct mfpga_image *image;

	xa_lock(&file->images);
	image = xa_load(&file->images, handle);
	if (image)
		kref_get(&image->ref);
	xa_unlock(&file->images);
	return image;
}

static int read_description(struct mfpga_image *image, struct iov_iter *from, char *problem)
{
	struct mfpga_records *records = &image->records;
	const size_t total = iov_iter_count(from);
	struct mfpga_desc_header header;

	if (total < sizeof(header))
		return refuse(problem, -EINVAL, "expected at least %zu bytes, found %zu",
			      sizeof(header), total);
	if (!copy_from_iter_full(&header, sizeof(header), from))
		return -EFAULT;

	/* The parser says what is wrong with a size that is out of range. */
	records->size = clamp_t(size_t, le32_to_cpu(header.size), sizeof(header),
				min_t(size_t, total, MFPGA_DESC_MAX_SIZE));
	records->bytes = kvmalloc(records->size, GFP_KERNEL_ACCOUNT);
	if (!records->bytes)
		return -ENOMEM;
	memcpy(records->bytes, &header, sizeof(header));
	return copy_from_iter_full(records->bytes + sizeof(header), records->size - sizeof(header),
				   from) ?
		       0 :
		       -EFAULT;
}

static int read_bitstream(struct mfpga_image *image, struct iov_iter *from,
			  const struct mfpga_desc_image *record, char *problem)
{
	const size_t size = le32_to_cpu(record->bitstream_size);
	struct mfpga_loader *loader = image->mdev->loader;
	struct mfpga_bitstream *bitstream = &image->bitstream;

	if (size != iov_iter_count(from))
		return refuse(problem, -EINVAL, "expected a bitstream of %zu bytes, found %zu",
			      size, iov_iter_count(from));
	bitstream->count = size / sizeof(u32);
	bitstream->words = vmalloc_huge(size, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!bitstream->words)
		return -ENOMEM;
	if (!copy_from_iter_full(bitstream->words, size, from))
		return -EFAULT;
	/* Nobody has checked an installed file since it was written. */
	if (!user_backed_iter(from) &&
	    le32_to_cpu(record->bitstream_crc) != ~crc32_le(~0, (u8 *)bitstream->words, size))
		return refuse(problem, -EINVAL, "the bitstream has the wrong checksum");
	return loader->ops->prepare(loader, bitstream, problem);
}

static int read_image(struct mfpga_image *image, struct iov_iter *from, char *problem)
{
	const struct mfpga_desc_image *record;
	int ret;

	ret = read_description(image, from, problem);
	if (!ret)
		ret = mfpga_description_parse_image(image->mdev, &image->records, &record, problem);
	if (ret)
		return ret;
	image->region = le32_to_cpu(record->region);
	return read_bitstream(image, from, record, problem);
}

static int read_raw(struct mfpga_image *image, const struct drm_mfpga_image_create *args,
		    char *problem)
{
	struct iov_iter from;
	int ret;

	if (!READ_ONCE(image->mdev->allow_raw_images) && !capable(CAP_SYS_RAWIO))
		return refuse(
			problem, -EPERM,
			"a bitstream can take over the machine, so only an installed one may be loaded without CAP_SYS_RAWIO or allow_raw_images");
	if (security_locked_down(LOCKDOWN_PCI_ACCESS))
		return refuse(problem, -EPERM, "the kernel is locked down");
	if (args->size > MFPGA_DESC_MAX_SIZE + MFPGA_DESC_MAX_BITSTREAM)
		return refuse(problem, -E2BIG, "larger than 512 MiB");
	ret = import_ubuf(ITER_SOURCE, u64_to_user_ptr(args->pointer), args->size, &from);
	if (ret)
		return ret;
	return read_image(image, &from, problem);
}

static bool name_is_safe(const char *name, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!name[i] || !isascii(name[i]) || !(isalnum(name[i]) || strchr("._+-", name[i])))
			return false;
	return length && name[0] != '.';
}

static int read_installed(struct mfpga_image *image, const struct drm_mfpga_image_create *args,
			  char *problem)
{
	struct mfpga_device *mdev = image->mdev;
	char name[MFPGA_DESC_NAME_SIZE] = "", path[2 * MFPGA_DESC_NAME_SIZE];
	const struct firmware *file;
	struct iov_iter from;
	struct kvec bytes;
	int ret;

	if (args->size < sizeof(name) &&
	    copy_from_user(name, u64_to_user_ptr(args->pointer), args->size))
		return -EFAULT;
	if (args->size >= sizeof(name) || !name_is_safe(name, args->size))
		return refuse(problem, -EINVAL, "not a name that an image can have");
	if (args->region >= mdev->desc.region_count)
		return refuse(problem, -ENOEXEC, "the board has %u regions",
			      mdev->desc.region_count);

	snprintf(path, sizeof(path), "mfpga/images/%s/%16phN-%u.bin", name, mdev->desc.shell->uuid,
		 args->region);
	ret = request_firmware_direct(&file, path, mdev->drm.dev);
	if (ret)
		return refuse(problem, ret, "no firmware file %s can be read", path);
	bytes = (struct kvec){ (void *)file->data, file->size };
	iov_iter_kvec(&from, ITER_SOURCE, &bytes, 1, file->size);
	ret = read_image(image, &from, problem);
	release_firmware(file);
	return ret;
}

static bool are_equal(const struct mfpga_image *a, const struct mfpga_image *b)
{
	/* The description has the bitstream's size. */
	return a->records.size == b->records.size &&
	       !memcmp(a->records.bytes, b->records.bytes, a->records.size) &&
	       !memcmp(a->bitstream.words, b->bitstream.words, a->bitstream.count * sizeof(u32));
}

static int make_loadable(struct mfpga_image *image)
{
	struct mfpga_bitstream *bitstream = &image->bitstream;
	struct mfpga_device *mdev = image->mdev;
	struct mfpga_hostmem *host;

	for (unsigned int i = 0; i < image->records.kernel_count; i++) {
		const struct mfpga_kernel_info *info = image->records.kernels[i];

		image->kernels[i] = mfpga_kernel_create(info, mdev->regions[image->region]->regs +
								      info->window.offset);
		if (!image->kernels[i])
			return -ENOMEM;
	}
	if (!mdev->desc.loader.data_size)
		return 0;

	host = mfpga_hostmem_map_vmalloc(mdev, bitstream->words, bitstream->count * sizeof(u32));
	if (IS_ERR(host))
		return PTR_ERR(host);
	bitstream->host = host;
	return 0;
}

/* Returns a reference to an equal image, which is this one if there was none. */
static struct mfpga_image *intern(struct mfpga_image *image)
{
	static atomic64_t last_id;
	struct mfpga_device *mdev = image->mdev;
	struct mfpga_image *other;
	int ret;

	guard(mutex)(&mdev->images_lock);
	list_for_each_entry(other, &mdev->images, node)
		if (are_equal(other, image) && kref_get_unless_zero(&other->ref))
			return other;

	ret = make_loadable(image);
	if (ret)
		return ERR_PTR(ret);
	image->id = atomic64_inc_return(&last_id);
	list_add(&image->node, &mdev->images);
	kref_get(&image->ref);
	return image;
}

static int add_handle(struct mfpga_file *file, struct mfpga_image *read,
		      struct drm_mfpga_image_create *args)
{
	struct mfpga_image *image = intern(read);
	int ret;

	if (IS_ERR(image))
		return PTR_ERR(image);
	args->id = image->id;
	ret = xa_alloc(&file->images, &args->handle, image, XA_LIMIT(1, DRM_MFPGA_MAX_IMAGES),
		       GFP_KERNEL_ACCOUNT);
	if (ret)
		mfpga_image_put(image);
	return ret == -EBUSY ? -EMFILE : ret;
}

int mfpga_ioctl_image_create(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct drm_mfpga_image_create *args = data;
	char problem[MFPGA_PROBLEM_SIZE] = "";
	struct mfpga_image *image;
	int ret;

	if (args->flags & ~DRM_MFPGA_IMAGE_INSTALLED || args->pad)
		return -EINVAL;
	image = kzalloc_obj(*image, GFP_KERNEL_ACCOUNT);
	if (!image)
		return -ENOMEM;
	kref_init(&image->ref);
	image->mdev = to_mfpga_device(drm);
	INIT_LIST_HEAD(&image->node);

	ret = args->flags ? read_installed(image, args, problem) : read_raw(image, args, problem);
	if (!ret && image->region != args->region)
		ret = refuse(problem, -ENOEXEC, "expected region %u, found %u", args->region,
			     image->region);
	ret = ret ?: add_handle(drm_file->driver_priv, image, args);
	mfpga_image_put(image);

	if (ret && args->problem &&
	    copy_to_user(u64_to_user_ptr(args->problem), problem, sizeof(problem)))
		return -EFAULT;
	return ret;
}

int mfpga_ioctl_image_destroy(struct drm_device *drm, void *data, struct drm_file *drm_file)
{
	struct mfpga_file *file = drm_file->driver_priv;
	struct drm_mfpga_image_destroy *args = data;
	struct mfpga_image *image;

	if (args->pad)
		return -EINVAL;
	image = xa_erase(&file->images, args->handle);
	mfpga_image_put(image);
	return image ? 0 : -ENOENT;
}

void mfpga_image_close_all(struct mfpga_file *file)
{
	struct mfpga_image *image;
	unsigned long handle;

	xa_for_each(&file->images, handle, image)
		mfpga_image_put(image);
	xa_destroy(&file->images);
}

static ssize_t allow_raw_images_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct mfpga_device *mdev = dev_get_drvdata(dev);

	return sysfs_emit(text, "%d\n", READ_ONCE(mdev->allow_raw_images));
}

static ssize_t allow_raw_images_store(struct device *dev, struct device_attribute *attr,
				      const char *text, size_t size)
{
	struct mfpga_device *mdev = dev_get_drvdata(dev);
	bool allow;

	if (kstrtobool(text, &allow))
		return -EINVAL;
	if (!capable(CAP_SYS_RAWIO))
		return -EPERM;
	WRITE_ONCE(mdev->allow_raw_images, allow);
	return size;
}
static DEVICE_ATTR_RW(allow_raw_images);

static struct attribute *image_attrs[] = { &dev_attr_allow_raw_images.attr, NULL };
static const struct attribute_group image_group = { .attrs = image_attrs };
const struct attribute_group *mfpga_image_groups[] = { &image_group, NULL };
