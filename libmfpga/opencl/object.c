// SPDX-License-Identifier: MIT
/* The life of objects, and the answers to queries. */
#include <signal.h>
#include <stdio.h>

#include "object.h"

_Thread_local bool in_callback;

cl_int object_retain(void *handle, enum object_kind kind, cl_int invalid)
{
	if (!is_a(handle, kind))
		return invalid;
	object_get(handle);
	return CL_SUCCESS;
}

/* A handle that is used once too often will then most likely be refused. */
void object_free(void *handle)
{
	explicit_bzero(handle, sizeof(struct object));
	free(handle);
}

cl_int farewell_add(struct farewells *list, void *function, void *data)
{
	struct farewell *farewell = function ? malloc(sizeof(*farewell)) : NULL;

	if (!farewell)
		return function ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;
	*farewell = (struct farewell){ list->latest, function, data };
	while (!atomic_compare_exchange_weak(&list->latest, &farewell->next, farewell))
		;
	return CL_SUCCESS;
}

void farewell_run(struct farewells *list, void *handle)
{
	for (struct farewell *farewell = list->latest, *next; farewell; farewell = next) {
		next = farewell->next;
		farewell->function(handle, farewell->data);
		free(farewell);
	}
}

/* Without a thread the object leaks, which is better than a deadlock. */
void run_detached(void *(*function)(void *), void *argument)
{
	pthread_attr_t attr;
	pthread_t thread;
	sigset_t all;

	sigfillset(&all);
	pthread_attr_init(&attr);
	pthread_attr_setsigmask_np(&attr, &all);
	pthread_attr_setdetachstate(&attr, PTHREAD_CREATE_DETACHED);
	pthread_create(&thread, &attr, function, argument);
	pthread_attr_destroy(&attr);
}

/* Without bytes it checks the room and gives the size, and the caller fills in the value. */
cl_int reply_bytes(const struct reply *reply, const void *bytes, size_t size)
{
	if (reply->value && reply->room < size)
		return CL_INVALID_VALUE;
	if (reply->value && bytes)
		memcpy(reply->value, bytes, size);
	if (reply->size)
		*reply->size = size;
	return CL_SUCCESS;
}

cl_int reply_text(const struct reply *reply, const char *text)
{
	return reply_bytes(reply, text ?: "", strlen(text ?: "") + 1);
}

cl_int reply_handle(const struct reply *reply, const void *handle)
{
	return reply_bytes(reply, (const void *)&handle, sizeof(handle));
}

/* Each name has version 1.0. */
cl_int reply_versioned(const struct reply *reply, const char *names, const char *separator)
{
	cl_name_version *out = reply->value;
	size_t count = 0;

	for (const char *at = names; *(at += strspn(at, separator)); count++) {
		int length = (int)strcspn(at, separator);

		if (out && (count + 1) * sizeof(*out) <= reply->room) {
			out[count] = (cl_name_version){ CL_MAKE_VERSION(1, 0, 0) };
			snprintf(out[count].name, sizeof(out->name), "%.*s", length, at);
		}
		at += length;
	}
	return reply_bytes(reply, NULL, count * sizeof(*out));
}

bool names_have(const char *names, char separator, const char *name, size_t length)
{
	while (names && *names) {
		const char *end = strchrnul(names, separator);

		if ((size_t)(end - names) == length && !memcmp(names, name, length))
			return true;
		names = end + !!*end;
	}
	return false;
}

size_t names_count(const char *names)
{
	size_t count = 0;

	for (; names; names = strchr(names + 1, ';'))
		count++;
	return count;
}

/* Adds a name to a list with semicolons, unless it is there. The list may start as NULL. */
bool names_add(char **names, const char *name)
{
	char *longer;

	if (names_have(*names, ';', name, strlen(name)))
		return true;
	if (asprintf(&longer, "%s%s%s", *names ?: "", *names ? ";" : "", name) < 0)
		return false;
	free(*names);
	*names = longer;
	return true;
}
