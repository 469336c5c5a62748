.DEFAULT_GOAL := all
.PHONY: all demo clean
.SECONDARY:
.DELETE_ON_ERROR:

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
ALL_CPPFLAGS = -Ilib -D_GNU_SOURCE -DTAERN_VERSION='"$(VERSION)"' $(DEPS_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fopenmp -fno-math-errno $(WARNINGS) $(CFLAGS)
LIBS = $(DEPS_LDFLAGS) -Wl,--as-needed -lcsv -ljansson -lxxhash -lutf8proc -lz -lopenblas -llinear -lmvec -lm $(OPENMP_LIBS)
# GCC's OpenMP goes in statically, so that lib/cli/options.c can set how its threads wait before it starts.
OPENMP_LIBS := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,-l:libgomp.a)

# What `make deps` unpacked, if it ran without root. Programs find the run-time part in ../lib/taern.
RUNTIME := $(wildcard .deps/runtime)
ifdef RUNTIME
MULTIARCH := $(notdir $(wildcard .deps/root/usr/lib/*-linux-gnu*))
DEPS_CPPFLAGS := -idirafter .deps/root/usr/include/$(MULTIARCH) -idirafter .deps/root/usr/include
DEPS_LDFLAGS := -B.deps/root/usr/lib/$(MULTIARCH) -Wl,-rpath-link,$(RUNTIME) \
                -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/taern'
export PATH := $(PATH):$(CURDIR)/.deps/bin
endif

export PATH := $(abspath $(BUILD))/bin:$(PATH)

# The CPU engine's kernels are built once for each instruction set, and the program picks one as it starts.
KERNEL_SOURCE := lib/cpu/kernels.c
BF16 := $(shell $(CC) -mavx512bf16 -E -x c /dev/null >/dev/null 2>&1 && echo bf16)
KERNEL_SETS := portable $(if $(filter x86_64,$(shell uname -m)),avx2 avx512 $(BF16))
KERNEL_OPTIMISE := -O3
KERNEL_FLAGS_avx2 := -mavx2 -mfma
KERNEL_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
KERNEL_FLAGS_bf16 := $(KERNEL_FLAGS_avx512) -mavx512bf16
KERNEL_OBJECTS := $(KERNEL_SETS:%=$(BUILD)/lib/cpu/kernels-%.o)

LIB_SOURCES := $(filter-out $(KERNEL_SOURCE),$(wildcard lib/*/*.c))
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/%.o) $(KERNEL_OBJECTS)
TOOLS := $(basename $(notdir $(wildcard tools/*.c)))
PROGRAMS := $(TOOLS:%=$(BUILD)/bin/%)

# It adds to LIB_OBJECTS and LIBS.
include make/cuda.mk

all: $(PROGRAMS) $(BUILD)/share/taern $(if $(RUNTIME),$(BUILD)/lib/taern)

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(KERNEL_OBJECTS): $(BUILD)/lib/cpu/kernels-%.o: $(KERNEL_SOURCE)
	@mkdir -p $(@D)
	$(COMPILE) $(KERNEL_OPTIMISE) -ffp-contract=fast -DKERNELS=$* $(KERNEL_FLAGS_$*)

$(BUILD)/libtaern.a: $(LIB_OBJECTS)
	@rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/tools/%.o $(BUILD)/libtaern.a
	@mkdir -p $(@D)
	$(LINK)

# The build folder has the layout of an installation, so the programs find their data in one way.
$(BUILD)/share/taern:
	mkdir -p $@ && ln -sfr share/schemas pipelines $@/

$(BUILD)/lib/taern:
	mkdir -p $(@D) && ln -sfrT $(RUNTIME) $@

demo: all
	adni-sim --subjects 800 | adni-clean | adni-norm | adni-fill | ern-train | ern-predict | ern-metrics
	@echo 'These subjects are invented. For your own table, put $(BUILD)/bin on your PATH and see README.md.'

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/tools/*.d $(BUILD)/lib/*/*.d $(BUILD)/tests/*/*.d)
