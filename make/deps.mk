# The Debian packages. Alone, `make deps` installs all of them; beside other goals, what those need.

BUILD_PACKAGES := gcc g++ libc6-dev pkgconf ccache verilator zlib1g-dev libdeflate-dev \
                  libxxhash-dev libpcap0.8-dev libjansson-dev libxml2-dev libyaml-dev
test_PACKAGES := libcmocka-dev jq libxml2-utils procps tshark python3-scapy gtkwave xvfb xauth \
                 slurmctld slurmd slurm-client munge iproute2
lint_PACKAGES := libcmocka-dev clang-format clang-tidy shellcheck
format_PACKAGES := clang-format

# A folder adds to these lists what only it needs.
include $(wildcard */packages.mk */*/packages.mk)

# The environment may have variables with such names too.
LISTS := $(foreach list,$(filter %_PACKAGES,$(.VARIABLES)),$(if $(filter file,$(origin $(list))),$(list)))
PACKAGES := $(sort $(foreach list,BUILD_PACKAGES $(or $(LATER_GOALS:%=%_PACKAGES),$(LISTS)),$($(list))))
INSTALLED = $(shell dpkg-query -W -f '$${db:Status-Status}:$${Package}\n' | sed -n 's/^installed://p')
MISSING := $(if $(filter deps,$(FIRST_GOALS)),$(filter-out $(INSTALLED),$(PACKAGES)))
APT_GET = $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get -qq

.PHONY: deps
deps:
ifneq ($(MISSING),)
	echo "Installing $(MISSING)"
	$(APT_GET) update
	$(APT_GET) install -y --no-install-recommends $(MISSING)
else
	:
endif
