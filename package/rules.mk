# The libraries, and `make install` and `make dist`. docs/installing.md lists what goes where.

VERSION := $(shell sed -n 's/.*define VB_VERSION "\(.*\)"/\1/p' regress/regress.h)

# ---- Libraries ----

model_MEMBERS = $(MODEL_OBJECTS)
driver_MEMBERS = $(DRIVER_OBJECTS)
sim_MEMBERS = $(SIM_OBJECTS)
bench_MEMBERS = $(CLI_OBJECTS) \
                $(filter-out $(MODEL_OBJECTS) $(DRIVER_OBJECTS) $(SIM_OBJECTS),$(PRODUCT_OBJECTS))
archives = $(1:%=$(BUILD)/lib/libverbatim-%.a)

# An archive holds one object, so that linking it keeps the tests and commands, which nothing names.
.SECONDEXPANSION:
$(call archives,model driver sim bench): $(call archives,%): $$($$*_MEMBERS) $(BUILD)/objects
	mkdir -p $(@D)
	$(CC) -r -nostdlib -o $(BUILD)/obj/verbatim-$*.o $($*_MEMBERS)
	$(AR) rcs $@ $(BUILD)/obj/verbatim-$*.o

model_TITLE := The cycle-accurate model of the engine
model_LINK = -lverbatim-model $(MODEL_LIBS)
driver_TITLE := The driver of the engine
driver_LINK = -lverbatim-driver
sim_TITLE := An engine with its bus agents: the model, the RTL or both
sim_LINK = -lverbatim-sim $(SIM_LIBS)
sim_REQUIRES := verbatim-model
bench_TITLE := The verbatim command, to link with tests of your own
bench_LINK = -lverbatim-bench $(sort $(filter-out $(SIM_LIBS),$(PRODUCT_LIBS) $(CLI_LIBS)))
bench_REQUIRES := verbatim-driver verbatim-sim
systemc_TITLE := The engine as a TLM-2.0 module
systemc_REQUIRES := verbatim-sim systemc
dpi_TITLE := The model behind the SystemVerilog checker
dpi_LINK = -Wl,-rpath,$${libdir} -lverbatim-dpi

# Paths follow the file's own, so that an installed tree can be moved.
define PKG_CONFIG_TEXT
prefix=$${pcfiledir}/../..
libdir=$${prefix}/lib
bindir=$${prefix}/bin
datadir=$${prefix}/share/verbatim
sourcedir=$${datadir}/source

Name: verbatim-$*
Description: $($*_TITLE)
Version: $(VERSION)
Requires: $($*_REQUIRES)
Cflags: -I$${prefix}/include/verbatim
Libs: -L$${libdir} $($*_LINK)
endef
pkg_config_files = $(1:%=$(BUILD)/lib/pkgconfig/verbatim-%.pc)

$(call pkg_config_files,%): export TEXT = $(PKG_CONFIG_TEXT)
$(call pkg_config_files,%): FORCE
	mkdir -p $(@D)
	printf '%s\n' "$$TEXT" > $@

MANUAL := $(BUILD)/share/man/man1/verbatim.1
$(MANUAL): package/manual.sh $(VERBATIM)
	mkdir -p $(@D)
	package/manual.sh $(VERBATIM) > $@

# ---- The source ----

# Each name ends with a NUL. Outside git, it is all that lies in the folders of the project.
TOP_NAMES := Makefile README.md environment.yml COMMIT .ci .clang-format .clang-tidy .gitignore \
             make docs examples synth formal tests $(filter-out regress/%,$(FOLDERS))
LIST_SOURCE = $(if $(wildcard .git),git ls-files -z,find $(wildcard $(TOP_NAMES)) -type f -print0)
DIST_NAME := verbatim-$(VERSION)

# $(call copy_source,FOLDER) replaces it.
copy_source = rm -rf $(1) && mkdir -p $(1) && $(LIST_SOURCE) > $(BUILD)/source-list && \
              xargs -0 cp --parents --preserve=timestamps -t $(1) < $(BUILD)/source-list && \
              echo '$(COMMIT)' > $(1)/COMMIT && chmod -R a+rX $(1)

