# The model is optimised as a whole, into an ordinary object file.
MODEL_CFLAGS := -flto -fPIC -fno-semantic-interposition
MODEL_LINK_FLAGS := -flto-partition=one -flinker-output=nolto-rel

MODEL_PARTS := $(patsubst $(MODEL_DIR)/%.c,$(BUILD)/obj/model/%.o,$(wildcard $(MODEL_DIR)/*.c))
MODEL_OBJECTS := $(BUILD)/obj/model.o
MODEL_LIBS := -ldeflate

$(MODEL_PARTS): $(BUILD)/obj/model/%.o: $(MODEL_DIR)/%.c $(SETTINGS) model/rules.mk | $(SPEC_HEADER)
	mkdir -p $(@D)
	$(CCACHE) $(CC) -I$(MODEL_DIR)/.. $(CPPFLAGS) $(CFLAGS) $(MODEL_CFLAGS) -MMD -MP -c -o $@ $<

$(MODEL_OBJECTS): $(MODEL_PARTS)
	$(CC) $(CFLAGS) $(MODEL_CFLAGS) $(MODEL_LINK_FLAGS) -r -o $@ $^

# A saved model fits only a model whose state is declared in the same way.
STATE_DECLARATIONS := $(wildcard $(MODEL_DIR)/*.h) $(SPEC_HEADER) $(PIPELINE_HEADER)
$(BUILD)/obj/model/saving.o: $(STATE_DECLARATIONS)
%/model/saving.o tidy/model/saving.c: private override CPPFLAGS += \
    -DVB_MODEL_LAYOUT=$$(cat $(STATE_DECLARATIONS) | cksum | sed 's/ .*/U/')
