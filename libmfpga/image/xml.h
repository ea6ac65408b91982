/* SPDX-License-Identifier: MIT */
#ifndef LIBMFPGA_IMAGE_XML_H
#define LIBMFPGA_IMAGE_XML_H

#include <libxml/tree.h>

#include "file.h"

/*
 * Reads a document into a file. The first failure is kept in error, and values that are
 * read after it are harmless, so that callers need check only where they would go astray.
 */
struct xml {
	struct mfpga_image_file *file;
	int error;
};

void xml_fail(struct xml *xml, const xmlNode *node, int error, const char *format, ...)
	__attribute__((format(printf, 4, 5)));
void *xml_alloc(struct xml *xml, size_t count, size_t size);

/* The parent may be NULL. */
const xmlNode *xml_child(const xmlNode *parent, const char *name);
const xmlNode *xml_next(const xmlNode *node);
unsigned int xml_count(const xmlNode *parent, const char *name);

/* An attribute that is empty, or whose element is NULL, counts as absent. */
const char *xml_text(struct xml *xml, const xmlNode *node, const char *name);
const char *xml_required_text(struct xml *xml, const xmlNode *node, const char *name);
uint64_t xml_number(struct xml *xml, const xmlNode *node, const char *name, uint64_t max);
uint64_t xml_required_number(struct xml *xml, const xmlNode *node, const char *name, uint64_t max);
bool xml_flag(struct xml *xml, const xmlNode *node, const char *name, bool absent);

void kernel_xml_read(struct xml *xml, const xmlNode *root);
void linked_xml_read(struct xml *xml, const xmlNode *project);
void hwh_read(struct xml *xml, const xmlNode *system);

#endif
