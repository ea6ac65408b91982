/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes a thread's Nth allocation or access to user memory fail. Needs the debug kernel. */
#ifndef KSELFTEST_FAILING_H
#define KSELFTEST_FAILING_H

#include "fixture.h"

static inline void allow_all_faults(void)
{
	must(lab_write_file("/sys/kernel/debug/failslab/ignore-gfp-wait", "N"));
	must(lab_write_file("/sys/kernel/debug/failslab/verbose", "0"));
	must(lab_write_file("/sys/kernel/debug/fail_page_alloc/ignore-gfp-wait", "N"));
	must(lab_write_file("/sys/kernel/debug/fail_page_alloc/verbose", "0"));
	must(lab_write_file("/sys/kernel/debug/fail_usercopy/verbose", "0"));
}

static inline void arm_fault(int control, int nth)
{
	char text[16];

	must(pwrite(control, text, snprintf(text, sizeof(text), "%d", nth), 0) > 0);
}

/* Disarms the fault, and returns whether it had been hit. */
static inline bool fault_was_hit(int control)
{
	char left[16] = "";

	if (pread(control, left, sizeof(left) - 1, 0) < 0)
		return true;
	while (pwrite(control, "0", 1, 0) != 1)
		;
	return !strcmp(left, "0\n");
}

#endif
