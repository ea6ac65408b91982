// SPDX-License-Identifier: MIT
/* Mapping and migration: keeping a buffer's copy in host memory in step with the boards'. */
#include <sys/mman.h>

#include "mem.h"

#define MAP_WRITES (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)
#define MIGRATION_FLAGS (CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)

static void download(struct command *command, cl_mem root, size_t offset, size_t size)
{
	command_add(command, read, root->buffer, offset, root->host + offset, size);
}

static void upload(struct command *command, cl_mem root, size_t offset, size_t size)
{
	command_add(command, write, root->buffer, offset, root->host + offset, size);
}

/* Only the pages that are ever mapped take memory. */
static bool ensure_host_memory(cl_mem root)
{
	void *host;

	pthread_mutex_lock(&root->lock);
	host = root->host ?:
			    mmap(NULL, root->size, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (!root->host && host != MAP_FAILED)
		root->host = host;
	pthread_mutex_unlock(&root->lock);
	return host != MAP_FAILED;
}

/* Bytes that are mapped for writing cannot be mapped again. */
static bool remember(cl_mem root, struct mapping *mapping)
{
	const struct mapping *other;

	pthread_mutex_lock(&root->lock);
	LIST_FOREACH(other, &root->mappings, link)
		if ((other->flags | mapping->flags) & MAP_WRITES &&
		    other->offset < mapping->offset + mapping->size &&
		    mapping->offset < other->offset + other->size)
			break;
	if (!other)
		LIST_INSERT_HEAD(&root->mappings, mapping, link);
	pthread_mutex_unlock(&root->lock);
	return !other;
}

static struct mapping *take_mapping(cl_mem mem, const void *pointer)
{
	cl_mem root = mem->root;
	struct mapping *mapping;

	pthread_mutex_lock(&root->lock);
	LIST_FOREACH(mapping, &root->mappings, link)
		if (mapping->mem == mem && root->host + mapping->offset == pointer)
			break;
	if (mapping)
		LIST_REMOVE(mapping, link);
	pthread_mutex_unlock(&root->lock);
	return mapping;
}

static cl_int add_mapping(cl_mem mem, size_t offset, size_t size, cl_map_flags flags)
{
	struct mapping *mapping = ensure_host_memory(mem->root) ? malloc(sizeof(*mapping)) : NULL;

	if (!mapping)
		return CL_OUT_OF_HOST_MEMORY;
	/* Old programs give no flags, and mean both. */
	*mapping = (struct mapping){ .mem = mem, offset, size, flags ?: CL_MAP_WRITE };
	if (remember(mem->root, mapping))
		return CL_SUCCESS;
	free(mapping);
	return CL_INVALID_OPERATION;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
			 cl_map_flags map_flags, size_t offset, size_t size,
			 cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			 cl_event *event, cl_int *errcode_ret)
{
	const bool invalidates = map_flags == CL_MAP_WRITE_INVALIDATE_REGION;
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_MAP_BUFFER, num_events_in_wait_list,
		      event_wait_list, event);
	command_block(&command, blocking_map);
	command_check_range(&command, buffer, offset, size,
			    (map_flags & CL_MAP_READ ? HOST_READS : 0) |
				    (map_flags & MAP_WRITES ? HOST_WRITES : 0));
	if (!command_require(&command,
			     size && (invalidates || !(map_flags & ~(CL_MAP_READ | CL_MAP_WRITE))),
			     CL_INVALID_VALUE))
		return with_status(NULL, command_end(&command), errcode_ret);

	offset += buffer->offset;
	command.status = add_mapping(buffer, offset, size, map_flags);
	if (command.status)
		return with_status(NULL, command_end(&command), errcode_ret);

	command_use(&command, buffer);
	if (!invalidates)
		download(&command, buffer->root, offset, size);
	if (command_end(&command))
		free(take_mapping(buffer, buffer->root->host + offset));
	return with_status(buffer->root->host + offset, command.status, errcode_ret);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
			       cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
			       cl_event *event)
{
	struct mapping *mapping = NULL;
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_UNMAP_MEM_OBJECT, num_events_in_wait_list,
		      event_wait_list, event);
	if (command_check_mem(&command, memobj, 0))
		mapping = take_mapping(memobj, mapped_ptr);
	if (command_require(&command, mapping, CL_INVALID_VALUE) && mapping->flags & MAP_WRITES)
		upload(&command, memobj->root, mapping->offset, mapping->size);
	if (!command_end(&command) || !mapping || !remember(memobj->root, mapping))
		free(mapping);
	return command.status;
}

static void migrate_mappings(struct command *command, cl_mem mem, bool to_host)
{
	cl_mem root = mem->root;
	const struct mapping *mapping;

	pthread_mutex_lock(&root->lock);
	LIST_FOREACH(mapping, &root->mappings, link)
		if (mapping->mem == mem && (to_host || mapping->flags & MAP_WRITES))
			(to_host ? download : upload)(command, root, mapping->offset,
						      mapping->size);
	pthread_mutex_unlock(&root->lock);
}

/* To programs for AMD's runtime, a migration is what copies to and from the host's memory. */
static void migrate(struct command *command, cl_mem mem, bool to_host)
{
	const bool uses_host = mem->flags & CL_MEM_USE_HOST_PTR;
	const bool just_sent = command_use(command, mem);

	if (to_host && uses_host)
		download(command, mem->root, mem->offset, mem->size);
	else if (mem->root->for_amd && !uses_host)
		migrate_mappings(command, mem, to_host);
	else if (mem->root->for_amd && !just_sent)
		upload(command, mem->root, mem->offset, mem->size);
	if (!to_host)
		command_add(command, migrate, mem->buffer, mem->offset, mem->size);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
				  const cl_mem *mem_objects, cl_mem_migration_flags flags,
				  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
				  cl_event *event)
{
	struct command command;

	command_begin(&command, command_queue, CL_COMMAND_MIGRATE_MEM_OBJECTS,
		      num_events_in_wait_list, event_wait_list, event);
	command_require(&command, num_mem_objects && mem_objects && !(flags & ~MIGRATION_FLAGS),
			CL_INVALID_VALUE);
	for (cl_uint i = 0; !command.status && i < num_mem_objects; i++)
		command_check_mem(&command, mem_objects[i], 0);
	if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)
		return command_end(&command);

	for (cl_uint i = 0; !command.status && i < num_mem_objects; i++)
		migrate(&command, mem_objects[i], flags & CL_MIGRATE_MEM_OBJECT_HOST);
	return command_end(&command);
}
