/* SPDX-License-Identifier: MIT */
/* What all of OpenCL's objects and entry points have in common. */
#ifndef OPENCL_OBJECT_H
#define OPENCL_OBJECT_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS

#include <CL/cl_icd.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include <mfpga.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* As many as a context of libmfpga has. */
#define MAX_DEVICES 64

enum object_kind { DEAD, PLATFORM, DEVICE, CONTEXT, QUEUE, MEM, PROGRAM, KERNEL, EVENT };

struct object {
	/* The loader looks for it here. */
	const cl_icd_dispatch *dispatch;
	enum object_kind kind;
	/* The program's, and one for each object that needs this one. */
	atomic_uint refs;
};

extern const cl_icd_dispatch dispatch_table;

/* Another platform's object has only the first member in common with ours. */
static inline bool is_a(const void *handle, enum object_kind kind)
{
	const struct object *object = handle;

	return object && object->dispatch == &dispatch_table && object->kind == kind;
}

static inline void object_init(struct object *object, enum object_kind kind)
{
	*object = (struct object){ &dispatch_table, kind, 1 };
}

static inline void object_get(void *handle)
{
	atomic_fetch_add_explicit(&((struct object *)handle)->refs, 1, memory_order_relaxed);
}

/* Returns whether that was the last reference. */
static inline bool object_put(void *handle)
{
	return atomic_fetch_sub(&((struct object *)handle)->refs, 1) == 1;
}

cl_int object_retain(void *handle, enum object_kind kind, cl_int invalid);
void object_free(void *handle);

/* The program's functions that are told of an object's end, the latest first. */
struct farewell {
	struct farewell *next;
	void (*function)(void *handle, void *data);
	void *data;
};

struct farewells {
	_Atomic(struct farewell *) latest;
};

cl_int farewell_add(struct farewells *list, void *function, void *data);
void farewell_run(struct farewells *list, void *handle);

/* libmfpga's callbacks may not wait, so what must is left to another thread. */
extern _Thread_local bool in_callback;
void run_detached(void *(*function)(void *), void *argument);

/* Ends a call that returns an object. */
static inline void *with_status(void *object, cl_int status, cl_int *result)
{
	if (result)
		*result = status;
	return status ? NULL : object;
}

/* Where the answer to a clGet...Info() call goes. */
struct reply {
	size_t room;
	void *value;
	size_t *size;
};

cl_int reply_bytes(const struct reply *reply, const void *bytes, size_t size);
cl_int reply_text(const struct reply *reply, const char *text);
cl_int reply_handle(const struct reply *reply, const void *handle);
cl_int reply_versioned(const struct reply *reply, const char *names, const char *separator);

#define reply_as(reply, type, value)                         \
	({                                                   \
		const type answer = (value);                 \
		reply_bytes(reply, &answer, sizeof(answer)); \
	})

/* Lists of names, between single separators. */
bool names_have(const char *names, char separator, const char *name, size_t length);
size_t names_count(const char *names);
bool names_add(char **names, const char *name);

#endif
