# The launcher, its fuzzer and the hook's arithmetic, with the sanitizers. The tests run this.
OUT = ../../../target/test-classes/sanitized
MAIN = ../../main/c
SOURCES = $(wildcard $(MAIN)/launcher/*.c)
HEADERS = $(wildcard $(MAIN)/*/*.h)
# Not position-independent, because gcc 12's sanitizer crashes at random on kernels that spread such programs widely.
SANITIZED = gcc -std=gnu11 -Wall -Wextra -Werror -D_GNU_SOURCE -g -no-pie -static-libasan \
  -fsanitize=address,undefined -fno-sanitize-recover=all -I$(MAIN)/launcher

$(OUT)/launcher: $(SOURCES) sanitizer.c $(HEADERS)
	mkdir -p $(OUT)
	$(SANITIZED) -o $@ $(filter %.c,$^)

$(OUT)/fuzz: $(filter-out %/main.c,$(SOURCES)) sanitizer.c fuzz.c $(HEADERS)
	mkdir -p $(OUT)
	$(SANITIZED) -Wl,--wrap=exit -o $@ $(filter %.c,$^)

$(OUT)/timeline: timeline.c sanitizer.c $(HEADERS)
	mkdir -p $(OUT)
	$(SANITIZED) -o $@ $(filter %.c,$^)

.DELETE_ON_ERROR:
