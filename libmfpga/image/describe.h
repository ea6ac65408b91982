/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_DESCRIBE_H
#define LIBMFPGA_IMAGE_DESCRIBE_H

#include "json_out.h"
#include "part.h"

void describe_part(struct json_object *out, const struct part *part);

#endif
