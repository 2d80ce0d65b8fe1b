SECTIONS {
  . = 0;
  .text : { *(.text.entry) *(.text*) *(.rodata*) }
  /DISCARD/ : { *(*) }
}
ASSERT(SIZEOF(.text) <= 4096, "the hook must fit in the page before its control page")
