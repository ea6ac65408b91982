// SPDX-License-Identifier: MIT
#include <string.h>

#include "error.h"
#include "json_out.h"

static __thread bool incomplete;

static struct json_object *put(struct json_object *parent, const char *key,
			       struct json_object *value)
{
	if (parent && value &&
	    !(key ? json_object_object_add(parent, key, value) :
		    json_object_array_add(parent, value)))
		return value;
	json_object_put(value);
	incomplete = true;
	return NULL;
}

struct json_object *json_begin(enum json_type type)
{
	incomplete = false;
	return type == json_type_array ? json_object_new_array() : json_object_new_object();
}

struct json_object *put_object(struct json_object *parent, const char *key)
{
	return put(parent, key, json_object_new_object());
}

struct json_object *put_array(struct json_object *parent, const char *key)
{
	return put(parent, key, json_object_new_array());
}

/* Text that is NULL or empty is left out. */
void put_text(struct json_object *parent, const char *key, const char *text)
{
	if (text && *text)
		put(parent, key, json_object_new_string(text));
}

void put_number(struct json_object *parent, const char *key, uint64_t number)
{
	put(parent, key, json_object_new_uint64(number));
}

void put_flag(struct json_object *parent, const char *key, bool flag)
{
	put(parent, key, json_object_new_boolean(flag));
}

/* Frees the root, and returns its text for free(). */
int json_end(struct json_object *root, char **json)
{
	const int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
			  JSON_C_TO_STRING_NOSLASHESCAPE;
	const char *text = root && !incomplete ? json_object_to_json_string_ext(root, style) : NULL;

	*json = text ? strdup(text) : NULL;
	json_object_put(root);
	return *json ? 0 : fail_no_memory();
}
