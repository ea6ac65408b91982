/* SPDX-License-Identifier: MIT */
#ifndef CLI_IMAGE_H
#define CLI_IMAGE_H

#include <mfpga_image.h>

#include "cli.h"

#define IMAGE_NAME_SIZE 64

int image_build_main(int argc, char **argv);
int image_info_main(int argc, char **argv);
int image_install_main(int argc, char **argv);
int image_list_main(int argc, char **argv);
int image_pack_main(int argc, char **argv);
int image_remove_main(int argc, char **argv);

/* As check(), for libmfpga-image. */
int check_image(int result);
struct mfpga_image_file *open_image_file(const char *path);
struct json_object *describe_image_file(const char *path);
char *file_stem(const char *path);

/* Reading what the library describes. An absent member is NULL, 0 or empty. */
struct json_object *take_json(char *text);
const char *member_text(struct json_object *object, const char *key);
uintmax_t member_number(struct json_object *object, const char *key);
struct json_object *member_item(struct json_object *object, const char *key, size_t index);

#endif
