# make portable         build/taern-VERSION-linux-x86_64.tar.gz, for any x86-64 Linux of glibc 2.28 or later. It needs
#                       Debian 12, nvcc (or CUDA=no), and micromamba, mamba or conda
# make check-portable   runs that tarball in a root that holds only glibc 2.28

.PHONY: portable check-portable portable-folder

OLDEST_GLIBC := 2.28
PORTABLE_NAME := taern-$(VERSION)-linux-x86_64
PORTABLE_ENV := $(DEPS)/portable
SYSROOT := $(abspath $(PORTABLE_ENV))/x86_64-conda-linux-gnu/sysroot

# $(call conda_create,FOLDER,PACKAGE..)
conda_create = conda=$$(type -P micromamba || type -P mamba || type -P conda) || \
                   { echo 'micromamba, mamba or conda is needed; see man/taern-install.7.md' >&2; exit 1; }; \
               rm -rf $1; "$$conda" create --quiet --yes --prefix '$(abspath $1)' --override-channels -c conda-forge $2

# Debian's OpenBLAS needs a later glibc, and takes processors newer than itself for the oldest kind.
$(PORTABLE_ENV)/lib/libopenblas.so:
	@$(call conda_create,$(PORTABLE_ENV),sysroot_linux-64=$(OLDEST_GLIBC) 'libopenblas>=0.3.28=*pthreads*')
	@ln -s libopenblas.so.0 $@

portable: $(PORTABLE_ENV)/lib/libopenblas.so
	@[[ $$(uname -m) == x86_64 ]] || { echo 'make portable needs an x86-64 machine' >&2; exit 1; }
	@[[ -n '$(CUDA_COMPILER)$(filter no,$(CUDA))' ]] || \
	    { echo 'there is no nvcc; make portable CUDA=no leaves the CUDA engine out' >&2; exit 1; }
	@make/deps.sh
	@rm -rf $(BUILD)/portable/$(PORTABLE_NAME)
	@$(MAKE) portable-folder PORTABLE=1 BUILD=$(BUILD)/portable DESTDIR= PREFIX=$(BUILD)/portable/$(PORTABLE_NAME)
	$(call brief,TAR,$(BUILD)/$(PORTABLE_NAME).tar.gz)tar -C $(BUILD)/portable --owner=0 --group=0 --numeric-owner \
	    --sort=name --mode=u+w,go=rX -czf $(BUILD)/portable/part $(PORTABLE_NAME)
	@mv $(BUILD)/portable/part $(BUILD)/$(PORTABLE_NAME).tar.gz

check-portable: portable
	@TARBALL=$(abspath $(BUILD))/$(PORTABLE_NAME).tar.gz SYSROOT='$(SYSROOT)' tests/run tests/dist/portable.bats

ifdef PORTABLE
# The C library's headers and symbols come from the sysroot, and the other libraries' from the system.
ALL_CPPFLAGS += --sysroot='$(SYSROOT)' -idirafter /usr/include/x86_64-linux-gnu -idirafter /usr/include
override LDFLAGS += --sysroot='$(SYSROOT)' -B'$(SYSROOT)/usr/lib64' -L$(PORTABLE_ENV)/lib -s $(FIND_RUNTIME) \
                    -Wl,-rpath-link,'$(SYSROOT)/lib64:$(PORTABLE_ENV)/lib'
# The shared liblinear asks for a later pow. It needs little of C++.
LINEAR_LIBS := -l:liblinear.a -l:libstdc++.a -lopenblas -lgcc_s

$(PROGRAMS): $(BUILD)/make/gconv.o

portable-folder: install
	@SYSROOT='$(SYSROOT)' OLDEST_GLIBC=$(OLDEST_GLIBC) CUDA_COMPILER='$(CUDA_COMPILER)' \
	    make/portable.sh $(PREFIX) $(PORTABLE_ENV)
endif
