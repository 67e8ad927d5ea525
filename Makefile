# make                builds $(BUILD)/bin/verbatim; V=1 shows the commands
# make deps [GOAL]    installs the Debian packages that are missing, then makes GOAL
# make regress        runs the smoke suite; SUITE=nightly runs that one
# make test           runs the tests of the tools themselves
# make firmware       runs the example firmware on the SystemC platform
# make formal         proves queues, arbiters, ring arithmetic and QP states with Yosys
# make mutate         plants random faults in the RTL, and counts those that the suite catches
# make lint, format, synth, install, dist, clean

BUILD ?= build
CONFIG ?= usual
RTL_DIR ?= rtl
MODEL_DIR ?= model
PREFIX ?= /usr/local

ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifndef V
.SILENT:
endif
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

# Installing and cleaning change what the build's rules find when make reads them, so these two
# run first and a second make takes the other goals.
FIRST_GOALS := $(filter deps clean,$(MAKECMDGOALS))
LATER_GOALS := $(filter-out deps clean,$(MAKECMDGOALS))

ifeq ($(FIRST_GOALS),)
include make/build.mk
else
include make/deps.mk

.PHONY: clean later-goals $(LATER_GOALS)
clean:
	if [ -e '$(BUILD)' ] && [ ! -e '$(BUILD)/settings' ]; then \
	    echo "$(BUILD) is not a build folder of Verbatim, so it stays" >&2; exit 1; fi
	rm -rf '$(BUILD)'

$(LATER_GOALS): later-goals ; @:
later-goals: $(FIRST_GOALS)
	$(MAKE) $(LATER_GOALS)
endif
