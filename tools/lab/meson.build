# SPDX-License-Identifier: MIT

executable('mfpga-lab-relay', 'relay.c', dependencies: threads, install: true)
