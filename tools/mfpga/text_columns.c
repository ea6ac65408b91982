// SPDX-License-Identifier: MIT
/*
 * Delimited text. The first row that is a header naming x and y, or is just two
 * numbers, decides the separator. Anything above a header is a title.
 */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "cli.h"
#include "columns.h"
#include "decimal.h"

#define MAX_TITLE_LINES 1000
#define MAX_LINES_IN_QUOTES 100
#define MAX_QUOTED_TEXT 40

/* Commas come after the others because they may be decimal marks. A space is any blanks. */
#define SEPARATORS "\t;|, "

struct text_columns {
	struct columns base;
	struct lines lines;
	struct marks marks;
	char separator;
	unsigned int width;
	unsigned int index[2];
	/* The current line is a row that has not been returned yet. */
	bool pending;
};

struct row {
	/* Fields, and fields up to the last that is not empty. */
	unsigned int count;
	unsigned int used;
	/* The two fields that were asked for. */
	struct text fields[2];
	/* Where the names x and y stand, and how often, if they were looked for. */
	unsigned int name_index[2];
	unsigned int name_count[2];
	bool open_quote;
};

static bool is_padding(char c, char separator)
{
	return c == ' ' || (c == '\t' && separator != '\t');
}

static struct text trim(struct text part, char separator)
{
	while (part.start < part.end && is_padding(*part.start, separator))
		part.start++;
	while (part.start < part.end && is_padding(part.end[-1], separator))
		part.end--;
	return part;
}

/* Returns the quote that ends a field, passing over doubled ones, or NULL. */
static const char *closing_quote(const char *at, const char *end)
{
	while ((at = memchr(at + 1, '"', end - at - 1)) && at + 1 < end && at[1] == '"')
		at++;
	return at;
}

/* Takes a field, without padding or quotes, off the front of *rest. Returns false after the last. */
static bool take_field(struct text *rest, char separator, struct text *field, bool *open_quote)
{
	const char *at, *quote = NULL;

	*rest = trim(*rest, separator);
	at = rest->start;
	if (at < rest->end && *at == '"') {
		quote = closing_quote(at, rest->end);
		*open_quote = !quote;
		at = quote ?: rest->end;
	}
	while (at < rest->end && *at != separator && !(separator == ' ' && *at == '\t'))
		at++;

	*field = trim((struct text){ rest->start, at }, separator);
	if (quote && quote + 1 == field->end)
		*field = trim((struct text){ field->start + 1, quote }, ' ');
	rest->start = at + 1;
	return at < rest->end;
}

static struct row split(struct text line, char separator, const unsigned int index[2], bool names)
{
	struct row row = {};
	bool more;

	do {
		struct text field;

		more = take_field(&line, separator, &field, &row.open_quote);
		for (int i = 0; i < 2; i++) {
			if (row.count == index[i])
				row.fields[i] = field;
			if (names && field.end - field.start == 1 &&
			    tolower(*field.start) == "xy"[i]) {
				row.name_index[i] = row.count;
				row.name_count[i]++;
			}
		}
		row.count++;
		if (field.start < field.end)
			row.used = row.count;
	} while (more);
	return row;
}

static bool is_blank(struct text line)
{
	while (line.start < line.end && strchr(SEPARATORS "\"", *line.start))
		line.start++;
	return line.start == line.end;
}

/* Drops the '#' of a comment, and returns whether there was one. */
static bool strip_comment(struct text *line)
{
	struct text bare = trim(*line, ' ');

	if (bare.start == bare.end || *bare.start != '#')
		return false;
	line->start = bare.start + 1;
	return true;
}

static bool is_number(struct text field)
{
	float value;

	return parse_float(field, &(struct marks){}, &value) != not_a_number;
}

static bool take_header(struct text_columns *text, struct text line, bool in_comment)
{
	for (const char *separator = SEPARATORS; *separator; separator++) {
		struct row row = split(line, *separator, text->index, true);

		/* Blanks also separate the words of a title, so there the names must stand alone. */
		if (!row.name_count[0] || !row.name_count[1] ||
		    (*separator == ' ' && in_comment && row.used > 2))
			continue;
		if (row.name_count[0] + row.name_count[1] > 2) {
			if (*separator == ' ')
				continue;
			lines_fail(&text->lines, "two columns have the same name");
		}
		text->separator = *separator;
		text->width = row.count;
		memcpy(text->index, row.name_index, sizeof(text->index));
		return true;
	}
	return false;
}

/* Returns how many columns a line has if it starts with two numbers, or else 0. */
static unsigned int numeric_width(struct text line, char *separator)
{
	unsigned int width = 0;

	for (const char *candidate = SEPARATORS; *candidate && width != 2; candidate++) {
		struct row row = split(line, *candidate, (unsigned int[]){ 0, 1 }, false);

		if (row.used >= 2 && is_number(row.fields[0]) && is_number(row.fields[1])) {
			width = row.used;
			*separator = *candidate;
		}
	}
	return width;
}

