// SPDX-License-Identifier: MIT
/* Parses XML, and reads attributes with messages that give their line. */
#include <libxml/parser.h>
#include <pthread.h>
#include <stdarg.h>

#include "error.h"
#include "xml.h"

#define MAX_XML_SIZE (16 << 20)
#define MAX_ATTRIBUTE_LENGTH 4096
#define BLANKS " \t\r\n"
#define UTF8_MARK "\xef\xbb\xbf"

void xml_fail(struct xml *xml, const xmlNode *node, int error, const char *format, ...)
{
	char text[256];
	va_list args;

	if (xml->error)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	xml->error = fail(error, "line %ld: %s", xmlGetLineNo(node), text);
}

void *xml_alloc(struct xml *xml, size_t count, size_t size)
{
	void *memory = xml->error ? NULL : pool_alloc(&xml->file->pool, count, size);

	if (!memory && !xml->error)
		xml->error = -ENOMEM;
	return memory;
}

static const xmlNode *find(const xmlNode *node, const xmlChar *name)
{
	while (node && (node->type != XML_ELEMENT_NODE || xmlStrcasecmp(node->name, name)))
		node = node->next;
	return node;
}

const xmlNode *xml_child(const xmlNode *parent, const char *name)
{
	return parent ? find(parent->children, (const xmlChar *)name) : NULL;
}

const xmlNode *xml_next(const xmlNode *node)
{
	return find(node->next, node->name);
}

unsigned int xml_count(const xmlNode *parent, const char *name)
{
	unsigned int count = 0;

	for (const xmlNode *node = xml_child(parent, name); node; node = xml_next(node))
		count++;
	return count;
}

/* Without a DTD there are no entities, so a value is one text node. */
static const char *raw_value(const xmlNode *node, const char *name)
{
	const xmlAttr *at;

	for (at = node ? node->properties : NULL; at; at = at->next)
		if (!xmlStrcasecmp(at->name, (const xmlChar *)name) && at->children)
			return (const char *)at->children->content ?: "";
	return "";
}

const char *xml_text(struct xml *xml, const xmlNode *node, const char *name)
{
	const char *value = raw_value(node, name);
	size_t length;

	value += strspn(value, BLANKS);
	for (length = strlen(value); length && strchr(BLANKS, value[length - 1]);)
		length--;
	if (length > MAX_ATTRIBUTE_LENGTH)
		xml_fail(xml, node, -EFBIG, "%s is longer than %d bytes", name,
			 MAX_ATTRIBUTE_LENGTH);
	if (!length || xml->error)
		return NULL;
	value = pool_text(&xml->file->pool, value, length);
	if (!value)
		xml->error = -ENOMEM;
	return value;
}

const char *xml_required_text(struct xml *xml, const xmlNode *node, const char *name)
{
	const char *text = xml_text(xml, node, name);

	if (!text)
		xml_fail(xml, node, -EINVAL, "<%s> has no %s", node->name, name);
	return text ?: "";
}

static uint64_t to_number(struct xml *xml, const xmlNode *node, const char *name, const char *text,
			  uint64_t max)
{
	uint64_t value;

	if (parse_number(text, &value) && value <= max)
		return value;
	xml_fail(xml, node, -EINVAL, "%s: expected a number up to %ju, found '%s'", name,
		 (uintmax_t)max, text);
	return 0;
}

uint64_t xml_number(struct xml *xml, const xmlNode *node, const char *name, uint64_t max)
{
	return to_number(xml, node, name, xml_text(xml, node, name) ?: "0", max);
}

uint64_t xml_required_number(struct xml *xml, const xmlNode *node, const char *name, uint64_t max)
{
	return to_number(xml, node, name, xml_required_text(xml, node, name), max);
}

bool xml_flag(struct xml *xml, const xmlNode *node, const char *name, bool absent)
{
	const char *text = xml_text(xml, node, name);

	if (!text)
		return absent;
	if (!strcasecmp(text, "true") || !strcmp(text, "1"))
		return true;
	if (strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0)
		xml_fail(xml, node, -EINVAL, "%s: expected true or false, found '%s'", name, text);
	return false;
}

bool xml_matches(struct span span)
{
	size_t at = span_has(span, 0, UTF8_MARK, strlen(UTF8_MARK)) ? strlen(UTF8_MARK) : 0;

	if (span_has(span, 0, "\xff\xfe<\0", 4) || span_has(span, 0, "\xfe\xff\0<", 4))
		return true;
	while (at < span.size && span.bytes[at] && strchr(BLANKS, span.bytes[at]))
		at++;
	return span_has(span, at, "<", 1);
}

/* The first error is the cause. Versions of libxml2 differ on whether it is const. */
static void note_error(void *data, const void *argument)
{
	const xmlError *error = argument;
	const char *text = error->message ?: "";
	struct xml *xml = data;

	if (!xml->error && error->level == XML_ERR_FATAL)
		xml->error = fail(-EINVAL, "line %d: bad XML: %.*s", error->line,
				  (int)strcspn(text, "\n"), text);
}

/* A DTD could define entities that multiply, and no vendor's file has one. */
static void refuse_dtd(void *data, const xmlChar *name, const xmlChar *id, const xmlChar *system)
{
	xmlParserCtxt *parser = data;
	struct xml *xml = parser->_private;

	xml->error = fail(-EINVAL, "XML with a DOCTYPE is not accepted");
	xmlStopParser(parser);
}

static xmlDoc *parse(struct xml *xml, struct span span)
{
	/* Errors of encoding bypass a parser's own handler. This one is the thread's. */
	xmlStructuredErrorFunc old_handler = xmlStructuredError;
	void *old_data = xmlStructuredErrorContext;
	xmlParserCtxt *parser = xmlNewParserCtxt();
	xmlDoc *document;

	if (!parser) {
		xml->error = fail_no_memory();
		return NULL;
	}
	parser->_private = xml;
	parser->sax->internalSubset = refuse_dtd;
	xmlSetStructuredErrorFunc(xml, (xmlStructuredErrorFunc)note_error);
	document = xmlCtxtReadMemory(parser, (const char *)span.bytes, (int)span.size, NULL, NULL,
				     XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_NOBLANKS);
	xmlSetStructuredErrorFunc(old_data, old_handler);
	xmlFreeParserCtxt(parser);
	if (!xml->error && !xmlDocGetRootElement(document))
		xml->error = fail(-EINVAL, "bad XML");
	return document;
}

static void read_root(struct xml *xml, const xmlNode *root)
{
	const char *name = (const char *)root->name;

	xml->file->format = MFPGA_IMAGE_KERNEL_XML;
	if (!strcasecmp(name, "root"))
		kernel_xml_read(xml, root);
	else if (!strcasecmp(name, "project"))
		linked_xml_read(xml, root);
	else if (!strcasecmp(name, "EDKSYSTEM"))
		hwh_read(xml, root);
	else
		xml_fail(xml, root, -EINVAL,
			 "not kernel XML: expected <root> or <project>, found <%s>", name);
}

int xml_read(struct mfpga_image_file *file, struct span span)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct xml xml = { file };
	xmlDoc *document;

	if (span.size > MAX_XML_SIZE)
		return fail(-EFBIG, "the XML is larger than the limit of %d MiB",
			    MAX_XML_SIZE >> 20);
	pthread_once(&once, xmlInitParser);
	document = parse(&xml, span);
	if (!xml.error)
		read_root(&xml, xmlDocGetRootElement(document));
	xmlFreeDoc(document);
	return xml.error;
}
