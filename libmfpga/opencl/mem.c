// SPDX-License-Identifier: MIT
/* The life of buffers and sub-buffers, and what a command needs of them. */
#include <sys/mman.h>

#include "kernel.h"

/* It is a root without any storage yet. */
cl_mem mem_new(cl_context context, cl_mem_flags flags, size_t size)
{
	cl_mem mem = calloc(1, sizeof(*mem));

	if (!mem)
		return NULL;
	object_init(&mem->object, MEM);
	pthread_mutex_init(&mem->lock, NULL);
	object_get(context);
	mem->context = context;
	mem->flags = flags;
	mem->root = mem;
	mem->settled = !(flags & CL_MEM_USE_HOST_PTR);
	mem->size = size;
	return mem;
}

static void free_storage(cl_mem root)
{
	struct mapping *mapping;

	while ((mapping = LIST_FIRST(&root->mappings))) {
		LIST_REMOVE(mapping, link);
		free(mapping);
	}
	if (root->host && !(root->flags & CL_MEM_USE_HOST_PTR))
		munmap(root->host, root->size);
	mfpga_event_free(root->upload);
	mfpga_buffer_free(root->buffer);
}

static void destroy(cl_mem mem)
{
	farewell_run(&mem->farewells, mem);
	if (mem->root == mem)
		free_storage(mem);
	else
		clReleaseMemObject(mem->root);
	clReleaseContext(mem->context);
	pthread_mutex_destroy(&mem->lock);
	free(mem->properties);
	object_free(mem);
}

static void destroy_now_idle(struct mfpga_event *idle, int error, void *mem)
{
	in_callback = true;
	mfpga_event_free(idle);
	destroy(mem);
}

/* Host memory, and those who are told of the end, must outlast the buffer's commands. */
static void destroy_when_idle(cl_mem mem)
{
	struct mfpga_event *idle = NULL;

	if ((mem->host || mem->farewells.latest) && mfpga_buffer_watch(mem->buffer, &idle))
		return;
	if (idle)
		mfpga_event_on_end(idle, destroy_now_idle, mem);
	else
		destroy(mem);
}

cl_int clRetainMemObject(cl_mem memobj)
{
	return object_retain(memobj, MEM, CL_INVALID_MEM_OBJECT);
}

cl_int clReleaseMemObject(cl_mem memobj)
{
	if (!is_a(memobj, MEM))
		return CL_INVALID_MEM_OBJECT;
	if (!object_put(memobj))
		return CL_SUCCESS;
	if (memobj->bindings)
		kernels_forget(memobj);
	destroy_when_idle(memobj);
	return CL_SUCCESS;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, void (*pfn_notify)(cl_mem, void *),
					void *user_data)
{
	if (!is_a(memobj, MEM))
		return CL_INVALID_MEM_OBJECT;
	return farewell_add(&memobj->farewells, pfn_notify, user_data);
}

static cl_uint count_mappings(cl_mem mem)
{
	const struct mapping *mapping;
	cl_uint count = 0;

	pthread_mutex_lock(&mem->root->lock);
	LIST_FOREACH(mapping, &mem->root->mappings, link)
		count += mapping->mem == mem;
	pthread_mutex_unlock(&mem->root->lock);
	return count;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size,
			  void *param_value, size_t *param_value_size_ret)
{
	const struct reply reply = { param_value_size, param_value, param_value_size_ret };

	if (!is_a(memobj, MEM))
		return CL_INVALID_MEM_OBJECT;
	switch (param_name) {
	case CL_MEM_TYPE:
		return reply_as(&reply, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
	case CL_MEM_FLAGS:
		return reply_as(&reply, cl_mem_flags, memobj->flags);
	case CL_MEM_SIZE:
		return reply_as(&reply, size_t, memobj->size);
	case CL_MEM_HOST_PTR:
		return reply_handle(&reply, memobj->flags & CL_MEM_USE_HOST_PTR ?
						    memobj->root->host + memobj->offset :
						    NULL);
	case CL_MEM_MAP_COUNT:
		return reply_as(&reply, cl_uint, count_mappings(memobj));
	case CL_MEM_REFERENCE_COUNT:
		return reply_as(&reply, cl_uint, memobj->object.refs);
	case CL_MEM_CONTEXT:
		return reply_handle(&reply, memobj->context);
	case CL_MEM_ASSOCIATED_MEMOBJECT:
		return reply_handle(&reply, memobj->root == memobj ? NULL : memobj->root);
	case CL_MEM_OFFSET:
		return reply_as(&reply, size_t, memobj->offset);
	case CL_MEM_USES_SVM_POINTER:
		return reply_as(&reply, cl_bool, CL_FALSE);
	case CL_MEM_PROPERTIES:
		return reply_bytes(&reply, memobj->properties,
				   memobj->property_count * sizeof(cl_mem_properties));
	default:
		return CL_INVALID_VALUE;
	}
}

/* Starts to give a buffer its first contents, on a device that can hold it. */
int mem_upload(cl_mem root, unsigned int device, const void *data, struct mfpga_event **event)
{
	cl_context context = root->context;

	while (context->devices[device]->largest_buffer < root->size)
		device = (device + 1) % context->device_count;
	return mfpga_enqueue_write(context->uploads[device], root->buffer, 0, data, root->size,
				   NULL, event);
}

bool command_check_mem(struct command *command, cl_mem mem, unsigned int use)
{
	const cl_mem_flags refusals =
		(use & HOST_READS ? CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS : 0) |
		(use & HOST_WRITES ? CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS : 0);

	return command_require(command, is_a(mem, MEM), CL_INVALID_MEM_OBJECT) &&
	       command_require(command, mem->context == command->queue->context,
			       CL_INVALID_CONTEXT) &&
	       command_require(command, !(mem->flags & refusals), CL_INVALID_OPERATION);
}

bool command_check_range(struct command *command, cl_mem mem, size_t offset, size_t size,
			 unsigned int use)
{
	return command_check_mem(command, mem, use) &&
	       command_require(command, offset <= mem->size && size <= mem->size - offset,
			       CL_INVALID_VALUE);
}

/* Returns whether it is yet to start. One that has failed stays with the context, as it may be in use. */
static bool review_upload(cl_mem root)
{
	int ret;

	if (!root->upload || !mfpga_event_time(root->upload, MFPGA_TIME_ENDED))
		return !root->upload;
	ret = mfpga_event_wait(root->upload, 0);
	root->settled = !ret;
	return context_check(root->context, ret);
}

/*
 * Comes after all checks, and before the first step. The program's own memory goes to
 * a board only now, since that tells which board, and many programs fill it late.
 * Returns whether this command has sent it.
 */
bool command_use(struct command *command, cl_mem mem)
{
	cl_mem root = command->status ? NULL : mem->root;
	bool sends;
	int ret;

	if (!root || root->settled)
		return false;
	pthread_mutex_lock(&root->lock);
	sends = review_upload(root);
	ret = sends ? mem_upload(root, command->queue->index, root->host, &root->upload) : 0;
	if (!ret)
		command_wait_for(command, root->upload);
	pthread_mutex_unlock(&root->lock);
	command->status = command->status ?: context_check(root->context, ret);
	return sends;
}