/* Whether the current line is a row under the header that has been taken. */
static bool fits_header(const struct text_columns *text)
{
	struct row row = split(text->lines.line, text->separator, text->index, false);

	return is_number(row.fields[0]) || is_number(row.fields[1]);
}

static bool is_spreadsheet_error(const char *after_hash)
{
	size_t length = strspn(after_hash, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");

	return !strncmp(after_hash, "N/A", 3) ||
	       (length && (after_hash[length] == '!' || after_hash[length] == '?'));
}

/* A '#' may also start a row: as a spreadsheet's "#N/A", or a label such as "#12". */
static bool is_comment(const struct text_columns *text)
{
	struct text line = text->lines.line;

	if (!strip_comment(&line) || is_spreadsheet_error(line.start))
		return false;
	return !text->index[0] || !text->index[1] || isblank(*line.start) || !fits_header(text);
}

static void take_first_row(struct text_columns *text, uintmax_t title_line)
{
	unsigned int width = numeric_width(text->lines.line, &text->separator);

	if (title_line) {
		text->lines.number = title_line;
		lines_fail(&text->lines,
			   "this is neither two numbers nor a header that names x and y");
	}
	if (width > 2)
		lines_fail(&text->lines, "%u columns need a header that says which are x and y",
			   width);
	text->width = 2;
	text->pending = true;
}

/* A title can look like a header, so the last header before the first row counts. */
static void find_layout(struct text_columns *text)
{
	struct lines *lines = &text->lines;
	uintmax_t title_line = 0, header_line = 0;
	unsigned int titles = 0;
	char separator;

	while (lines_next(lines) && titles < MAX_TITLE_LINES) {
		struct text line = lines->line;
		bool marked = strip_comment(&line);

		if (is_blank(line))
			continue;
		/* "#" may also be the name of a first column. */
		if ((marked && strchr("\t;|,", *line.start) &&
		     take_header(text, lines->line, false)) ||
		    take_header(text, line, marked)) {
			header_line = lines->number;
			title_line = 0;
			continue;
		}
		if (is_comment(text))
			continue;

		if (header_line)
			text->pending = !title_line && fits_header(text);
		else if (numeric_width(line, &separator))
			take_first_row(text, title_line);
		if (text->pending)
			return;
		title_line = title_line ?: lines->number;
		titles++;
	}

	lines->number = title_line;
	if (title_line && header_line)
		lines_fail(lines, "this has no numbers under the x and y of line %ju", header_line);
	if (title_line)
		lines_fail(lines, "this is neither two numbers nor a header that names x and y");
	if (!header_line)
		errx(EXIT_FAILURE, "%s is empty", lines->name);
}

static float parse_field(struct text_columns *text, struct text field, char column)
{
	char shown[MAX_QUOTED_TEXT + 1] = "";
	const char *problem;
	float value;

	if (field.start == field.end)
		lines_fail(&text->lines, "there is no value for %c", column);
	problem = parse_float(field, &text->marks, &value);
	if (!problem)
		return value;

	for (int i = 0; i < MIN(field.end - field.start, MAX_QUOTED_TEXT); i++)
		shown[i] = iscntrl((unsigned char)field.start[i]) ? '?' : field.start[i];
	lines_fail(&text->lines, "%c = '%s' %s", column, shown, problem);
}

static void parse_row(struct text_columns *text, float *x, float *y)
{
	struct lines *lines = &text->lines;
	struct row row = split(lines->line, text->separator, text->index, false);

	for (int more = 0; row.open_quote; more++) {
		if (more == MAX_LINES_IN_QUOTES || !lines_extend(lines))
			lines_fail(lines, "a quote is never closed");
		row = split(lines->line, text->separator, text->index, false);
	}
	/* Where blanks separate, an empty field would shift the others. */
	if (row.used > text->width || (text->separator == ' ' && row.used < text->width))
		lines_fail(lines, "expected %u columns, found %u", text->width, row.used);
	*x = parse_field(text, row.fields[0], 'x');
	*y = parse_field(text, row.fields[1], 'y');
}

static size_t text_read(struct columns *columns, float *x, float *y, size_t count)
{
	struct text_columns *text = (struct text_columns *)columns;
	size_t done = 0;

	while (done < count && (text->pending || lines_next(&text->lines))) {
		text->pending = false;
		if (is_blank(text->lines.line) || is_comment(text))
			continue;
		parse_row(text, &x[done], &y[done]);
		done++;
	}
	return done;
}

static void text_free(struct columns *columns)
{
	lines_close(&((struct text_columns *)columns)->lines);
	free(columns);
}

struct columns *text_columns_open(FILE *file, const char *name)
{
	struct text_columns *text = must_calloc(1, sizeof(*text));

	text->base = (struct columns){ text_read, text_free };
	text->index[1] = 1;
	lines_open(&text->lines, file, name);
	find_layout(text);
	text->marks.comma_expected = text->separator == ';';
	return &text->base;
}
