// SPDX-License-Identifier: MIT
/* Decides which of a shell's banks a buffer argument can reach. */
#include "compose.h"
#include "error.h"

#define SEPARATORS ", "

static int fail_bank(const struct target *target, const char *found)
{
	char list[NAME_LIST_SIZE];

	shell_list_banks(target->shell, le32toh(target->region->banks), list);
	return fail(-EINVAL, "its port is on a bank that region %s lacks: expected %s, found %s",
		    target->region->name, list, found);
}

static int banks_by_name(const struct target *target, const char *list, uint32_t *banks)
{
	for (const char *at = list; *(at += strspn(at, SEPARATORS));) {
		int bank, length = (int)strcspn(at, SEPARATORS);
		char name[MFPGA_DESC_NAME_SIZE + 1];

		snprintf(name, sizeof(name), "%.*s", length, at);
		bank = shell_find_bank(target->shell, name);
		if (bank < 0 || !(le32toh(target->region->banks) >> bank & 1))
			return fail_bank(target, name);
		*banks |= 1U << bank;
		at += length;
	}
	return *banks ? 0 : fail_bank(target, "none");
}

/* Platforms name memories as they like, so it is the addresses that must agree. */
static int banks_in_memory(const struct target *target, const struct memory *memory,
			   uint32_t *banks)
{
	char found[NAME_LIST_SIZE];
	uint32_t mask = 0;

	for (unsigned int i = 0; i < target->shell->bank_count; i++) {
		uint64_t address = le64toh(target->shell->banks[i].address);
		uint64_t size = le64toh(target->shell->banks[i].size);

		if (address >= memory->address && size <= memory->size &&
		    address - memory->address <= memory->size - size)
			mask |= 1U << i;
	}
	mask &= le32toh(target->region->banks);
	*banks |= mask;
	if (mask)
		return 0;
	snprintf(found, sizeof(found), "%s, of 0x%jx bytes at 0x%jx", memory->name,
		 (uintmax_t)memory->size, (uintmax_t)memory->address);
	return fail_bank(target, found);
}

static bool is_on_port_of(const struct kernel *kernel, const char *name, const struct arg *arg)
{
	for (unsigned int i = 0; arg->port && i < kernel->arg_count; i++) {
		const struct arg *other = &kernel->args[i];

		if (other->port && !strcasecmp(other->port, arg->port) &&
		    !strcmp(other->name, name))
			return true;
	}
	return !strcmp(name, arg->name);
}

/* Leaves the banks alone unless the owner, a kernel or an instance, has the port connected. */
static int connected_banks(const struct target *target, const struct kernel *kernel,
			   const char *owner, const struct arg *arg, uint32_t *banks)
{
	const struct connection *later = NULL;

	for (struct connection *at = target->connections; at; at = at->next) {
		uint32_t mask = 0;
		int error;

		if (strcmp(at->kernel, owner) != 0 || !is_on_port_of(kernel, at->arg, arg))
			continue;
		at->used = true;
		error = banks_by_name(target, at->banks, &mask);
		if (error)
			return error;
		if (later && mask != *banks)
			return fail(-EINVAL, "%s.%s=%s and %s.%s=%s connect one port differently",
				    owner, at->arg, at->banks, owner, later->arg, later->banks);
		later = at;
		*banks = mask;
	}
	return 0;
}

static int wired_banks(const struct target *target, const struct instance *instance,
		       const struct arg *arg, uint32_t *banks)
{
	int error = 0;

	for (const struct wire *wire = instance->wires; wire && !error; wire = wire->next)
		if (wire->arg_id == arg->id)
			error = banks_in_memory(target, wire->memory, banks);
	if (error || *banks)
		return error;
	if (arg->banks)
		return banks_by_name(target, arg->banks, banks);
	*banks = le32toh(target->region->banks);
	return *banks ? 0 : fail(-EINVAL, "region %s is wired to no bank", target->region->name);
}

int wiring_find_banks(const struct target *target, const struct kernel *kernel,
		      const struct instance *instance, const struct arg *arg, uint32_t *banks)
{
	const uint64_t reach = (uint64_t)UINT32_MAX + 1;
	int error;

	*banks = 0;
	error = connected_banks(target, kernel, kernel->name, arg, banks);
	error = error ?: connected_banks(target, kernel, instance->name, arg, banks);
	if (!error && !*banks)
		error = wired_banks(target, instance, arg, banks);
	if (error || arg->size == sizeof(uint64_t))
		return error;

	for (unsigned int i = 0; i < target->shell->bank_count; i++) {
		const struct mfpga_desc_bank *bank = &target->shell->banks[i];

		if (*banks >> i & 1 && le64toh(bank->address) + le64toh(bank->size) > reach)
			return fail(-EINVAL, "a 32-bit address does not reach all of bank %s",
				    bank->name);
	}
	return 0;
}
