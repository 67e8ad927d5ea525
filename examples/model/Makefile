example: main.c
	$(CC) -Wall -Wextra -o $@ $< $$(pkg-config --cflags --libs verbatim-model)

.PHONY: run
run: example
	./example
