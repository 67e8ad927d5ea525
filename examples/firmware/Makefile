# make        builds firmware.elf for RV32, and the same firmware as the program `native`
# make run    runs them; FORMAT=IRDMA, MLX4, TAVOR, ARBEL or HNS picks other rings

FORMAT = MLX5
DUTS = model rtl lockstep
RV32_CC = clang --target=riscv32 -march=rv32imac -mno-relax -fuse-ld=lld

PLATFORM := $(shell pkg-config --variable=bindir verbatim-driver)/verbatim-platform
DRIVER := $(shell pkg-config --variable=sourcedir verbatim-driver)
FLAGS := -std=c11 -g -Wall -Wextra -DFORMAT=VB_FORMAT_$(FORMAT) \
         $(shell pkg-config --cflags verbatim-driver)

.PHONY: all run firmware.elf native
all: firmware.elf native

firmware.elf:
	$(RV32_CC) $(FLAGS) -O2 -ffreestanding -nostdlib -T firmware.ld -o $@ \
	    main.c port.c riscv.c memory.c -I$(DRIVER) $(DRIVER)/driver/*.c

native:
	$(CC) $(FLAGS) -o $@ main.c port.c native.c $$(pkg-config --libs verbatim-driver verbatim-sim)

run: all
	@echo '== native' && ./native
	@for dut in $(DUTS); do echo "== $$dut" && $(PLATFORM) --dut $$dut firmware.elf || exit; done
