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
	/* The fields of the first row, which may have more or fewer empty ones than the header. */
	unsigned int first_count;
	/* The first column is named "#", so its values may start with one too. */
	bool has_labels;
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

static bool take_header(struct text_columns *text, struct text line)
{
	for (const char *separator = SEPARATORS; *separator; separator++) {
		struct row row = split(line, *separator, text->index, true);

		if (!row.name_count[0] || !row.name_count[1])
			continue;
		if (row.name_count[0] + row.name_count[1] > 2) {
			/* Blanks also separate the words of a title. */
			if (*separator == ' ')
				continue;
			lines_fail(&text->lines, "two columns have the same name");
		}
		text->separator = *separator;
		text->width = *separator == ' ' ? row.used : row.count;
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

static struct row split_row(const struct text_columns *text, struct text line)
{
	return split(line, (char)(text->separator ?: ','), text->index, false);
}

static bool has_a_number(const struct row *row)
{
	return is_number(row->fields[0]) || is_number(row->fields[1]);
}

static bool starts_with_hash(struct text field)
{
	return field.start < field.end && *field.start == '#';
}

/* A spreadsheet's error, such as "#N/A" in any language, starts with a '#' too. */
static bool is_comment(const struct text_columns *text)
{
	struct text line = text->lines.line;
	struct row row;

	if (!strip_comment(&line))
		return false;
	if (line.start == line.end || isblank(*line.start))
		return true;

	row = split_row(text, text->lines.line);
	if (starts_with_hash(row.fields[0]) && starts_with_hash(row.fields[1]))
		return false;
	if (!has_a_number(&row))
		return true;
	if (text->index[0] && text->index[1] && !text->has_labels)
		lines_fail(&text->lines,
			   "this may be a row or a comment; put a blank after a comment's '#'");

	/* It is a row that was commented out if it would otherwise be a good one. */
	row = split_row(text, line);
	return !text->has_labels && is_number(row.fields[0]) && is_number(row.fields[1]);
}

/* What has been seen above the first row. */
struct preamble {
	uintmax_t header_line;
	bool header_in_comment;
	/* The first line since the header, or the start, that is neither a comment nor a row. */
	uintmax_t title_line;
};

/* A title can look like a header, so the last one counts, but no comment outranks a line. */
static bool find_header(struct text_columns *text, struct preamble *seen)
{
	struct text line = text->lines.line;
	bool marked = strip_comment(&line);

	if (marked && seen->header_line && !seen->header_in_comment)
		return false;
	if (marked && strchr("\t;|,", *line.start) && take_header(text, text->lines.line))
		text->has_labels = true;
	else if (!take_header(text, line))
		return false;
	*seen = (struct preamble){ text->lines.number, marked && !text->has_labels };
	return true;
}

static bool is_first_row(struct text_columns *text, struct preamble *seen)
{
	struct row row = split_row(text, text->lines.line);
	unsigned int width;
	char separator = 0;

	/* A comment with more words than the row has columns only mentions x and y. */
	if (seen->header_in_comment && text->separator == ' ' && text->width > 2 &&
	    numeric_width(text->lines.line, &separator) == 2)
		*seen = (struct preamble){ .title_line = seen->title_line };
	if (seen->header_line)
		return !seen->title_line && has_a_number(&row);

	width = numeric_width(text->lines.line, &separator);
	if (!width || seen->title_line)
		return false;
	if (width > 2)
		lines_fail(&text->lines, "%u columns need a header that says which are x and y",
			   width);
	text->separator = separator;
	text->width = 2;
	text->index[0] = 0;
	text->index[1] = 1;
	return true;
}

static void find_layout(struct text_columns *text)
{
	struct lines *lines = &text->lines;
	struct preamble seen = {};

	for (unsigned int titles = 0; titles <= MAX_TITLE_LINES && lines_next(lines);) {
		bool comment;

		if (is_blank(lines->line))
			continue;
		comment = is_comment(text);
		text->pending = !comment && is_first_row(text, &seen);
		if (text->pending)
			return;
		if (!find_header(text, &seen) && !comment) {
			seen.title_line = seen.title_line ?: lines->number;
			titles++;
		}
	}

	lines->number = seen.title_line;
	if (seen.title_line && seen.header_line)
		lines_fail(lines, "this has no numbers under the x and y of line %ju",
			   seen.header_line);
	if (seen.title_line)
		lines_fail(
			lines,
			"this is neither two numbers nor followed by a header that names x and y");
	if (!seen.header_line)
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
	if (problem == not_a_number && isdigit(shown[strspn(shown, "+-")]) &&
	    strpbrk(shown, ",'\xa0"))
		problem = "is not a number; thousands must not be grouped";
	lines_fail(&text->lines, "%c = '%s' %s", column, shown, problem);
}

/* A quoted field may go on over several lines, but a stray quote must not swallow rows. */
static struct row split_quoted_lines(struct text_columns *text)
{
	struct lines *lines = &text->lines;
	struct row row = split_row(text, lines->line);

	for (int more = 0; row.open_quote; more++) {
		size_t known = lines->line.end - lines->line.start;
		struct text added;

		if (more == MAX_LINES_IN_QUOTES || !lines_extend(lines))
			lines_fail(lines, "a quote is never closed");
		added = (struct text){ lines->line.start + known, lines->line.end };
		added.start += strspn(added.start, "\r\n");
		added.start = MIN(added.start, added.end);
		row = split_row(text, added);
		if (is_number(row.fields[0]) && is_number(row.fields[1]))
			lines_fail(lines, "a quote is not closed before the next row");
		row = split_row(text, lines->line);
	}
	return row;
}

/* A field too many or too few may have shifted x and y, unless they come first. */
static bool has_its_columns(const struct text_columns *text, const struct row *row)
{
	if (row->used > text->width)
		return false;
	if (text->separator == ' ')
		return row->used == text->width;
	return row->count == text->width || row->count == text->first_count ||
	       (text->index[0] + text->index[1] == 1 &&
		(row->count < text->width || row->used <= 2));
}

static void parse_row(struct text_columns *text, float *x, float *y)
{
	struct row row = split_quoted_lines(text);

	text->first_count = text->first_count ?: row.count;
	if (!has_its_columns(text, &row))
		lines_fail(&text->lines, "expected %u columns, found %u", text->width,
			   text->separator == ' ' ? row.used : row.count);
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
