SECTIONS {
  . = 0;
  .text : { *(.text.entry) *(.text*) *(.rodata*) }
  /DISCARD/ : { *(*) }
}
ASSERT(SIZEOF(.text) <= 8192, "the hook must fit in the two pages before its control page")
