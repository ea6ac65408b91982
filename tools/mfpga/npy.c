// SPDX-License-Identifier: MIT
/* The header of NumPy's .npy format, versions 1 to 3: a Python dictionary, as text. */
#include <ctype.h>
#include <endian.h>
#include <errno.h>
#include <string.h>

#include "cli.h"
#include "npy.h"

#define MAX_HEADER 65536
#define MAX_ELEMENT 65536
#define WRITTEN_HEADER 128
#define HOST_ORDER (htole16(1) == 1 ? '<' : '>')

struct parser {
	const char *name;
	char *at;
};

static _Noreturn void refuse(const struct parser *parser, const char *problem)
{
	errx(EXIT_FAILURE, "%s: %s", parser->name, problem);
}

static bool accept(struct parser *parser, const char *token)
{
	parser->at += strspn(parser->at, " \t\r\n");
	if (strncmp(parser->at, token, strlen(token)) != 0)
		return false;
	parser->at += strlen(token);
	return true;
}

static void expect(struct parser *parser, const char *token)
{
	if (!accept(parser, token))
		refuse(parser, "the .npy header is malformed, or has nested fields");
}

/* Goes on to the next item of a list, and returns false after its closing bracket. */
static bool next_item(struct parser *parser, const char *closing)
{
	accept(parser, ",");
	return !accept(parser, closing);
}

static const char *string(struct parser *parser)
{
	const char *quote = accept(parser, "\"") ? "\"" : "'";
	char *start;

	if (*quote == '\'')
		expect(parser, quote);
	start = parser->at;
	parser->at += strcspn(start, quote);
	expect(parser, quote);
	parser->at[-1] = 0;
	return start;
}

static uint64_t integer(struct parser *parser)
{
	uint64_t value;

	accept(parser, "");
	errno = 0;
	if (!isdigit((unsigned char)*parser->at))
		refuse(parser, "the .npy header has a malformed shape");
	value = strtoull(parser->at, &parser->at, 10);
	if (errno)
		refuse(parser, "the .npy header has an impossible shape");
	/* Python 2 wrote this after a long integer. */
	accept(parser, "L");
	return value;
}

/* A type is a byte order, a kind and a size, such as "<f4". */
static struct npy_number parse_type(struct parser *parser)
{
	const char *type = string(parser);
	struct npy_number number = {};
	unsigned long size;

	if (strlen(type) < 3 || !strchr("<>|=", type[0]) || type[1] == 'O')
		refuse(parser, "the array holds Python objects, or has an unknown type");
	size = strtoul(type + 2, NULL, 10);
	if (!size || size > MAX_ELEMENT)
		refuse(parser, "the array's elements are empty or too large");

	number.size = size * (type[1] == 'U' ? 4 : 1);
	number.swapped = (type[0] == '<' || type[0] == '>') && type[0] != HOST_ORDER;
	if (strchr("fiu", type[1]) && size <= 8 && !(size & (size - 1)) &&
	    (type[1] != 'f' || size > 1))
		number.kind = type[1];
	return number;
}

static void parse_field(struct parser *parser, struct npy_header *header)
{
	struct npy_number number;
	const char *name;

	expect(parser, "(");
	name = string(parser);
	expect(parser, ",");
	number = parse_type(parser);
	if (next_item(parser, ")"))
		refuse(parser, "the array has a field that is itself an array");

	number.offset = header->element_size;
	header->element_size += number.size;
	if (header->element_size > MAX_ELEMENT)
		refuse(parser, "the array's elements are too large");
	for (int i = 0; i < 2; i++) {
		if (strcasecmp(name, i ? "y" : "x") != 0)
			continue;
		if (header->numbers[i].size)
			refuse(parser, "two fields have the same name");
		header->numbers[i] = number;
	}
}

static void parse_descr(struct parser *parser, struct npy_header *header)
{
	header->element_size = 0;
	header->structured = accept(parser, "[");
	if (!header->structured) {
		header->numbers[0] = parse_type(parser);
		header->element_size = header->numbers[0].size;
	}
	while (header->structured && next_item(parser, "]"))
		parse_field(parser, header);
}

static void parse_shape(struct parser *parser, struct npy_header *header)
{
	expect(parser, "(");
	for (header->dimensions = 0; next_item(parser, ")"); header->dimensions++) {
		if (header->dimensions == NPY_MAX_DIMENSIONS)
			refuse(parser, "the array has more than two dimensions");
		header->shape[header->dimensions] = integer(parser);
	}
}

static struct npy_header parse_dictionary(struct parser *parser)
{
	struct npy_header header = {};

	expect(parser, "{");
	while (next_item(parser, "}")) {
		const char *key = string(parser);

		expect(parser, ":");
		if (!strcmp(key, "descr")) {
			parse_descr(parser, &header);
		} else if (!strcmp(key, "shape")) {
			parse_shape(parser, &header);
		} else if (!strcmp(key, "fortran_order")) {
			header.fortran_order = accept(parser, "True");
			expect(parser, header.fortran_order ? "" : "False");
		} else {
			refuse(parser, "the .npy header has an unknown key");
		}
	}
	return header;
}

struct npy_header npy_read_header(FILE *file, const char *name)
{
	struct parser parser = { name };
	struct npy_header header;
	uint32_t length = 0;
	uint8_t start[8];
	char *text;

	if (!fread(start, sizeof(start), 1, file) ||
	    memcmp(start, NPY_MAGIC, strlen(NPY_MAGIC)) != 0)
		refuse(&parser, "this is neither UTF-8 text nor a .npy file");
	if (start[6] < 1 || start[6] > 3)
		refuse(&parser, "this version of .npy is unknown");
	if (!fread(&length, start[6] == 1 ? 2 : 4, 1, file) || le32toh(length) > MAX_HEADER)
		refuse(&parser, "the .npy header is cut short, or longer than 64 KiB");

	text = must_calloc(1, le32toh(length) + 1);
	if (!fread(text, le32toh(length), 1, file))
		refuse(&parser, "the .npy header is cut short");
	parser.at = text;
	header = parse_dictionary(&parser);
	free(text);
	return header;
}

/* Always the same length, so that the count can be filled in once it is known. */
void npy_write_header(FILE *file, uint64_t count)
{
	const int length = WRITTEN_HEADER - 10;
	char text[WRITTEN_HEADER];

	snprintf(text, sizeof(text), "{'descr': '%cf4', 'fortran_order': False, 'shape': (%ju,), }",
		 HOST_ORDER, (uintmax_t)count);
	fprintf(file, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, length, 0, length - 1, text);
}
