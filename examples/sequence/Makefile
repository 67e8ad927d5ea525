# The result is the whole verbatim command, with the tests of this folder added.
my-verbatim: $(wildcard *.c)
	$(CC) -Wall -Wextra -o $@ $^ $$(pkg-config --cflags --libs verbatim-bench)

# For `./my-verbatim regress --testplan testplan.yaml`: the built-in plan, and one testpoint more.
testplan.yaml: testpoint.yaml
	sed '/^testpoints:/r $<' $$(pkg-config --variable=sourcedir verbatim-bench)/regress/$@ > $@

.PHONY: run
run: my-verbatim
	./my-verbatim run my_lost_ack
