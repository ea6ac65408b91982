/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_JSON_OUT_H
#define LIBMFPGA_IMAGE_JSON_OUT_H

#include <json.h>
#include <stdbool.h>

/*
 * Builds JSON. The key is NULL in an array. Only json_end() reports a lack of memory, and
 * until then a parent may be NULL.
 */
struct json_object *json_begin(enum json_type type);
struct json_object *put_object(struct json_object *parent, const char *key);
struct json_object *put_array(struct json_object *parent, const char *key);
void put_text(struct json_object *parent, const char *key, const char *text);
void put_number(struct json_object *parent, const char *key, uint64_t number);
void put_flag(struct json_object *parent, const char *key, bool flag);
int json_end(struct json_object *root, char **json);

#endif
