# make deps       get the Debian or Ubuntu packages; without root, unpack them into .deps/
# make            build the programs into build/bin
# make demo       forecast an invented cohort
# make check      run the tests (more in make/checks.mk)
# make install    under PREFIX, staged in DESTDIR (more in make/package.mk)

SHELL := bash
.SHELLFLAGS := -e -o pipefail -c
MAKEFLAGS += --no-builtin-rules --no-print-directory

VERSION := 0.1.0
BUILD ?= build

AFTER_DEPS := $(if $(filter deps,$(MAKECMDGOALS)),$(filter-out deps,$(MAKECMDGOALS)))
ifdef AFTER_DEPS
# The other goals get a make of their own, which starts once the packages are there and so can find them.
.PHONY: after-deps $(AFTER_DEPS)
$(AFTER_DEPS): after-deps
	@:
after-deps: deps
	@$(MAKE) $(AFTER_DEPS)
else
include make/build.mk make/checks.mk make/package.mk make/bench.mk
endif

PACKAGES := gcc libc6-dev libcsv-dev libjansson-dev libxxhash-dev libopenblas-dev liblinear-dev \
            libutf8proc-dev zlib1g-dev gnuplot-nox fonts-dejavu-core lowdown libcmocka-dev bats

.PHONY: deps
deps:
	@make/deps.sh $(PACKAGES) $(MORE_PACKAGES)
