# Needs Jansson, which Debian packages as libjansson-dev.

BUILD ?= .
CFLAGS ?= -O2

# A fused multiply-add rounds once where the specification rounds twice.
override CFLAGS += -std=c11 -ffp-contract=off -Wall -Wextra
override LDLIBS += -ljansson -lm

$(BUILD)/candidate: candidate.c
	mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(LDLIBS)
