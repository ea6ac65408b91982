# SPDX-License-Identifier: MIT

KDIR ?= /lib/modules/$(shell uname -r)/build
LAB := tools/lab/mfpga-lab

.PHONY: all programs module install demo check lint format bench fuzz soak conformance clean

all: programs module

# For this machine and its kernel. The targets after these use the lab instead.
programs:
	test -d build/host || meson setup build/host
	meson compile -C build/host

module:
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

install: programs
	meson install -C build/host

demo:
	@$(LAB) -- tools/lab/demo </dev/null

check:
	@tests/run $(SUITES)

lint:
	@tests/run lint

format:
	@$(LAB) --no-guest -- tests/lint --format

bench:
	@PEER_KO='$(PEER_KO)' tools/bench/run $(BENCH)

fuzz:
	@tests/run fuzz

soak:
	@tests/run soak machines

conformance:
	@tests/run conformance

clean:
	rm -rf build
