VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
ALL_CPPFLAGS = -Ilib -D_GNU_SOURCE -DTAERN_VERSION='"$(VERSION)"' $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fopenmp -fno-math-errno $(WARNINGS) $(CFLAGS)
LIBS = -Wl,--as-needed -lcsv -ljansson -lxxhash -lopenblas -llinear -lmvec -lm

# The CPU engine's kernels are built once for each instruction set, and the program picks one as it starts.
KERNEL_SOURCE := $(wildcard lib/cpu/kernels.c)
KERNEL_SETS := portable $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
KERNEL_FLAGS_avx2 := -mavx2 -mfma
KERNEL_FLAGS_avx512 := -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma
KERNEL_OBJECTS := $(if $(KERNEL_SOURCE),$(KERNEL_SETS:%=$(BUILD)/lib/cpu/kernels-%.o))

LIB_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out $(KERNEL_SOURCE),$(wildcard lib/*/*.c))) $(KERNEL_OBJECTS)
PROGRAMS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))

.PHONY: all check clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PROGRAMS) $(BUILD)/share/taern

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(KERNEL_OBJECTS): $(BUILD)/lib/cpu/kernels-%.o: $(KERNEL_SOURCE)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -O3 -ffp-contract=fast -DKERNELS=$* $(KERNEL_FLAGS_$*) -MMD -MP -c -o $@ $<

$(BUILD)/libtaern.a: $(LIB_OBJECTS)
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/%: $(BUILD)/tools/%.o $(BUILD)/libtaern.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(UNIT_TESTS): %: %.o $(BUILD)/libtaern.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

# The programs look for their data in ../share/taern, here as when installed.
$(BUILD)/share/taern:
	mkdir -p $@ && ln -sfr share/schemas pipelines $@/

check: all $(UNIT_TESTS)
	set -e; for test in $(UNIT_TESTS); do $$test; done
	PATH="$(abspath $(BUILD))/bin:$$PATH" bats tests

clean:
	rm -rf $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
