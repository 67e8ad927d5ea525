# The testbench. Tests register themselves, so these are linked as objects, never as an archive.

TB_OBJECTS := $(call objects_of,$(wildcard tb/*.c tb/*/*.c))
TB_LIBS := -ljansson

# It reads this tree's own engine, since one in another RTL_DIR may name things as it likes.
ENGINE_FOLDERS := model $(if $(filter 1,$(WITH_RTL)),rtl)
$(BUILD)/layers-checked: tb/layers.sh $(SETTINGS) \
        $(wildcard spec/*.spec driver/*.[ch] tb/tests/*.c $(ENGINE_FOLDERS:%=%/*.[chs]*))
	tb/layers.sh $(ENGINE_FOLDERS)
	touch $@

all: $(BUILD)/layers-checked
