# The verbatim command.

VERBATIM := $(BUILD)/bin/verbatim
CLI_OBJECTS := $(call objects_of,$(sort $(wildcard cli/*.c)))
CLI_LIBS := -ljansson

$(call objects_of,cli/accepted_figures.c): tb/bench/accepted.json

PRODUCT_OBJECTS = $(VERBS_OBJECTS) \
                  $(REGRESS_OBJECTS) $(DECODE_OBJECTS) $(TB_OBJECTS) $(SCOREBOARD_OBJECTS) \
                  $(DRIVER_OBJECTS) $(SIM_OBJECTS) $(MODEL_OBJECTS)
PRODUCT_LIBS = $(REGRESS_LIBS) $(TB_LIBS) $(SCOREBOARD_LIBS) $(DRIVER_LIBS) $(SIM_LIBS) $(MODEL_LIBS)

# Links again when a source file has gone, such as a test that was deleted.
$(BUILD)/objects: FORCE
	$(call remember,$(CLI_OBJECTS) $(PRODUCT_OBJECTS) $(PRODUCT_LIBS))

$(VERBATIM): $(CLI_OBJECTS) $(PRODUCT_OBJECTS) $(BUILD)/objects
	mkdir -p $(@D)
	$(CXX) $(LDFLAGS) -o $@ $(CLI_OBJECTS) $(PRODUCT_OBJECTS) $(PRODUCT_LIBS) $(CLI_LIBS)
	echo "Built $@"
