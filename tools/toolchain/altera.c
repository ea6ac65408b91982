// SPDX-License-Identifier: MIT
/* Writes an .rbf. Real ones are opaque, so only its start and the ID's place are Altera's. */
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "toolchain.h"

#define PREAMBLE_SIZE 32
#define FIRST_BYTE 0x6a
#define WORD sizeof(uint32_t)

void altera_write(FILE *out, const struct circuit *circuit, uint64_t pad)
{
	size_t size = roundup(MAX(CIRCUIT_RBF_START + circuit->size + WORD, pad), WORD);
	uint32_t *words = must_calloc(1, size);
	uint8_t *bytes = (uint8_t *)words;

	memset(bytes, 0xff, CIRCUIT_RBF_START);
	bytes[PREAMBLE_SIZE] = FIRST_BYTE;
	memcpy(bytes + CIRCUIT_RBF_ID, circuit->shell, WORD);
	words[CIRCUIT_RBF_SIZE / WORD] = htole32(size);
	words[CIRCUIT_RBF_REGION / WORD] = htole32(circuit->region);
	memcpy(bytes + CIRCUIT_RBF_START, circuit, circuit->size);
	words[size / WORD - 1] = htole32(crc32(0, bytes, size - WORD));
	fwrite(bytes, size, 1, out);
	free(words);
}
