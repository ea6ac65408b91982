// SPDX-License-Identifier: MIT
/* Single-precision numbers as people write them. */
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "decimal.h"

#define MAX_LENGTH 400
#define MINUS_SIGN "\xe2\x88\x92"

const char *const not_a_number = "is not a number";

/* "1,234" is a little over one in some countries, and over a thousand in others. */
static bool may_group_thousands(const char *number, const char *comma)
{
	number += *number == '-' || *number == '+';
	return comma > number && comma - number <= 3 && *number != '0' && strlen(comma + 1) == 3 &&
	       strspn(comma + 1, "0123456789") == 3;
}

/* Returns NULL, or what is wrong with the text. */
const char *parse_float(struct text text, struct marks *marks, float *value)
{
	char number[MAX_LENGTH + 1], *comma, *end;
	size_t length = text.end - text.start;
	const char *start = number;
	bool has_point;

	if (!length || length > MAX_LENGTH)
		return not_a_number;
	memcpy(number, text.start, length);
	number[length] = 0;
	if (number[0] == MINUS_SIGN[0] && !strncmp(number, MINUS_SIGN, strlen(MINUS_SIGN))) {
		start += strlen(MINUS_SIGN) - 1;
		number[start - number] = '-';
	}

	has_point = strchr(start, '.');
	comma = strchr(start, ',');
	if (comma)
		*comma = '.';
	errno = 0;
	*value = strtof(start, &end);
	if (*end)
		return not_a_number;
	if (errno == ERANGE && isinf(*value))
		return "is too large for single precision";

	if (comma && !marks->comma_expected && !marks->seen_comma &&
	    may_group_thousands(start, comma))
		return "is ambiguous: its comma may be a decimal mark or may group thousands";
	marks->seen_comma |= !!comma;
	marks->seen_point |= has_point;
	if (marks->seen_comma && marks->seen_point)
		return "has another decimal mark than an earlier number";
	return NULL;
}

/* Writes seven digits, without trailing zeros, or as many more as it takes to read back. */
int format_float(char *text, float value)
{
	int length = 0;

	if (isnan(value))
		return snprintf(text, FLOAT_TEXT_SIZE, "nan");
	for (int digits = FLT_DIG + 1; digits <= FLT_DECIMAL_DIG; digits++) {
		length = snprintf(text, FLOAT_TEXT_SIZE, "%.*g", digits, value);
		if (digits == FLT_DECIMAL_DIG || strtof(text, NULL) == value)
			break;
	}
	return length;
}
