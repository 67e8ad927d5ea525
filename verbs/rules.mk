# `verbatim exec`: the kernel's part, which is in the command, and the library that it preloads.

VERBS_OBJECTS := $(call objects_of,$(wildcard verbs/*.c))

# The library decodes the processor's own stores, with Zydis. Nothing else needs that.
HAS_ZYDIS := $(shell $(CC) $(CPPFLAGS) -E -include Zydis/Zydis.h -x c /dev/null >/dev/null 2>&1 && echo yes)
ifeq ($(firstword $(subst -, ,$(shell $(CC) -dumpmachine))) $(HAS_ZYDIS),x86_64 yes)
VERBS_PRELOAD := $(BUILD)/lib/verbatim/libverbatim-preload.so
PRELOAD_SOURCES := $(wildcard verbs/preload/*.c) verbs/local_socket.c

RUNTIME_FILES += $(VERBS_PRELOAD)
all: $(VERBS_PRELOAD)

# Not CFLAGS: a sanitizer's run time cannot be put into someone else's program.
$(VERBS_PRELOAD): $(PRELOAD_SOURCES) $(wildcard verbs/preload/*.h) verbs/protocol.h \
                  verbs/local_socket.h verbs/rules.mk $(SETTINGS)
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -U_FORTIFY_SOURCE -O2 -g -std=c11 -Wall -Wextra -Werror -shared -fPIC \
	    -fvisibility=hidden -Wl,-z,now -o $@ $(PRELOAD_SOURCES) -lZydis
endif