.PHONY: dist
dist: $(SETTINGS)
	$(call copy_source,$(BUILD)/dist/$(DIST_NAME))
	tar -C $(BUILD)/dist --owner=0 --group=0 --sort=name -czf $(BUILD)/$(DIST_NAME).tar.gz $(DIST_NAME)
	rm -r $(BUILD)/dist
	echo "Made $(BUILD)/$(DIST_NAME).tar.gz"

# ---- Installing ----

# $(BUILD)/X becomes PREFIX/X. A folder adds to RUNTIME_FILES what its commands need beside them.
LIBRARY_FILES := $(call archives,model driver) $(call pkg_config_files,model driver)
KIT_FILES := $(VERBATIM) $(MANUAL) $(RUNTIME_FILES) $(call archives,sim bench) \
             $(DPI_LIBRARY) $(call pkg_config_files,sim bench systemc dpi)
SHARED_FILES := $(DPI_CHECKER) $(SPEC_PACKAGE) $(SPEC_REFERENCE)

# With each of these go the headers that it includes.
LIBRARY_HEADERS := model/model.h driver/driver.h
KIT_HEADERS := sim/inspect.h sim/replay.h sim/wire.h tb/test.h platform/riscv/memory_map.h

WITH_PLATFORM ?= $(shell pkgconf --exists $(PLATFORM_NEEDS) 2>/dev/null && echo 1)
OPTIONAL_FILES := $(if $(filter 1,$(WITH_PLATFORM)),$(PLATFORM)) $(INSTRUMENTED_PROGRAMS)

install_files = for file in $(1); do \
                    install -D -m $$([ -x $$file ] && echo 755 || echo 644) $$file \
                        "$$ROOT/$${file\#$(BUILD)/}" || exit; \
                done
install_headers = for file in $$($(CC) $(CPPFLAGS) -MM $(1) | grep -o '[^ ]*\.h' | sort -u); do \
                      install -D -m 644 $$file "$$ROOT/include/verbatim/$${file\#$(BUILD)/gen/}" || exit; \
                  done

define install_libraries
$(call install_files,$(LIBRARY_FILES))
$(call install_headers,$(LIBRARY_HEADERS))
endef

define install_kit
$(install_libraries)
$(call install_files,$(KIT_FILES))
$(call install_headers,$(KIT_HEADERS))
install -m 644 platform/*.h "$$ROOT/include/verbatim/platform"
install -D -m 644 -t "$$ROOT/share/verbatim" $(SHARED_FILES)
$(call copy_source,"$$ROOT/share/verbatim/source")
endef

.PHONY: install install-libraries stage firmware
install install-libraries: export ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))

install-libraries: $(LIBRARY_FILES)
	$(install_libraries)
	echo "Installed the model and the driver in $$ROOT"

install: $(LIBRARY_FILES) $(KIT_FILES) $(SHARED_FILES) $(OPTIONAL_FILES) tiny
	$(install_kit)
	$(call install_files,$(OPTIONAL_FILES) $(VERBATIM)-tiny)
	echo "Installed in $$ROOT$(if $(filter 1,$(WITH_PLATFORM)),,; verbatim-platform is left out, and needs $(PLATFORM_NEEDS))"

# What the examples are built against: all but the programs that only the nightly suite needs.
STAGE := $(abspath $(BUILD)/stage)
stage: export ROOT = $(STAGE)
stage: $(LIBRARY_FILES) $(KIT_FILES) $(SHARED_FILES) $(PLATFORM)
	rm -rf "$$ROOT"
	$(install_kit)
	$(call install_files,$(PLATFORM))

firmware: stage
	mkdir -p $(BUILD)/firmware
	cp -p $(addprefix examples/firmware/,Makefile *.[ch] *.ld) $(BUILD)/firmware
	PKG_CONFIG_PATH=$(STAGE)/lib/pkgconfig $(MAKE) -s -C $(BUILD)/firmware run \
	    $(if $(filter 0,$(WITH_RTL)),DUTS=model)
