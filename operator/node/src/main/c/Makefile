# The native programs of the node agent. Maven runs this, and packs OUT into agent.jar.
OUT = ../../../target/classes/native
CHECKS = -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Werror -fanalyzer
# musl, because a node may have any C library or none, and static glibc aborts under `runsc exec --exec-fd`.
STATIC = musl-gcc $(CHECKS) -D_GNU_SOURCE -O2 -static -s

all: $(addprefix $(OUT)/,hook.bin sandglass-launcher sandglass-host sandglass-guest)

# A flat blob that runs on a goroutine's stack: no library, no red zone, no vector registers.
$(OUT)/hook.bin: hook/hook.c $(wildcard hook/*.h) hook/hook.ld | $(OUT)
	gcc $(CHECKS) -Wstack-usage=192 -Os -ffreestanding -fPIC -mgeneral-regs-only -mno-red-zone -fno-stack-protector \
	  -fcf-protection=none -nostdlib -static -Wl,--build-id=none,-T,hook/hook.ld -o $@ $<
	objcopy -O binary $@

.SECONDEXPANSION:
$(OUT)/sandglass-%: $$(wildcard %/*.c %/*.h hook/*.h) | $(OUT)
	$(STATIC) -o $@ $(filter %.c,$^)

$(OUT):
	mkdir -p $@

.PHONY: all
.DELETE_ON_ERROR:
