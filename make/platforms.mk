# Slow rehearsals, which .ci/run leaves out. TESTS= picks some tests.
# make check-oldest    build with GCC 8 and Make 4.2 from conda-forge, and run the tests
# make check-aarch64   cross-compile, and run the tests under qemu-user (needs Linux 6.7, or qemu known to binfmt_misc)
# make check-offline   build in a bare Debian without a network or make (needs root and debootstrap)

.PHONY: check-oldest check-aarch64 check-offline

OLDEST := $(abspath $(DEPS))/oldest

$(OLDEST)/bin/make:
	@$(call conda_create,$(OLDEST),gcc_impl_linux-64=8 make=4.2)

# The compiler's own sysroot would hide the system's libraries.
check-oldest: $(OLDEST)/bin/make
	+@PATH=$(OLDEST)/bin:$$PATH make check BUILD=$(BUILD)/oldest CUDA=no EMULATOR_CXX=false \
	    CC='x86_64-conda-linux-gnu-gcc --sysroot=/ -isystem /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu'

$(DEPS)/aarch64/packages: make/debs.bash
	@DEPS=$(@D) make/cross.sh

check-aarch64: $(DEPS)/aarch64/packages
	@MORE_PACKAGES='gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user-static' make/deps.sh
	@QEMU_LD_PREFIX=$(abspath $(<D))/root tests/dist/with-qemu.sh \
	    $(MAKE) check BUILD=$(BUILD)/aarch64 DEPS=$(<D) CC=aarch64-linux-gnu-gcc CUDA=no

check-offline: offline
	@OFFLINE=$(abspath $(DEPS))/offline tests/run tests/dist/offline.bats
